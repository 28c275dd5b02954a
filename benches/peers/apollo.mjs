// Apollo Server with DataLoader. Reads come from Redis alone; writes go to PostgreSQL first.

import { ApolloServer } from "@apollo/server";
import { ApolloServerPluginCacheControlDisabled } from "@apollo/server/plugin/disabled";
import { startStandaloneServer } from "@apollo/server/standalone";
import DataLoader from "dataloader";
import pg from "pg";

import { Feeds } from "./feeds.mjs";

/** @import { Post } from "./feeds.mjs" */
/** @typedef {{ uid: number, name: string }} User */
/** @typedef {{ uid: string | null, users: DataLoader<string, User>, posts: DataLoader<string, Post> }} Context */
/**
 * @template Parent
 * @typedef {Record<string, import("graphql").GraphQLFieldResolver<Parent, Context>>} Fields
 */

const [connectionString, redisUrl] = process.argv.slice(2);
const database = new pg.Pool({ connectionString, max: 16 });
const feeds = new Feeds(redisUrl);

const typeDefs = `
  type Query { viewer: User }
  type Mutation {
    createPost(input: CreatePostInput!): CreatePostPayload
    followUser(input: FollowUserInput!): FollowUserPayload
  }
  type User {
    id: ID!
    name: String!
    timeline(first: Int!): PostConnection!
    newTimelinePosts(since: String): NewPosts
  }
  type Post { id: ID!, content: String!, createdAt: String!, author: User, srcPost: Post }
  type PostConnection { nodes: [Post!]! }
  type NewPosts { count: Int! }
  type UserError { message: String! }
  input CreatePostInput { content: String! }
  input FollowUserInput { userId: ID! }
  type CreatePostPayload { post: Post, userErrors: [UserError!]! }
  type FollowUserPayload { user: User, userErrors: [UserError!]! }
`;

/** @type {{ Query: Fields<void>, Mutation: Fields<void>, User: Fields<User>, Post: Fields<Post> }} */
const resolvers = {
  Query: { viewer: (_, __, { uid, users }) => uid && users.load(uid) },
  User: {
    id: ({ uid }) => uid,
    timeline: async ({ uid }, { first }, { posts }) => ({
      nodes: await posts.loadMany(await feeds.newest(uid, first)),
    }),
    newTimelinePosts: async ({ uid }, { since }) => ({ count: await feeds.countSince(uid, since) }),
  },
  Post: {
    id: ({ tid }) => tid,
    createdAt: ({ time }) => time,
    author: ({ uid }, _, { users }) => users.load(String(uid)),
    srcPost: ({ source }, _, { posts }) => source && posts.load(String(source)),
  },
  Mutation: {
    createPost: async (_, { input: { content } }, { uid }) => {
      const { rows } = await database.query({
        name: "post",
        text: "INSERT INTO posts (uid, content) VALUES ($1, $2) RETURNING tid, created_at",
        values: [uid, content],
      });
      const [{ tid, created_at }] = rows;
      const post = { tid: Number(tid), uid: Number(uid), content, time: created_at.toISOString() };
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

/** @type {ApolloServer<Context>} */
const server = new ApolloServer({
  typeDefs,
  resolvers,
  // It would run a hook for every field.
  plugins: [ApolloServerPluginCacheControlDisabled()],
});
const { url } = await startStandaloneServer(server, {
  listen: { host: "127.0.0.1", port: 0 },
  context: async ({ req }) => ({
    uid: await feeds.signedIn(req.headers.authorization?.replace("Bearer ", "") ?? ""),
    users: new DataLoader((ids) => feeds.bodies("user", ids)),
    posts: new DataLoader((ids) => feeds.bodies("post", ids)),
  }),
});
console.log(`Apollo Server is listening on ${url}`);
