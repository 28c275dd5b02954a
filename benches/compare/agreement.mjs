// Nothing is timed until the systems give the same answers.

import assert from "node:assert/strict";

import { FEED_LENGTH } from "../peers/feeds.mjs";
import { ask, page, poll } from "./requests.mjs";

/** @import { System } from "./systems.mjs" */
/** @typedef {{ id: string, content: string, createdAt: string, author: { id: string, name: string }, srcPost?: Post }} Post */

/**
 * The peers give row numbers, and Tidings wraps them.
 *
 * @param {string} id
 */
const rowNumber = (id) =>
  Number(id) || Number(Buffer.from(id, "base64url").toString().split(":")[1]);

/** @type {(post: Post) => unknown[]} */
const comparable = ({ id, content, createdAt, author, srcPost }) => [
  rowNumber(id),
  content,
  Date.parse(createdAt),
  rowNumber(author.id),
  author.name,
  srcPost && comparable(srcPost),
];

/**
 * Returns the first system's page of median length, as it was sent.
 *
 * @param {System[]} systems
 * @param {number[]} viewers
 */
export async function checkAgreement(systems, viewers) {
  const bodies = [];
  for (const user of viewers) {
    const pages = await Promise.all(systems.map((system) => ask(system, page(system, user))));
    const posts = pages.map(({ data }) => data.viewer.timeline.nodes.map(comparable));
    const pollers = systems.filter((system) => system.since);
    const polls = await Promise.all(pollers.map((system) => ask(system, poll(system, user))));
    const counts = polls.map(({ data }) =>
      Math.min(data.viewer.newTimelinePosts.count, FEED_LENGTH),
    );
    for (const [first, ...others] of [posts, counts])
      for (const other of others) assert.deepEqual(other, first, `user${user} gets two answers`);
    bodies.push(pages[0].text);
  }
  return bodies.sort((a, b) => Buffer.byteLength(a) - Buffer.byteLength(b))[bodies.length >> 1];
}
