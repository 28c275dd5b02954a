// The two programs, and the ways to run and ask them.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

import { ENVIRONMENT } from "../clients/server.mjs";
import { until } from "../faults/util.mjs";

export const OLD = resolve(process.env.TIDINGS_RELEASED_BIN);
export const NEW = resolve(process.env.TIDINGS_BIN);

/** A command that is still running after a minute is killed, and has no status. */
export const attempt = (binary, url, ...words) =>
  new Promise((resolve) => {
    const options = { env: ENVIRONMENT, timeout: 60_000, killSignal: "SIGKILL" };
    execFile(binary, [...words, "--database-url", url], options, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, output: stdout + stderr }));
  });

export async function command(binary, url, ...words) {
  const { status, output } = await attempt(binary, url, ...words);
  assert.equal(status, 0, `tidings ${words.join(" ")}: ${output}`);
}

/** The rows of every table, by the name of its file. */
export async function exported(url, folder) {
  await command(NEW, url, "export", folder);
  const tables = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  return Object.fromEntries(tables.map((name) => [name, readFileSync(`${folder}/${name}`, "utf8")]));
}

export async function read(node, token, query) {
  const { data, error } = await node.ask(token, query, 20_000);
  assert.ok(data, `${node.name} gave ${JSON.stringify(error)} for ${query}`);
  return data;
}

/** Opens the home stream, and resolves once it has caught up. */
export async function listen(node, token, since = null) {
  const stream = { events: [], hasEnded: false };
  const query = `subscription { event: timelineChanged(since: ${JSON.stringify(since)}) { type: __typename syncCursor
    ... on PostAdded { edge { node { content } } } ... on PostRemoved { post { tid content } } ... on FeedReset { reason } } }`;
  stream.close = node.subscribe(token, query, (event) => stream.events.push(event), () => (stream.hasEnded = true));
  await until(`CaughtUp from ${node.name}`, () => stream.events.some(({ type }) => type === "CaughtUp"));
  return stream;
}
