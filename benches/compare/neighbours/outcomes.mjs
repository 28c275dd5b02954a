// What a rude caller got, in words.

import { median } from "../measure.mjs";
import { duration } from "../report.mjs";

/** @param {number} count */
export const whole = (count) => count.toLocaleString("en");

/** @param {string[]} causes */
export const tally = (causes) =>
  [...new Set(causes)]
    .map((cause) => `${whole(causes.filter((it) => it === cause).length)} \`${cause}\``)
    .join(", ");

/** @param {{ ms: number, error?: string }[]} replies */
export function describeReplies(replies) {
  return [...new Set(replies.map(({ error }) => error))]
    .map((error) => {
      const times = replies.filter((reply) => reply.error === error).map(({ ms }) => ms);
      const fate = error ? `refused (\`${error}\`)` : "answered";
      return `${replies.length > 1 ? `${times.length} ` : ""}${fate} in ${duration(median(times))}`;
    })
    .join(", ");
}

/** @param {import("./streams.mjs").Streams} streams */
export function describeStreams({ asked, refusals }) {
  const accepted = `${whole(asked - refusals.length)} accepted`;
  return refusals.length > 0 ? `${accepted}, refused: ${tally(refusals)}` : accepted;
}
