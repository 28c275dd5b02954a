import { ApolloServer } from "@apollo/server";
import { ApolloServerPluginCacheControlDisabled } from "@apollo/server/plugin/disabled";
import { startStandaloneServer } from "@apollo/server/standalone";

import { contextFor, resolvers, typeDefs } from "./schema.mjs";

/** @type {ApolloServer<import("./schema.mjs").Context>} */
const server = new ApolloServer({
  typeDefs,
  resolvers,
  // It would run a hook for every field.
  plugins: [ApolloServerPluginCacheControlDisabled()],
});
const { url } = await startStandaloneServer(server, {
  listen: { host: "127.0.0.1", port: 0 },
  context: ({ req }) => contextFor(req.headers.authorization),
});
console.log(`Apollo Server is listening on ${url}`);
