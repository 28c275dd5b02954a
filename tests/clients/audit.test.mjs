import assert from "node:assert/strict";
import { test } from "node:test";

import { auditServer } from "graphql-http";

import { BOUNDED, startServer } from "./server.mjs";

test("the GraphQL over HTTP audit finds no MUST or SHOULD failure", BOUNDED, async (t) => {
  const { url } = await startServer(t);
  const results = await auditServer({ url });

  const failed = results.filter(({ status }) => status !== "ok");
  const describe = ({ id, name, reason }) => `${id} ${name}: ${reason}`;
  const isRequired = ({ name }) => /^(MUST|SHOULD) /.test(name);
  t.diagnostic(`${results.length - failed.length} of ${results.length} audits pass`);
  for (const result of failed) t.diagnostic(describe(result));

  assert.ok(results.some(isRequired), "the audit names its levels in another way");
  assert.deepEqual(failed.filter(isRequired).map(describe), []);
});
