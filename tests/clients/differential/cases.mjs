// The mix of requests: valid as generated, or with one thing changed.

import { generateRequest } from "./documents.mjs";
import { edited } from "./edits.mjs";
import { seeded } from "./random.mjs";
import { damage, respace } from "./tokens.mjs";
import { ADMIN } from "./world.mjs";

const KINDS = [...Array(7).fill("query"), "mutation", "mutation", "subscription"];

const WRONG_VALUES = [
  undefined, null, 1, 1.5, 2 ** 31, -(2 ** 31) - 1, "1", "true", "OPEN", "open", "", true, [], [null],
  [1], [[1]], {}, { nothing: 1 }, [{}],
];

/** One case, or two that share a document, since the server keeps what it has planned. */
export function generateCases(seed, index, known) {
  const random = seeded(seed, index);
  const change = random.between(1, 100);
  const draw = () => generateRequest(random, known, random.pick(KINDS));
  const { kind, request, otherVariables } = change <= 35 ? edited(random, draw) : draw();
  // Only the admin writes, so no one who is needed later gets suspended.
  const viewer = random.pick([ADMIN, ADMIN, ADMIN, kind === "mutation" ? ADMIN : "bob", null]);

  if (change > 92) request.query = damage(random, request.query);
  else if (random.chance(0.2)) request.query = respace(random, request.query);
  if (change > 35 && change <= 43) request.variables = spoil(random, request.variables ?? {}, true);
  if (change === 44) request.operationName = random.pick([null, "Op1", "op0", "F0"]);

  const requests = [request];
  if (otherVariables !== undefined && random.chance(0.25)) {
    const variables = random.chance(0.4) ? spoil(random, otherVariables ?? {}, true) : otherVariables;
    requests.push({ ...request, variables });
  }
  return requests.map((request) => ({ index, viewer, request, mayWrite: kind === "mutation" }));
}

/** Replaces, drops or adds one value, at any depth. */
function spoil(random, value, isRoot = false) {
  const hasParts = value !== null && typeof value === "object";
  if (!isRoot && (!hasParts || random.chance(0.25))) return random.pick([[value], ...WRONG_VALUES]);
  const key = random.pick(Object.keys(value));
  if (Array.isArray(value)) return value.toSpliced(key ?? 0, 1, spoil(random, value[key]));
  if (key === undefined || random.chance(0.15)) return { ...value, nothing: 1 };
  return { ...value, [key]: spoil(random, value[key]) };
}
