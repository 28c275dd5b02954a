// Puts PostgreSQL at a given round trip, and measures what that really is.

import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import pg from "pg";

import { median } from "../measure.mjs";
import { options } from "../options.mjs";
import { LOAD_CORE, start } from "../processes.mjs";

const PROXY = fileURLToPath(new URL("proxy.mjs", import.meta.url));

/**
 * The median time of `SELECT 1` over a second, in milliseconds.
 *
 * @param {string} url
 */
export async function roundTrip(url) {
  const client = new pg.Client(url);
  await client.connect();
  const times = [];
  for (const end = performance.now() + 1000; performance.now() < end; await sleep(2)) {
    const began = performance.now();
    await client.query("SELECT 1");
    times.push(performance.now() - began);
  }
  await client.end();
  return median(times);
}

/** @param {number} delay */
async function startProxy(delay) {
  const { hostname, port } = new URL(options.postgres);
  const command = [process.execPath, PROXY, hostname, port || "5432", String(delay)];
  const { host } = new URL((await start(command, LOAD_CORE)).origin);
  return (/** @type {string} */ url) => Object.assign(new URL(url), { host }).href;
}

/**
 * Gives a function that turns a database's URL into the one through the proxy.
 *
 * @param {number} wanted The round trip in milliseconds, with what the proxy itself takes.
 */
export async function atDistance(wanted) {
  const trial = await startProxy(wanted);
  const excess = (await roundTrip(trial(options.postgres))) - wanted;
  return startProxy(Math.max(0, wanted - excess));
}
