// What the systems are asked.

import assert from "node:assert/strict";

import { posts } from "./community.mjs";
import { HOME_BODY } from "./web-client.mjs";
import { prose } from "./prose.mjs";
import { Random } from "./random.mjs";

/** @import { Dataset } from "./dataset.mjs" */
/** @import { System } from "./systems.mjs" */
/** @typedef {{ kind: string, token?: string, body: string }} Request */

/** @param {{ timeline: string, postId: string, userId: string }} names */
function pageQuery({ timeline, postId, userId }) {
  const post = `${postId} content createdAt author { ${userId} name }`;
  return `{ viewer { ${timeline} { nodes { ${post} srcPost { ${post} } } } } }`;
}

export const PAGE = pageQuery({ timeline: "timeline(first: 20)", postId: "id", userId: "id" });
export const POSTGRAPHILE_PAGE = pageQuery({
  timeline: "timeline(size: 20)",
  postId: "id: tid",
  userId: "id: uid",
});

/** A poll asks what is new among the community's last this many posts. */
export const POLL_DISTANCE = 1000;

const POLL = "query ($since: String) { viewer { newTimelinePosts(since: $since) { count } } }";
export const POST = `mutation ($input: CreatePostInput!) {
  createPost(input: $input) { post { id } userErrors { message } } }`;
const FOLLOW = `mutation ($input: FollowUserInput!) {
  followUser(input: $input) { user { id } userErrors { message } } }`;

/** Asks for one thing from each large cache, and costs little else. */
const SWEEP = `query ($uid: ID!, $topic: String!) {
  user(id: $uid) {
    timeline { nodes { author { id } } }
    posts(first: 100) { nodes { reposts(first: 1) { syncCursor } viewerHasLiked } }
    mentions(first: 1) { syncCursor }
  }
  topic(title: $topic) { timeline(first: 1) { syncCursor } } }`;

/** @type {(kind: string, token: string | undefined, query: string, variables?: object) => Request} */
export const request = (kind, token, query, variables) => ({
  kind,
  token,
  body: JSON.stringify({ query, variables }),
});

/** @type {(system: System, user: number) => Request} */
export const page = ({ tokens, pageQuery }, user) => request("page", tokens.get(user), pageQuery);

/** @type {(system: System, user: number, body?: string) => Request} */
export const cardPage = ({ tokens }, user, body = HOME_BODY) => ({
  kind: "cards",
  token: tokens.get(user),
  body,
});

/** @type {(system: System, user: number) => Request} */
export const poll = ({ tokens, since }, user) => request("poll", tokens.get(user), POLL, { since });

/** @type {(system: System, user: number, content: string) => Request} */
const post = ({ tokens }, user, content) =>
  request("post", tokens.get(user), POST, { input: { content } });

/** @type {(system: System, user: number, userId: number) => Request} */
const follow = ({ tokens }, user, userId) =>
  request("follow", tokens.get(user), FOLLOW, { input: { userId: String(userId) } });

/** @type {(system: System, user: number) => Request} */
export const sweep = ({ tokens }, user) =>
  request("sweep", tokens.get(1), SWEEP, { uid: String(user), topic: `话题${user % 2000}` });

/** @type {(system: System, users: number[], ask?: typeof page) => import("./measure.mjs").Load} */
export const inTurn = (system, users, ask = page) => ({
  system,
  requests: () => users.map((user) => ask(system, user)),
});

/**
 * Posts of three sentences, with topics and mentions as often as the community's own have them.
 *
 * @param {Dataset} dataset
 */
export function realTexts(dataset) {
  const random = new Random(8);
  return [...posts(dataset.userCount, 20_000, () => prose(random))].map(({ content }) => content);
}

/**
 * The community's own, which are of a few words.
 *
 * @param {Dataset} dataset
 */
export const shortTexts = (dataset) =>
  [...posts(dataset.userCount, 20_000)].map(({ content }) => content);

/** @type {(system: System, dataset: Dataset, authors: number[], texts?: typeof realTexts) => Request[]} */
export const postsBy = (system, dataset, authors, texts = realTexts) =>
  texts(dataset).map((text, index) => post(system, authors[index % authors.length], text));

/**
 * 85% polls, 5% pages, 9% follows and 1% posts.
 *
 * @param {System} system
 * @param {Dataset} dataset
 * @param {number} seed A new one gives new follows.
 * @param {number} length
 */
export function mix(system, dataset, seed, length) {
  const [random, contents, { viewers, userCount }] = [
    new Random(seed),
    realTexts(dataset),
    dataset,
  ];
  return Array.from({ length }, (_, index) => {
    const [user, percent] = [viewers[index % viewers.length], random.below(100)];
    if (percent < 90) return { ...(percent < 85 ? poll : page)(system, user), kind: "read" };
    const write =
      percent < 99
        ? follow(system, user, 1 + ((user + random.below(userCount - 1)) % userCount))
        : post(system, user, contents[random.below(contents.length)]);
    return { ...write, kind: "write" };
  });
}

/**
 * @param {{ origin: string }} server
 * @param {{ token?: string, body: string }} request
 */
async function send({ origin }, { token, body }) {
  const authorization = token ? `Bearer ${token}` : "";
  const headers = { "content-type": "application/json", authorization };
  return (await fetch(`${origin}/graphql`, { method: "POST", headers, body })).text();
}

/**
 * @param {{ origin: string }} server
 * @param {{ token?: string, body: string }} request
 */
export async function ask(server, request) {
  const text = await send(server, request);
  const { data, errors } = JSON.parse(text);
  assert.equal(errors, undefined, text);
  return { data, text };
}

/**
 * Times a request, for sections in which a failure is a result. `error` is its code.
 *
 * @param {{ origin: string }} server
 * @param {{ token?: string, body: string }} request
 * @returns {Promise<{ ms: number, data?: any, error?: string }>}
 */
export async function attempt(server, request) {
  const start = performance.now();
  const text = await send(server, request).catch(() => undefined);
  const ms = performance.now() - start;
  if (!text) return { ms, error: "no answer" };
  const { data, errors } = JSON.parse(text);
  const userError = Object.values(data ?? {}).find((field) => field?.userErrors?.length);
  return { ms, data, error: errors ? codeOf(errors) : userError?.userErrors[0].message };
}

/** @param {{ message: string, extensions?: { code?: string, limit?: string } }[]} errors */
export const codeOf = ([{ message, extensions }]) =>
  extensions?.limit ?? extensions?.code ?? message;

/** @type {(type: string, number: number) => string} */
export const globalId = (type, number) => Buffer.from(`${type}:${number}`).toString("base64url");
