// Measures the server's memory with many subscribed sockets, and how long one post takes to reach
// them all. Linux only. The times include this one process reading every socket.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";

import WebSocket from "ws";

import { ENVIRONMENT, createPosts, serve } from "../tests/clients/server.mjs";

/** @import { Server } from "../tests/clients/server.mjs" */
/** @typedef {{ __typename: string, edge?: { node: { content: string } } }} FeedEvent */
/** @typedef {{ next(): Promise<{ event: FeedEvent, at: number }> }} Listener */

const USAGE = "Usage: node benches/sockets.mjs BINARY [--sockets N]";
const OTHER_FOLLOWS = 100;
const POSTS_PER_USER = 5;
const TIMED_POSTS = 5;
const CONCURRENT_HANDSHAKES = 50;
const TIME_LIMIT_MINUTES = 10;

const SUBSCRIPTION = `subscription {
  timelineChanged {
    __typename
    syncCursor
    ... on PostAdded { edge { node { id content author { name } } } }
  }
}`;

/** Aborted at the end or at the first failure, which stops every child process. */
const run = new AbortController();

function readArguments() {
  const { values, positionals } = parseArgs({
    options: { sockets: { type: "string", default: "10000" } },
    allowPositionals: true,
  });
  const sockets = Number(values.sockets);
  if (positionals.length !== 1 || !Number.isInteger(sockets) || sockets < 1) {
    console.error(USAGE);
    process.exit(2);
  }
  return { binary: positionals[0], sockets };
}

/**
 * Writes the import files, and returns the names. Everyone follows the first.
 *
 * @param {string} folder
 * @param {number} readers
 */
async function writeCommunity(folder, readers) {
  const uids = Array.from({ length: readers + 1 }, (_, index) => index + 1);
  // A fixed seed gives every run the same community.
  let seed = 1;
  const randomUid = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return 1 + (seed % uids.length);
  };
  const follows = uids.slice(1).flatMap((uid) => {
    const followed = new Set([1, ...Array.from({ length: OTHER_FOLLOWS }, randomUid)]);
    followed.delete(uid);
    return [...followed].map((other) => `${uid},${other}`);
  });
  const posts = Array.from({ length: uids.length * POSTS_PER_USER }, (_, index) => {
    const time = new Date(Date.UTC(2020, 0, 1) + index * 1000).toISOString();
    return `${index + 1},${randomUid()},0,Post number ${index + 1},${time}`;
  });
  const files = {
    "users.csv": ["uid,name", ...uids.map((uid) => `${uid},user${uid}`)],
    "follows.csv": ["uid,follow_uid", ...follows],
    "posts.csv": ["tid,uid,src_tid,content,timeline", ...posts],
  };
  for (const [name, rows] of Object.entries(files)) {
    await writeFile(join(folder, name), `${rows.join("\n")}\n`);
  }
  return uids.map((uid) => `user${uid}`);
}

/**
 * Opens a subscribed socket. It speaks the protocol itself, to add as little time as it can.
 *
 * @param {Server} server
 * @param {string} token
 * @returns {Promise<Listener>}
 */
async function subscribe(server, token) {
  const socket = new WebSocket(server.url.replace(/^http/, "ws"), "graphql-transport-ws");
  /** @param {object} message */
  const send = (message) => socket.send(JSON.stringify(message));
  /** @type {((arrival: { event: FeedEvent, at: number }) => void) | undefined} */
  let waiting;
  /** @type {Listener["next"]} */
  const next = () => new Promise((resolve) => (waiting = resolve));

  socket.on("error", (error) => run.abort(error));
  socket.on("close", (code, reason) => run.abort(new Error(`A socket closed: ${code} ${reason}`)));
  socket.on("open", () => {
    send({ type: "connection_init", payload: { authorization: `Bearer ${token}` } });
  });
  socket.on("message", (text) => {
    const at = performance.now();
    const { type, payload } = JSON.parse(String(text));
    if (type === "connection_ack") {
      send({ id: "1", type: "subscribe", payload: { query: SUBSCRIPTION } });
    } else if (type === "ping") {
      send({ type: "pong" });
    } else if (type === "next" && !payload.errors && waiting) {
      waiting({ event: payload.data.timelineChanged, at });
      waiting = undefined;
    } else if (type !== "pong") {
      run.abort(new Error(`An unexpected message: ${text}`));
    }
  });

  assert.equal((await next()).event.__typename, "CaughtUp");
  return { next };
}

/**
 * @param {Server} server
 * @param {string[]} tokens
 */
async function subscribeAll(server, tokens) {
  /** @type {Listener[]} */
  const listeners = [];
  const remaining = tokens.values();
  const work = async () => {
    for (const token of remaining) listeners.push(await subscribe(server, token));
  };
  await Promise.all(Array.from({ length: CONCURRENT_HANDSHAKES }, work));
  return listeners;
}

/**
 * Milliseconds from sending the mutation to the post's arrival at each socket.
 *
 * @param {Server} server
 * @param {string} token
 * @param {Listener[]} listeners
 * @param {string} content
 */
async function timePost(server, token, listeners, content) {
  const arrivals = Promise.all(listeners.map((listener) => listener.next()));
  const start = performance.now();
  await createPosts(server, token, [content]);
  return (await arrivals).map(({ event, at }) => {
    assert.equal(event.edge?.node.content, content);
    return at - start;
  });
}

/**
 * @param {Server} server
 * @param {"VmRSS" | "VmHWM"} figure Resident memory now, or at its peak.
 */
async function memory(server, figure) {
  const status = await readFile(`/proc/${server.pid}/status`, "utf8");
  const kibibytes = Number(new RegExp(`^${figure}:\\s+(\\d+)`, "m").exec(status)?.[1]);
  return `${(kibibytes / 1024).toFixed(1)} MiB`;
}

/** @param {number[]} values */
function median(values) {
  return [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
}

/**
 * @param {string} label
 * @param {string} value
 */
function report(label, value) {
  console.log(label.padEnd(32) + value);
}

/** @param {number[]} times One for each timed post. */
function summarize(times) {
  return `${median(times).toFixed(1)} ms (median of ${times.map((ms) => ms.toFixed(1)).join(", ")})`;
}

/**
 * @param {string} binary
 * @param {number} sockets
 * @param {string} folder
 */
async function measure(binary, sockets, folder) {
  const database = ["--database-url", `sqlite://${folder}/bench.db`];
  /** @param {string[]} command */
  const tidings = (command) =>
    promisify(execFile)(binary, [...command, ...database], {
      env: ENVIRONMENT,
      maxBuffer: Infinity,
      signal: run.signal,
    });
  const names = await writeCommunity(folder, sockets);
  await tidings(["import", folder]);
  const { stdout } = await tidings(["token", "issue", ...names]);
  const [author, ...readers] = stdout.trim().split("\n");
  assert.equal(readers.length, sockets);

  // Every socket comes from this one address.
  const flags = [...database, "--max-streams-per-address", "1GiB"];
  const server = await serve(binary, flags, run.signal);
  report("Memory with no sockets", await memory(server, "VmRSS"));
  const start = performance.now();
  const listeners = await subscribeAll(server, readers);
  report("Sockets subscribed", `${sockets} in ${((performance.now() - start) / 1000).toFixed(1)} s`);
  report("Memory with the sockets", await memory(server, "VmRSS"));

  const posts = [];
  for (let number = 1; number <= TIMED_POSTS; number++) {
    posts.push(await timePost(server, author, listeners, `Timed post ${number}`));
  }
  report("Memory after the posts", await memory(server, "VmRSS"));
  report("Memory at its peak", await memory(server, "VmHWM"));
  report("One post to the median socket", summarize(posts.map(median)));
  report("One post to the last socket", summarize(posts.map((times) => Math.max(...times))));
}

const { binary, sockets } = readArguments();
const folder = await mkdtemp(join(tmpdir(), "tidings-sockets-"));
const overdue = new Error(`The run took more than ${TIME_LIMIT_MINUTES} minutes.`);
setTimeout(() => run.abort(overdue), TIME_LIMIT_MINUTES * 60_000).unref();
process.once("SIGINT", () => run.abort(new Error("Interrupted.")));
try {
  const failure = once(run.signal, "abort").then(() => Promise.reject(run.signal.reason));
  await Promise.race([measure(binary, sockets, folder), failure]);
} finally {
  run.abort();
  await rm(folder, { recursive: true, maxRetries: 3 });
}
