// Tidings against graphql-js, on requests generated from schema.graphql.
// DIFFERENTIAL_SEED picks other requests, and DIFFERENTIAL_COUNT says how many documents.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  buildClientSchema, getIntrospectionQuery, lexicographicSortSchema, printSchema,
} from "graphql";

import { generateCases } from "./differential/cases.mjs";
import { schema } from "./differential/schema.mjs";
import { createTrial } from "./differential/trial.mjs";
import { judge, REASONS } from "./differential/verdict.mjs";
import { startWorld } from "./differential/world.mjs";
import { BOUNDED, startServer } from "./server.mjs";

const USUAL_COUNT = 2000;
const SEED = process.env.DIFFERENTIAL_SEED ?? "1";
const COUNT = Number(process.env.DIFFERENTIAL_COUNT ?? USUAL_COUNT);
const PATIENT = { timeout: BOUNDED.timeout + COUNT * 100 };

/** The least of each kind of case in 1,000 documents: about half of what is usual. */
const FLOORS = {
  invalid: 250,
  "invalid mutation": 60,
  "valid subscription": 35,
  "compared query": 200,
  "compared mutation": 40,
  "mutation that stored": 8,
  "without errors": 200,
  "with errors": 55,
  "nullable error under a list": 2,
  "non-null error under a list": 8,
  "errors that may be dropped": 6,
};

test("generated requests fare as they do in graphql-js", PATIENT, async (t) => {
  const world = await startWorld(t);
  const trial = await createTrial(world);
  const cases = Array.from({ length: COUNT }, (_, index) => generateCases(SEED, index, world.known))
    .flat()
    .map((item) => ({ ...item, verdict: judge(item.request) }));

  const reads = cases.filter(({ mayWrite }) => !mayWrite).values();
  const reader = async () => {
    for (const item of reads) await trial.read(item);
  };
  await Promise.all([reader(), reader(), reader(), reader()]);
  assert.equal(await world.hasChanged(), false, "the data changed while it was only read");
  // The invalid ones go first, while there is most for them to change.
  const writes = cases.filter(({ mayWrite }) => mayWrite);
  for (const item of writes.filter(({ verdict }) => verdict.faults)) await trial.write(item);
  for (const item of writes.filter(({ verdict }) => !verdict.faults)) await trial.write(item);

  const { counts, disagreements } = trial;
  t.diagnostic(`seed ${SEED}, ${cases.length} requests: ${JSON.stringify(counts)}`);
  if (disagreements.length > 0) assert.fail(describe(disagreements));
  for (const [name, floor] of Object.entries(FLOORS)) {
    const least = Math.max(1, Math.floor((floor * COUNT) / 1000));
    assert.ok(counts[name] >= least, `seed ${SEED}: ${counts[name] ?? 0} of "${name}", not ${least}`);
  }
  const untried = REASONS.filter((reason) => !counts[reason]);
  if (COUNT >= USUAL_COUNT) assert.deepEqual(untried, [], `seed ${SEED} left rules unbroken`);
});

test("introspection rebuilds schema.graphql", BOUNDED, async (t) => {
  const { url } = await startServer(t);
  const query = getIntrospectionQuery({
    specifiedByUrl: true,
    directiveIsRepeatable: true,
    schemaDescription: true,
    inputValueDeprecation: true,
    oneOf: true,
  });
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query }) });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined, JSON.stringify(errors));

  const print = (schema) => printSchema(lexicographicSortSchema(schema));
  assert.equal(print(buildClientSchema(data)), print(schema));
});

/** The shortest examples of each kind of disagreement. */
function describe(disagreements) {
  const kinds = new Map();
  const size = ({ request }) => request.query.length;
  for (const item of disagreements.toSorted((a, b) => size(a) - size(b))) {
    kinds.set(item.kind, [...(kinds.get(item.kind) ?? []), item]);
  }
  const example = ({ index, viewer, request, details }) =>
    `  document ${index}, as ${viewer ?? "no one"}: ${JSON.stringify(request)}\n    ${details}`;
  const sections = [...kinds].map(
    ([kind, items]) => `${items.length} × ${kind}\n${items.slice(0, 3).map(example).join("\n")}`,
  );
  return [`DIFFERENTIAL_SEED=${SEED} DIFFERENTIAL_COUNT=${COUNT}`, ...sections].join("\n\n");
}
