// PostGraphile over tables.sql, set up as its guide to production advises.

import { createServer } from "node:http";

import pg from "pg";
import { postgraphile } from "postgraphile";

const [connectionString, jwtSecret] = process.argv.slice(2);

const handler = postgraphile(new pg.Pool({ connectionString, max: 8 }), "public", {
  jwtSecret,
  disableQueryLog: true,
  graphiql: false,
  setofFunctionsContainNulls: false,
  legacyRelations: "omit",
});
await handler.getGraphQLSchema();
const server = createServer(handler).listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`PostGraphile is listening on http://127.0.0.1:${port}`);
});
