// What must hold of the released program once the database has been migrated.

import assert from "node:assert/strict";

import { until } from "../faults/util.mjs";
import { attempt, OLD } from "./binaries.mjs";

async function assertRefuses(node, requests) {
  await Promise.all(requests.map(async ([token, query]) => {
    const { data, error } = await node.ask(token, query, 30_000);
    assert.ok(error, `${node.name} gave ${JSON.stringify(data) ?? "no answer"} for ${query}`);
    assert.match(error.code, /^(UNAVAILABLE|INTERNAL_SERVER_ERROR)$/, `${node.name} on ${query}`);
  }));
}

/** `ids` are of restricted posts. */
export async function assertServesNothing(node, { tokens, cursors }, ids) {
  const list = "{ nodes { content } }";
  const queries = [
    ...ids.map((id) => `{ post(id: "${id}") { content } }`),
    `{ publicTimeline ${list} }`,
    `{ user(name: "ann") { posts ${list} timeline ${list} } }`,
    `{ user(name: "reader") { mentions ${list} } }`,
    `{ topic(title: "tea") { timeline ${list} } }`,
    `{ searchPosts(query: "reader") ${list} }`,
  ];
  await assertRefuses(node, [null, tokens.reader].flatMap((token) => queries.map((query) => [token, query])));
  const events = [];
  const subscription = `subscription { event: postChanged(ids: ${JSON.stringify(ids)}, since: "${cursors.sync}") { content } }`;
  let hasEnded = false;
  node.subscribe(tokens.reader, subscription, (event) => events.push(event), () => (hasEnded = true));
  await until(`${node.name} to refuse a new stream`, () => hasEnded || events.length);
  assert.deepEqual(events, []);
  const { status, text } = await node.readiness();
  assert.equal(status, 503, `/readyz on ${node.name}: ${text}`);
}

export function assertRefusesWrites(node, { tokens, first, last }) {
  const writes = [
    ["ann", "createPost", 'content: "Late #tea# @reader"'],
    ["bob", "repost", `postId: "${last}"`],
    ["ann", "deletePost", `postId: "${first}"`],
    ["reader", "likePost", `postId: "${last}"`],
    ["reader", "createComment", `postId: "${last}", content: "Late"`],
    ["ann", "followUser", "userId: 3"],
    ["ann", "updateProfile", 'bio: "Late"'],
    ["reader", "markRead", "list: HOME"],
    ["reader", "suspendUser", "userId: 5"],
    [null, "register", 'name: "latecomer", password: "correct horse"'],
    [null, "login", 'name: "ann", password: "correct horse"'],
  ];
  return assertRefuses(node, writes.map(([name, field, input]) =>
    [tokens[name], `mutation { ${field}(input: { ${input} }) { userErrors { code } } }`]));
}

export async function assertWillNotStart({ url, folder }) {
  const commands = [["serve", "--listen", "127.0.0.1:0"], ["migrate"], ["check", "--repair"], ["token", "issue", "ann"], ["export", `${folder}/late`]];
  for (const words of commands) {
    const { status, output } = await attempt(OLD, url, ...words);
    assert.ok(status > 0, `the old \`${words[0]}\` ended with ${status}: ${output}`);
    assert.match(output, /migrated by a newer Tidings/);
  }
}
