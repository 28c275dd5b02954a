// The API that Apollo Server and Mercurius both serve. Reads come from Redis alone; writes go to
// PostgreSQL first. A page is put together whole, which is faster than a DataLoader for each field.

import { readFileSync } from "node:fs";

import pg from "pg";

import { Feeds, bodyOf } from "./feeds.mjs";

/** @import { Body } from "./feeds.mjs" */
/** @typedef {{ uid: number, name: string }} User */
/** @typedef {{ nodes: Body[], hasNextPage: boolean }} Page */
/** @typedef {Awaited<ReturnType<typeof contextFor>>} Context */
/**
 * @template Parent
 * @typedef {Record<string, (parent: Parent, args: any, context: Context,
 *   info: import("graphql").GraphQLResolveInfo) => unknown>} Fields
 */

const [connectionString, redisUrl] = process.argv.slice(2);
const database = new pg.Pool({ connectionString, max: 16 });
const feeds = new Feeds(redisUrl);

export const typeDefs = readFileSync(new URL("schema.graphql", import.meta.url), "utf8");

/** @param {string} [authorization] */
export const contextFor = async (authorization = "") => ({
  uid: await feeds.signedIn(authorization.replace("Bearer ", "")),
});

/** @param {string} uid */
const user = async (uid) => (await feeds.bodies("user", [uid]))[0];

/**
 * @param {number} viewer
 * @param {string[]} tids
 * @param {boolean} withMarks Whether the viewer's likes and bookmarks were asked for.
 * @returns {Promise<Body[]>}
 */
async function hydrate(viewer, tids, withMarks) {
  const posts = await feeds.bodies("post", tids);
  const reposts = posts.filter((post) => post.source);
  const sources = await feeds.bodies("post", reposts.map((post) => post.source));
  reposts.forEach((post, index) => (post.srcPost = sources[index]));
  const all = posts.concat(sources);
  const [authors, liked, bookmarked] = await Promise.all([
    feeds.bodies("user", all.map((post) => post.uid)),
    withMarks ? feeds.marks("liked", viewer, all.map((post) => post.tid)) : [],
    withMarks ? feeds.marks("bookmarked", viewer, tids) : [],
  ]);
  all.forEach((post, index) => {
    post.author = authors[index];
    post.viewerHasLiked = liked[index] === 1;
    post.viewerHasBookmarked = bookmarked[index] === 1;
  });
  return posts;
}

/** @type {{ Query: Fields<void>, Mutation: Fields<void>, User: Fields<User>, PostConnection: Fields<Page> }} */
export const resolvers = {
  Query: { viewer: (_, __, { uid }) => uid && user(uid), syncCursor: () => String(Date.now()) },
  User: {
    timeline: async ({ uid }, { first = 20 }, _, { fragments }) => {
      const tids = await feeds.newest(uid, first + 1);
      // Only the card page has fragments, so this stands in for looking ahead.
      const nodes = await hydrate(uid, tids.slice(0, first), Object.keys(fragments).length > 0);
      return { nodes, hasNextPage: tids.length > first };
    },
    newTimelinePosts: async ({ uid }, { since }) => ({ count: await feeds.countSince(uid, since) }),
  },
  // A post's fields have no resolvers: a compiled query reads them with no call.
  PostConnection: {
    edges: ({ nodes }) => nodes.map((node) => ({ cursor: node.tid, node })),
    pageInfo: ({ nodes, hasNextPage }) => ({
      hasNextPage,
      hasPreviousPage: false,
      startCursor: nodes[0]?.tid,
      endCursor: nodes.at(-1)?.tid,
    }),
    syncCursor: ({ nodes }) => nodes[0]?.tid ?? "0",
  },
  Mutation: {
    createPost: async (_, { input: { content } }, { uid }) => {
      const { rows } = await database.query({
        name: "post",
        text: "INSERT INTO posts (uid, content) VALUES ($1, $2) RETURNING tid, created_at",
        values: [uid, content],
      });
      const [{ tid, created_at }] = rows;
      const post = bodyOf({
        tid: Number(tid),
        uid: Number(uid),
        content,
        time: created_at.toISOString(),
      });
      await feeds.publish(post);
      return { post, userErrors: [] };
    },
    followUser: async (_, { input: { userId } }, { uid }) => {
      await database.query({
        name: "follow",
        text: "INSERT INTO follows VALUES ($1, $2) ON CONFLICT DO NOTHING",
        values: [uid, userId],
      });
      await feeds.follow(String(uid), userId);
      return { user: await user(userId), userErrors: [] };
    },
  },
};
