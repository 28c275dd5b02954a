// What rows are made of.

import { setTimeout as sleep } from "node:timers/promises";
import { duration } from "../report.mjs";
import { attempt, request } from "../requests.mjs";
import { describeReplies } from "./outcomes.mjs";

/** @import { Stage } from "./stage.mjs" */
/** @import { Streams } from "./streams.mjs" */
/** @typedef {{ origin: string }} Server */
/** @typedef {{ uid: number, token: string }} Person */
/**
 * @typedef {object} Act
 * @property {string[]} [flags] For the server.
 * @property {(streams: Streams) => Promise<unknown>} [before] What is not the rude caller's doing.
 * @property {(server: Server, streams: Streams) => Promise<string>} play Says what they got.
 */
/** @typedef {{ title: string, prepare(stage: Stage): Promise<Act> }} Row */

export const RUN_MS = 4000;
const CLEAN_UP_MS = 15_000;
/** The default `--rate-per-user` allows a request this often. */
const PACE_MS = 50;
/** @type {(field: string, input: string) => string} */
export const mutation = (field, input) =>
  `mutation { ${field}(input: { ${input} }) { userErrors { message } } }`;

/** @type {(server: Server, token: string, query: string) => Promise<string>} */
export const sendOnce = async (server, token, query) =>
  describeReplies([await attempt(server, request("rude", token, query))]);

/**
 * @param {Server} server
 * @param {string | undefined} token
 * @param {string[]} queries Sent in turn.
 */
export async function repeat(server, token, ...queries) {
  const replies = [];
  for (const end = performance.now() + RUN_MS; performance.now() < end;) {
    const paced = sleep(PACE_MS);
    replies.push(
      await attempt(server, request("rude", token, queries[replies.length % queries.length])),
    );
    await paced;
  }
  return describeReplies(replies);
}

/**
 * @param {Stage} stage
 * @param {string} token
 * @param {string} query
 * @param {string} leftOver Counts nothing once the clean-up is done.
 * @returns {Act}
 */
export function deleting(stage, token, query, leftOver) {
  return {
    async play(server) {
      const start = performance.now();
      const reply = await sendOnce(server, token, query);
      do {
        await sleep(500);
        stage.isSpoilt = (await stage.number(leftOver)) > 0;
      } while (stage.isSpoilt && performance.now() - start < CLEAN_UP_MS);
      const state = stage.isSpoilt ? "still cleaning up after" : "cleaned up within";
      return `${reply}; ${state} ${duration(performance.now() - start)}`;
    },
  };
}
