// A server that holds a little of everything, and the ways to ask it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

import { BINARY, createPosts, ENVIRONMENT, mutate, serve, signIn } from "../server.mjs";

const LIMITS = { tokens: 1e6, depth: 50, fields: 1e6, aliases: 1e6, cost: 1e15 };
const FLAGS = Object.entries(LIMITS).map(([name, limit]) => `--max-${name}=${limit}`);
const METRICS_TOKEN = "only-for-the-differential-test-0123456789";

/** The kind of errand that tells those who reposted a post of its edit. */
const TELL_OF_EDIT = 1;

export const ADMIN = "ann";

export async function startWorld(t) {
  const folder = await mkdtemp(join(tmpdir(), "tidings-differential-"));
  const database = `--database-url=sqlite://${folder}/t.db`;
  const started = serve(BINARY, [database, `--metrics-token=${METRICS_TOKEN}`, ...FLAGS], t.signal);
  // Thousands of requests go much faster this way than by `fetch`.
  const agent = new Agent({ keepAlive: true, maxSockets: 8 });
  t.after(async () => {
    agent.destroy();
    await Promise.allSettled([started.then((server) => server.stop())]);
    await rm(folder, { recursive: true });
  });
  const server = await started;

  const tokens = {};
  for (const name of [ADMIN, "bob", "cyd", "dee"]) {
    tokens[name] = await signIn(server, "register", name);
  }

  /** `viewer` is a name, or null for no one. */
  const ask = (viewer, { query, variables, operationName }) =>
    new Promise((resolve, reject) => {
      const headers = {
        "content-type": "application/json",
        ...(viewer && { authorization: `Bearer ${tokens[viewer]}` }),
      };
      request(server.url, { method: "POST", agent, headers }, (reply) => resolve(json(reply)))
        .on("error", reject)
        .end(JSON.stringify({ query, variables, operationName }));
    });
  const read = async (query) => {
    const { data, errors } = await ask(ADMIN, { query });
    assert.equal(errors, undefined, JSON.stringify(errors));
    return data;
  };

  await promisify(execFile)(BINARY, ["admin", "grant", ADMIN, database], { env: ENVIRONMENT });
  while (!(await read("{ viewer { isAdmin } }")).viewer.isAdmin);

  const known = await populate(server, tokens, read);

  /** No metric says whether one is under way, but an export has the table. */
  async function awaitErrands() {
    for (let isBusy = true; isBusy; ) {
      const into = await mkdtemp(join(folder, "export-"));
      await promisify(execFile)(BINARY, ["export", into, database], { env: ENVIRONMENT });
      const rows = (await readFile(join(into, "errands.jsonl"), "utf8")).split("\n").filter(Boolean);
      isBusy = rows.some((row) => Number(JSON.parse(row).kind) === TELL_OF_EDIT);
    }
    // The server has applied the last step once it has answered a later write.
    await ask(ADMIN, { query: 'mutation { unmuteWord(input: { text: "never muted" }) { __typename } }' });
  }
  await awaitErrands();

  // A sync cursor holds the change log's position, so it moves when anything is stored.
  const look = () => ask(ADMIN, { query: "{ publicTimeline(first: 1) { syncCursor } }" });
  let mark = (await look()).data.publicTimeline.syncCursor;

  const isErasing = async () => {
    const headers = { authorization: `Bearer ${METRICS_TOKEN}` };
    const metrics = await (await fetch(`${server.origin}/metrics`, { headers })).text();
    return /^tidings_erasing (\d)/m.exec(metrics)[1] !== "0";
  };

  /** Whether anything was stored since the last call. If that was a sign-out, it signs in again. */
  async function hasChanged() {
    const before = mark;
    let { data } = await look();
    const wasSignedOut = !data;
    if (wasSignedOut) {
      tokens[ADMIN] = await signIn(server, "login", ADMIN);
      ({ data } = await look());
    }
    if (!wasSignedOut && data.publicTimeline.syncCursor === before) return false;
    // An erasure or an edit goes on storing after its answer, which the next request must not be blamed for.
    while (await isErasing());
    await awaitErrands();
    mark = (await look()).data.publicTimeline.syncCursor;
    return true;
  }

  return { ask, known, hasChanged };
}

/** Returns what arguments can name: cursors, and ids by their type. */
async function populate(server, { ann, bob, cyd, dee }, read) {
  const act = (token, name, input, selection) =>
    mutate(server, token, `${name}(input: { ${input} })`, selection);
  for (const [token, user] of [[ann, 2], [ann, 3], [bob, 1], [bob, 3], [cyd, 1], [dee, 2]]) {
    await act(token, "followUser", `userId: ${user}`);
  }
  const [first] = await createPosts(server, ann, ["Hello #rust# and @bob", 'é 😀 "quoted" \\ #tea#']);
  const [second, doomed] = await createPosts(server, bob, ["#rust# https://example.com @ann", "Oops"]);
  await createPosts(server, dee, ["#tea# for @ann\nand @cyd"]);
  await act(cyd, "createPost", `content: "😀", attachments: [{ url: "https://example.com/a.png" }]`);
  for (const post of [first, doomed]) await act(cyd, "repost", `postId: "${post}", content: "Hello"`);
  for (const post of [first, second]) {
    for (const token of [ann, bob]) await act(token, "likePost", `postId: "${post}"`);
    const on = `postId: "${post}", content: "Yes, @ann"`;
    const { comment } = await act(cyd, "createComment", on, "comment { id }");
    await act(bob, "createComment", `${on}, replyToId: "${comment.id}"`);
    await act(ann, "likeComment", `commentId: "${comment.id}"`);
  }
  await act(ann, "editPost", `postId: "${first}", content: "Hello again #rust# and @bob"`);
  for (const token of [ann, bob]) {
    await act(token, "bookmarkPost", `postId: "${second}"`);
    await act(token, "followTopic", "topicId: 1");
  }
  await act(ann, "pinPost", `postId: "${first}"`);
  const { list } = await act(ann, "createUserList", `name: "Friends"`, "list { id }");
  await act(ann, "updateUserList", `listId: "${list.id}", add: [2, 3]`);
  await act(bob, "deletePost", `postId: "${doomed}"`);
  await act(bob, "muteUser", "userId: 4");
  await act(ann, "blockUser", "userId: 4");
  await act(bob, "reportPost", `postId: "${first}", reason: "Spam"`);
  for (const token of [bob, cyd]) await act(token, "reportUser", `userId: 4, reason: "Rude"`);

  const { publicTimeline, topics, reports } = await read(`{
    publicTimeline { syncCursor edges { cursor } nodes { id author { id } comments { nodes { id } } } }
    topics { nodes { id } }
    reports { nodes { id } }
  }`);
  await act(ann, "resolveReport", `reportId: "${reports.nodes[0].id}"`);
  const ids = (nodes) => nodes.map(({ id }) => id);
  return {
    cursors: [publicTimeline.syncCursor, ...publicTimeline.edges.map(({ cursor }) => cursor)],
    ids: {
      post: [...ids(publicTimeline.nodes), doomed],
      user: ids(publicTimeline.nodes.map(({ author }) => author)),
      comment: ids(publicTimeline.nodes.flatMap(({ comments }) => comments.nodes)),
      topic: ids(topics.nodes),
      report: ids(reports.nodes),
      list: [list.id],
    },
  };
}
