import Fastify from "fastify";
import mercurius from "mercurius";

import { contextFor, resolvers, typeDefs } from "./schema.mjs";

const server = Fastify();
await server.register(mercurius, {
  schema: typeDefs,
  resolvers: /** @type {any} */ (resolvers),
  context: (request) => contextFor(request.headers.authorization),
  // Compiles a query to JavaScript once it has been seen.
  jit: 1,
});
console.log(`Mercurius is listening on ${await server.listen({ host: "127.0.0.1", port: 0 })}`);
