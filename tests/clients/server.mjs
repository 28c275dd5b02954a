// Runs the built binary on a free loopback port, with a database of its own.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** @import { TestContext } from "node:test" */
/** @typedef {Awaited<ReturnType<typeof serve>>} Server */

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

/** Options for a test, so that a condition that never comes true fails it. */
export const BOUNDED = { timeout: 60_000 };

export const BINARY =
  process.env.TIDINGS_BIN ??
  resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/tidings");

/** The environment without the developer's own settings for the server. */
export const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("TIDINGS_")),
);

/**
 * @param {string} binary
 * @param {string[]} flags
 * @param {AbortSignal} signal Ends the process, even one that never listens.
 */
export async function serve(binary, flags, signal, address = "127.0.0.1:0") {
  const child = spawn(
    binary,
    ["serve", "--listen", address, "--rate-limits", "off", ...flags],
    { env: ENVIRONMENT, stdio: ["ignore", "pipe", "pipe"] },
  );
  await once(child, "spawn");
  const closed = once(child, "close");
  const stop = async () => {
    child.kill("SIGKILL");
    await closed;
  };
  signal.addEventListener("abort", stop);
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));

  for await (const line of createInterface({ input: child.stdout })) {
    const origin = /^Tidings is listening on (\S+)/.exec(line)?.[1];
    if (origin) return { origin, url: `${origin}/graphql`, pid: child.pid, stop };
  }
  await closed;
  throw new Error(`The server ended before it listened:\n${log}`);
}

/**
 * Starts a server that lasts as long as the test.
 *
 * @param {TestContext} t
 * @param {string[]} flags
 */
export async function startServer(t, ...flags) {
  const folder = await mkdtemp(join(tmpdir(), "tidings-clients-"));
  const started = serve(BINARY, ["--database-url", `sqlite://${folder}/t.db`, ...flags], t.signal);
  t.after(async () => {
    await Promise.allSettled([started.then((server) => server.stop())]);
    await rm(folder, { recursive: true });
  });
  return started;
}

/**
 * Runs one mutation field that must succeed, and returns its payload.
 *
 * @param {Server} server
 * @param {string | null} token
 * @param {string} field
 * @param {string} [selection]
 */
export async function mutate(server, token, field, selection = "") {
  const response = await fetch(server.url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify({
      query: `mutation { payload: ${field} { ${selection} userErrors { message } } }`,
    }),
  });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined, JSON.stringify(errors));
  assert.deepEqual(data.payload.userErrors, []);
  return data.payload;
}

/**
 * Signs in, and returns the new token.
 *
 * @param {Server} server
 * @param {"register" | "login"} how
 * @param {string} name
 * @returns {Promise<string>}
 */
export async function signIn(server, how, name) {
  const field = `${how}(input: { name: "${name}", password: "correct horse" })`;
  return (await mutate(server, null, field, "token")).token;
}

/**
 * Writes the posts in order, and returns their ids.
 *
 * @param {Server} server
 * @param {string} token
 * @param {string[]} contents
 */
export async function createPosts(server, token, contents) {
  const ids = [];
  for (const content of contents) {
    const field = `createPost(input: { content: ${JSON.stringify(content)} })`;
    ids.push((await mutate(server, token, field, "post { id }")).post.id);
  }
  return ids;
}
