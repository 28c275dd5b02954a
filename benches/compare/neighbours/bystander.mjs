// Someone who loads cold home pages and posts, in a thread of their own, so that their times do not
// include the rude caller's work in this process.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker, parentPort, workerData } from "node:worker_threads";

import { PAGE, POST, attempt, request } from "../requests.mjs";

/** @typedef {{ pages: number[], posts: number[], errors: string[] }} Experience */

const PAUSE_MS = 20;
/** These open the connections and prepare the statements, and are not counted. */
const FIRST_TURNS = 10;

/**
 * What the bystander met while `work` ran, and what `work` returned.
 *
 * @template Result
 * @param {{ origin: string }} server
 * @param {string[]} tokens Of viewers whom this server has not seen.
 * @param {() => Promise<Result>} work
 * @returns {Promise<[Experience, Result]>}
 */
export async function standBy({ origin }, tokens, work) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { origin, tokens } });
  try {
    await once(worker, "message");
    const finished = work().finally(() => worker.postMessage("stop"));
    const [[experience], result] = await Promise.all([once(worker, "message"), finished]);
    return [experience, result];
  } finally {
    await worker.terminate();
  }
}

/**
 * @param {import("node:worker_threads").MessagePort} port
 * @param {{ origin: string, tokens: string[] }} server
 */
async function takeTurns(port, server) {
  /** @type {Experience} */
  const experience = { pages: [], posts: [], errors: [] };
  let isStopped = false;
  port.once("message", () => (isStopped = true));
  for (const [turn, token] of server.tokens.entries()) {
    if (turn === FIRST_TURNS) port.postMessage("ready");
    // No row searches for any of this text.
    const input = { content: `Just passing by, ${turn}` };
    for (const [times, next] of /** @type {const} */ ([
      [experience.pages, request("page", token, PAGE)],
      [experience.posts, request("post", token, POST, { input })],
    ])) {
      const { ms, error } = await attempt(server, next);
      if (error) experience.errors.push(error);
      if (turn >= FIRST_TURNS) times.push(ms);
      await sleep(PAUSE_MS);
    }
    if (isStopped) return port.postMessage(experience);
  }
  throw new Error("The bystander ran out of viewers whose pages are cold.");
}

if (parentPort) await takeTurns(parentPort, workerData);
