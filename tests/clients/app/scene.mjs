// The web client in a real browser, served by the real server.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";

import { launchBrowser } from "../browser.mjs";
import { BINARY, ENVIRONMENT, REPOSITORY, createPosts, mutate, serve, signIn } from "../server.mjs";

export const SLOW = { timeout: 300_000 };
export const PHONE = { viewport: { width: 360, height: 740 } };
export const PASSWORD = "correct horse";

/** One browser serves all the tests of a file. */
const browser = await launchBrowser({ after });

/** Someone who acts through the API. */
function actor(world, name, id, token) {
  const act = (field, input, selection) => {
    const literal = JSON.stringify(input)
      .replace(/"(\w+)":/g, "$1:")
      .replace(/(action|audience|kind):"(\w+)"/g, "$1:$2");
    return mutate(world.server, token, `${field}(input: ${literal})`, selection);
  };
  async function ask(query) {
    const response = await fetch(world.server.url, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
      body: JSON.stringify({ query }),
    });
    return response.json();
  }
  return {
    name,
    id,
    token,
    act,
    ask,
    post: (...contents) => createPosts(world.server, token, contents),
    comment: async (postId, content, replyToId) =>
      (await act("createComment", { postId, content, replyToId }, "comment { id }")).comment.id,
    published: async () =>
      (await ask("{ viewer { posts { nodes { content } } } }")).data.viewer.posts.nodes.map(
        (it) => it.content,
      ),
  };
}

/** A server on which Ann follows Bob. */
export async function scene(t, ...extraFlags) {
  const folder = await mkdtemp(join(tmpdir(), "tidings-app-"));
  const database = `--database-url=sqlite://${folder}/t.db`;
  const flags = [database, `--web-dir=${join(REPOSITORY, "examples/apollo/dist")}`, ...extraFlags];
  const world = { server: await serve(BINARY, flags, t.signal) };
  const { origin } = world.server;
  const [contexts, crashes] = [[], []];
  t.after(async () => {
    await Promise.all(contexts.map((context) => context.close()));
    await world.server.stop();
    await rm(folder, { recursive: true });
    assert.deepEqual(crashes, []);
  });

  let users = 0;
  world.register = async (name) =>
    actor(world, name, String(++users), await signIn(world.server, "register", name));
  world.makeAdmin = ({ name }) =>
    promisify(execFile)(BINARY, ["admin", "grant", name, database], { env: ENVIRONMENT });
  world.revive = async () => {
    world.server = await serve(BINARY, flags, t.signal, new URL(origin).host);
  };

  /** Opens a browser of its own as that user, or signed out. */
  world.open = async (user, path = "/", { prepare, ...options } = {}) => {
    const localStorage = user ? [{ name: "token", value: user.token }] : [];
    const storageState = { cookies: [], origins: [{ origin, localStorage }] };
    const context = await browser.newContext({ locale: "en-US", storageState, ...options });
    contexts.push(context);
    context.setDefaultTimeout(60_000);
    context.on("weberror", (error) => crashes.push(error.error().stack));
    const page = await context.newPage();
    await prepare?.(page);
    await page.goto(`${origin}/app/#${path}`);
    await loaded(page);
    return page;
  };

  world.ann = await world.register("ann");
  world.bob = await world.register("bob");
  await world.ann.act("followUser", { userId: world.bob.id });
  return world;
}

export async function loaded(page) {
  await page.waitForFunction(() => {
    const { document } = globalThis;
    return document.querySelector("h1") && !/Loading…|加载中…/.test(document.body.textContent);
  });
}
