// A client that was written against the released schema keeps working.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { buildSchema, findBreakingChanges, findDangerousChanges } from "graphql";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const RELEASED = read("../released/schema.graphql");

function breaks(sdl) {
  const schemas = [buildSchema(RELEASED), buildSchema(sdl)];
  const newDefaults = findDangerousChanges(...schemas).filter(
    ({ type }) => type === "ARG_DEFAULT_VALUE_CHANGE",
  );
  return [...findBreakingChanges(...schemas), ...newDefaults].map((it) => it.description);
}

test("schema.graphql breaks nothing that was released", () => {
  assert.deepEqual(breaks(read("../../schema.graphql")), []);
});

test("a renamed field or a loosened type is a break, and a new field is not", () => {
  assert.deepEqual(breaks(RELEASED.replace("srcPost: Post", "source: Post")), [
    "Post.srcPost was removed.",
  ]);
  assert.equal(breaks(RELEASED.replace("repostCount: Int!", "repostCount: Int")).length, 1);
  assert.deepEqual(breaks(`${RELEASED} extend type Post { views: Int }`), []);
});
