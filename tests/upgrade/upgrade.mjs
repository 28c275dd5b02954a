// One upgrade, from the first write on the released server to the last check on the new one.

import assert from "node:assert/strict";

import { createPosts, mutate, signIn } from "../clients/server.mjs";
import { Node } from "../faults/node.mjs";
import { now, until } from "../faults/util.mjs";
import { command, exported, listen, NEW, OLD, read } from "./binaries.mjs";
import { KEYED_POST, LAST_TEXT, populate, view } from "./community.mjs";
import { Load } from "./load.mjs";
import { assertRefusesWrites, assertServesNothing, assertWillNotStart } from "./old.mjs";

const SECRET = "Between us, @reader #tea#";

export async function upgrade(site, check) {
  const { isShared, url, folder, memcached } = site;
  const start = (name, binary) => Node.start(name, binary, ["--database-url", url, "--memcached", memcached.address]);
  let old = await start("the old node", OLD);
  const community = await populate(old, url);
  const { tokens } = community;
  // A node that starts with nothing cached leaves what it reads in memcached.
  await old.kill();
  old = await start("the old node", OLD);
  const before = await view(old, community);
  await until("the old node to fill memcached", async () => /curr_items [1-9]/.test(await memcached.ask("stats")));
  await command(OLD, url, "export", `${folder}/backup`);

  // This one sleeps through it all, and wakes with every post in its caches.
  const sleeper = isShared ? await start("the old node that slept", OLD) : null;
  const olds = sleeper ? [old, sleeper] : [old];
  if (sleeper) assert.deepEqual(await view(sleeper, community), before);
  const streams = await Promise.all(olds.map((node) => listen(node, tokens.reader)));
  sleeper?.signal("SIGSTOP");

  const load = new Load(old, tokens.writer);
  await load.until("writes before the migration", 30, ({ tid }) => tid);
  let node = isShared ? await start("the new node", NEW) : await command(NEW, url, "migrate");
  const migrated = now();
  await load.until("answers after the migration", 10, ({ began, tid, error }) => began > migrated && (tid || error)).finally(() => load.stop());

  if (!isShared) {
    // It owns the file, so it polls the log rather than read it for each request.
    await until("the old node to notice", async () => (await old.readiness()).status === 503);
    node = await start("the new node", NEW);
  }

  await check("old tokens and cursors show the same data", async () => assert.deepEqual(await view(node, community), before));
  await check("old streams resume", () => assertResumes(node, community, streams[0]));
  await check("old passwords and idempotency keys work", async () => {
    await signIn(node.server, "login", "ann");
    assert.equal((await mutate(node.server, tokens.bob, KEYED_POST, "post { id }")).post.id, community.keyed);
  });
  await check("writes around the migration are stored once or refused", () => load.verify(node, migrated));

  const secret = `createPost(input: { content: "${SECRET}", audience: MUTUALS })`;
  const restricted = [(await mutate(node.server, tokens.ann, secret, "post { id }")).post.id, community.last];
  await mutate(node.server, tokens.ann, `restrictPost(input: { postId: "${community.last}", audience: MUTUALS })`);
  await check("old nodes serve no restricted post", async () => {
    // The requests are waiting when it wakes.
    const refusals = Promise.all(olds.map((each) => assertServesNothing(each, community, restricted)));
    sleeper?.signal("SIGCONT");
    await refusals;
  });
  await check("old nodes commit no write", () => assertWritesNothing(site, olds, community));

  await check("a new node with cold caches keeps to audiences, whatever memcached holds", async () => {
    await node.kill();
    node = await start("the new node", NEW);
    const query = `{ ${restricted.map((id, index) => `post${index}: post(id: "${id}") { content }`).join(" ")}
      user(name: "ann") { posts { nodes { content } } } }`;
    for (const [name, expected] of [["reader", 0], [null, 0], ["bob", 2]]) {
      const answer = JSON.stringify(await read(node, tokens[name], query));
      for (const text of [SECRET, LAST_TEXT]) assert.equal(answer.split(text).length - 1, expected, `${name} got ${answer}`);
    }
  });
  await node.kill();
  await check("old streams send nothing for as long as their nodes live", async () => {
    for (const each of olds) await each.kill();
    await until("the old streams to end", () => streams.every((stream) => stream.hasEnded));
    assert.deepEqual(streams.flatMap(({ events }) => events.filter(({ type }) => type !== "CaughtUp")), []);
  });
  await check("the old program refuses to start", () => assertWillNotStart(site));
  await check("tidings check finds nothing", () => command(NEW, url, "check"));
  await check("an old export restores whole", async () => {
    const spare = await site.spareUrl();
    await command(NEW, spare, "import", `${folder}/backup`);
    await command(NEW, spare, "check");
    const restored = await Node.start("a node on the restored export", NEW, ["--database-url", spare]);
    assert.deepEqual(await view(restored, community), before);
  });
}

async function assertWritesNothing({ url, folder }, nodes, community) {
  const before = await exported(url, `${folder}/before`);
  for (const node of nodes) await assertRefusesWrites(node, community);
  assert.deepEqual(await exported(url, `${folder}/after`), before);
}

async function assertResumes(node, { tokens, cursors, goneTid }, oldStream) {
  const outline = ({ events }) => events.map(({ type, edge, post, reason }) => edge?.node.content ?? post?.tid ?? reason ?? type);
  const away = await listen(node, tokens.reader, cursors.sync);
  away.close();
  assert.deepEqual(outline(away), [goneTid, LAST_TEXT, "CaughtUp"]);

  const cut = await listen(node, tokens.reader, oldStream.events.at(-1).syncCursor);
  await createPosts(node.server, tokens.bob, ["After the upgrade"]);
  await until("a new post", () => cut.events.length > 1).finally(cut.close);
  assert.deepEqual(outline(cut), ["CaughtUp", "After the upgrade"]);
}
