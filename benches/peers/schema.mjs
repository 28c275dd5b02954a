// The API that Apollo Server and Mercurius both serve, with DataLoader. Reads come from Redis alone;
// writes go to PostgreSQL first.

import DataLoader from "dataloader";
import pg from "pg";

import { Feeds, bodyOf } from "./feeds.mjs";

/** @import { Body } from "./feeds.mjs" */
/** @typedef {{ uid: number, name: string }} User */
/** @typedef {{ tids: string[], hasNextPage: boolean }} Page */
/** @typedef {Awaited<ReturnType<typeof contextFor>>} Context */
/**
 * @template Parent
 * @typedef {Record<string, (parent: Parent, args: any, context: Context) => unknown>} Fields
 */

const [connectionString, redisUrl] = process.argv.slice(2);
const database = new pg.Pool({ connectionString, max: 16 });
const feeds = new Feeds(redisUrl);

export const typeDefs = `
  type Query { viewer: User }
  type Mutation {
    createPost(input: CreatePostInput!): CreatePostPayload
    followUser(input: FollowUserInput!): FollowUserPayload
  }
  type User {
    id: ID!, name: String!, displayName: String, avatarUrl: String
    timeline(first: Int, after: String, last: Int, before: String): PostConnection!
    newTimelinePosts(since: String): NewPosts
  }
  type Post {
    id: ID!, tid: ID!, content: String!, createdAt: String!, editedAt: String
    unavailable: String, audience: String!, author: User, srcPost: Post
    segments: [Segment!]!, attachments: [Attachment!]!, repostPrefill: String!
    repostCount: Int!, commentCount: Int!, likeCount: Int!
    viewerHasLiked: Boolean!, viewerHasBookmarked: Boolean!
  }
  type Segment { kind: String!, text: String!, url: String, topic: Topic, user: User }
  type Topic { id: ID!, title: String! }
  type Attachment { kind: String!, url: String!, thumbnailUrl: String, width: Int, height: Int, alt: String }
  type PostConnection { nodes: [Post!]!, edges: [PostEdge!]!, pageInfo: PageInfo!, syncCursor: String! }
  type PostEdge { cursor: String!, node: Post! }
  type PageInfo { hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String }
  type NewPosts { count: Int! }
  type UserError { message: String! }
  input CreatePostInput { content: String! }
  input FollowUserInput { userId: ID! }
  type CreatePostPayload { post: Post, userErrors: [UserError!]! }
  type FollowUserPayload { user: User, userErrors: [UserError!]! }
`;

/** @param {string} [authorization] */
export async function contextFor(authorization = "") {
  const uid = await feeds.signedIn(authorization.replace("Bearer ", ""));
  /** @type {(set: "liked" | "bookmarked") => DataLoader<number, boolean>} */
  const marks = (set) => new DataLoader((tids) => feeds.marks(set, String(uid), tids));
  return {
    uid,
    /** @type {DataLoader<string, User>} */
    users: new DataLoader((ids) => feeds.bodies("user", ids)),
    /** @type {DataLoader<string, Body>} */
    posts: new DataLoader((ids) => feeds.bodies("post", ids)),
    liked: marks("liked"),
    bookmarked: marks("bookmarked"),
  };
}

/**
 * @type {{ Query: Fields<void>, Mutation: Fields<void>, User: Fields<User>, Post: Fields<Body>,
 *   PostConnection: Fields<Page> }}
 */
export const resolvers = {
  Query: { viewer: (_, __, { uid, users }) => uid && users.load(uid) },
  User: {
    timeline: async ({ uid }, { first = 20 }) => {
      const tids = await feeds.newest(uid, first + 1);
      return { tids: tids.slice(0, first), hasNextPage: tids.length > first };
    },
    newTimelinePosts: async ({ uid }, { since }) => ({ count: await feeds.countSince(uid, since) }),
  },
  PostConnection: {
    nodes: ({ tids }, _, { posts }) => posts.loadMany(tids),
    edges: async ({ tids }, _, { posts }) =>
      (await posts.loadMany(tids)).map((node, index) => ({ cursor: tids[index], node })),
    pageInfo: ({ tids, hasNextPage }) => ({
      hasNextPage,
      hasPreviousPage: false,
      startCursor: tids[0],
      endCursor: tids.at(-1),
    }),
    syncCursor: ({ tids }) => tids[0] ?? "0",
  },
  // The other fields are stored in the body, where a compiled query reads them with no call.
  Post: {
    author: ({ uid }, _, { users }) => users.load(String(uid)),
    srcPost: ({ source }, _, { posts }) => source && posts.load(String(source)),
    viewerHasLiked: ({ tid }, _, { liked }) => liked.load(tid),
    viewerHasBookmarked: ({ tid }, _, { bookmarked }) => bookmarked.load(tid),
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
    followUser: async (_, { input: { userId } }, { uid, users }) => {
      await database.query({
        name: "follow",
        text: "INSERT INTO follows VALUES ($1, $2) ON CONFLICT DO NOTHING",
        values: [uid, userId],
      });
      await feeds.follow(String(uid), userId);
      return { user: users.load(userId), userErrors: [] };
    },
  },
};
