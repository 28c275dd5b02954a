// Nothing is timed until the systems give the same answers.

import assert from "node:assert/strict";

import { FEED_LENGTH } from "../peers/feeds.mjs";
import { ask, page, poll } from "./requests.mjs";

/** @import { System } from "./systems.mjs" */
/** @typedef {{ id: string, content: string, createdAt: string, author: { id: string, name: string }, srcPost?: Post }} Post */

export const CHECKED_VIEWERS = 200;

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
  return ofMedianLength(bodies);
}

/**
 * They must agree on every field, but those that are `opaque`. Returns as `checkAgreement` does.
 *
 * @param {System[]} builds
 * @param {number[]} viewers
 * @param {typeof page} request
 */
export async function checkSameAnswers(builds, viewers, request, opaque = /\.syncCursor$/) {
  const bodies = [];
  for (const user of viewers) {
    const answers = await Promise.all(builds.map((build) => ask(build, request(build, user))));
    assert.ok(Object.values(answers[0].data).every(Boolean), `user${user} is not signed in`);
    const [first, ...others] = answers.map(({ data }) => leaves("data", data, opaque).sort());
    for (const other of others) {
      assert.equal(other.length, first.length, `user${user} gets answers of two shapes`);
      for (const [index, leaf] of first.entries())
        assert.equal(other[index], leaf, `user${user} gets both ${leaf} and ${other[index]}`);
    }
    bodies.push(answers[0].text);
  }
  return ofMedianLength(bodies);
}

/**
 * Each value with its path, so that a failure names one field instead of printing two pages.
 * Of one that is opaque, as a `syncCursor` with its database's time is, only the type is given.
 *
 * @type {(path: string, value: unknown, opaque: RegExp) => string[]}
 */
const leaves = (path, value, opaque) =>
  value instanceof Object && Object.keys(value).length > 0
    ? Object.entries(value).flatMap(([key, inner]) => leaves(`${path}.${key}`, inner, opaque))
    : [`${path} = ${opaque.test(path) ? typeof value : JSON.stringify(value)}`];

/** @param {string[]} bodies */
const ofMedianLength = (bodies) =>
  bodies.sort((a, b) => Buffer.byteLength(a) - Buffer.byteLength(b))[bodies.length >> 1];
