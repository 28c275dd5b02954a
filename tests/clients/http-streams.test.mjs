// Subscriptions without a WebSocket: Apollo's multipart responses, and server-sent events.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { createClient } from "graphql-sse";

import { numberedPosts } from "./apollo.mjs";
import { launchBrowser } from "./browser.mjs";
import { LIBRARIES, LIVE, listen } from "./http-listeners.mjs";
import { startProxy } from "./proxy.mjs";
import { BINARY, BOUNDED, createPosts, mutate, serve, signIn, startServer } from "./server.mjs";

const withoutCaughtUp = (events) => events.filter((event) => event !== "CaughtUp");

/** Alice follows Bob, who writes. */
async function community(server) {
  const token = await signIn(server, "register", "alice");
  const author = await signIn(server, "register", "bob");
  await mutate(server, token, 'followUser(input: { userId: "2" })');
  const write = (first, last, to = server) => createPosts(to, author, numberedPosts(first, last));
  return { token, write };
}

async function query(server, token, query) {
  const client = createClient({
    url: server.url,
    headers: { authorization: `Bearer ${token}` },
    retryAttempts: 0,
  });
  const results = [];
  for await (const result of client.iterate({ query })) results.push(result);
  return results;
}

async function stopWith(signal, { pid }) {
  process.kill(pid, signal);
  try {
    // Signal 0 does nothing, and throws once the process has gone.
    while (process.kill(pid, 0)) await setTimeout(10);
  } catch (error) {
    assert.equal(error.code, "ESRCH");
  }
}

for (const [library, follow] of Object.entries(LIBRARIES)) {
  test(`${library} is cut off twice, and gets every post once`, BOUNDED, async (t) => {
    const server = await startServer(t);
    const proxy = await startProxy(t, server);
    const { token, write } = await community(server);
    await write(0, 0);
    const [{ data }] = await query(server, token, "{ viewer { timeline { syncCursor } } }");
    await write(1, 5);
    const stream = listen(t, follow, { url: proxy.url, token, since: data.viewer.timeline.syncCursor });
    await stream.waitFor("CaughtUp");

    let written = 5;
    const writeMore = (count) => write(written + 1, (written += count));
    for (const connection of [2, 3]) {
      await writeMore(5);
      await stream.waitFor(`post ${written}`);
      await Promise.all([proxy.loseData(), writeMore(5)]);
      proxy.cut();
      // These writes go on through the reconnection, and race with the change from replay to live.
      let isBack = false;
      const back = stream.waitFor("CaughtUp", connection).finally(() => (isBack = true));
      // More than 999 missed posts would be a reset.
      for (let left = 900; left > 0 && !isBack; left--) await writeMore(1);
      await back;
    }
    // A repeat of any earlier post would come before this one.
    await writeMore(1);
    await stream.waitFor(`post ${written}`);

    assert.deepEqual(withoutCaughtUp(stream.events), numberedPosts(1, written));
  });

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`${library} gets every post once across a restart by ${signal}`, BOUNDED, async (t) => {
      const folder = await mkdtemp(join(tmpdir(), "tidings-clients-"));
      const start = (address) =>
        serve(BINARY, [`--database-url=sqlite://${folder}/t.db`], t.signal, address);
      let server = await start();
      t.after(async () => {
        await server.stop();
        await rm(folder, { recursive: true });
      });
      const { url, origin } = server;
      const { token, write } = await community(server);
      const stream = listen(t, follow, { url, token });
      await stream.waitFor("CaughtUp");
      await write(1, 10);

      await stopWith(signal, server);
      // On another port the client cannot find it, so these posts are sure to be missed.
      server = await start();
      await write(11, 20, server);
      await server.stop();
      server = await start(new URL(origin).host);
      await Promise.all([write(21, 50), stream.waitFor("CaughtUp", 2)]);
      await write(51, 51);
      await stream.waitFor("post 51");

      assert.deepEqual(withoutCaughtUp(stream.events), numberedPosts(1, 51));
      const isTold = library === "Apollo Client" && signal === "SIGTERM";
      assert.deepEqual(stream.codes, isTold ? ["UNAVAILABLE"] : []);
    });
  }

  // Each post waits for the last to arrive. If that took a heartbeat, the test would run out of time.
  test(`${library} gets each event without waiting for another`, BOUNDED, async (t) => {
    const server = await startServer(t);
    const { token, write } = await community(server);
    const stream = listen(t, follow, { url: server.url, token });
    await stream.waitFor("CaughtUp");

    for (let number = 1; number <= 100; number++) {
      await write(number, number);
      await stream.waitFor(`post ${number}`);
    }

    assert.deepEqual(stream.events, ["CaughtUp", ...numberedPosts(1, 100)]);
  });

  test(`${library} is told why a subscription is refused, and stops`, BOUNDED, async (t) => {
    const server = await startServer(t);
    const token = await signIn(server, "register", "alice");
    for (const [request, code] of [
      [{ token, query: "subscription { timelineChanged { nothing } }" }, "BAD_USER_INPUT"],
      [{ token, since: "not a cursor" }, "BAD_USER_INPUT"],
      [{}, "UNAUTHENTICATED"],
      [{ token: "not-a-token" }, "UNAUTHENTICATED"],
    ]) {
      const stream = listen(t, follow, { url: server.url, ...request });
      await stream.waitForEnd();
      assert.deepEqual([stream.events, stream.codes], [[], [code]], JSON.stringify(request));
    }
  });

  test(`logout ends that token's stream to ${library}, and no other`, BOUNDED, async (t) => {
    const server = await startServer(t);
    const tokens = [await signIn(server, "register", "alice"), await signIn(server, "login", "alice")];
    const [phone, laptop] = tokens.map((token) => listen(t, follow, { url: server.url, token }));
    await Promise.all([phone.waitFor("CaughtUp"), laptop.waitFor("CaughtUp")]);

    await mutate(server, tokens[0], "logout");

    await phone.waitForEnd();
    assert.deepEqual(phone.codes, ["UNAUTHENTICATED"]);
    await createPosts(server, tokens[1], ["still here"]);
    await laptop.waitFor("still here");
  });
}

test("a query over graphql-sse is one result", BOUNDED, async (t) => {
  const server = await startServer(t);
  const token = await signIn(server, "register", "alice");

  const results = await query(server, token, "{ viewer { name } }");

  assert.deepEqual(results, [{ data: { viewer: { name: "alice" } } }]);
});

test("a browser's EventSource subscribes with a GET", BOUNDED, async (t) => {
  const server = await startServer(t);
  const { token, write } = await community(server);
  await write(0, 0);
  const [{ data }] = await query(server, token, "{ viewer { timeline { syncCursor } } }");
  await write(1, 1);
  // EventSource cannot set a header itself.
  const extraHTTPHeaders = { authorization: `Bearer ${token}` };
  const page = await (await launchBrowser(t)).newPage({ extraHTTPHeaders });
  await page.goto(`${server.origin}/healthz`);
  const variables = JSON.stringify({ since: data.viewer.timeline.syncCursor });

  await page.evaluate((url) => {
    globalThis.events = [];
    new globalThis.EventSource(url).addEventListener("next", ({ data }) => {
      const event = JSON.parse(data).data.timelineChanged;
      globalThis.events.push(event.edge?.node.content ?? event.__typename);
    });
  }, `${server.url}?${new URLSearchParams({ query: LIVE, variables })}`);
  await page.waitForFunction(() => globalThis.events.includes("CaughtUp"));
  await write(2, 2);
  await page.waitForFunction(() => globalThis.events.includes("post 2"));

  assert.deepEqual(await page.evaluate(() => globalThis.events), ["post 1", "CaughtUp", "post 2"]);
});

test("the docs give the recipes that are tested here", async () => {
  const read = (path) => readFile(new URL(path, import.meta.url), "utf8");
  const docs = await read("../../docs/apollo.md");
  for (const recipe of ["resume-multipart.mjs", "resume-sse.mjs"])
    assert.ok(docs.includes(await read(recipe)), recipe);
});
