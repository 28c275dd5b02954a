// The reference executor. Collecting and merging fields, coercion, defaults, nulls and paths are
// graphql-js's; only what each field holds comes from the server.

import {
  execute, executeSync, getNullableType, introspectionTypes, isListType, isNonNullType,
  responsePathAsArray, SchemaMetaFieldDef, TypeMetaFieldDef, visit,
} from "graphql";

import { rootOf, Unanswered } from "./oracle.mjs";
import { nullableSchema, schema } from "./schema.mjs";
import { fieldsOf } from "./selections.mjs";

// The order of types and the wording of built-in descriptions are each server's own, so
// introspection is learnt like any other field. Another test checks what it says.
const META = [SchemaMetaFieldDef, TypeMetaFieldDef];
for (const field of [...META, ...introspectionTypes.flatMap(fieldsOf)]) field.resolve = undefined;

/**
 * Returns graphql-js's `data` and `errors`; every error that an executor could meet, as `possible`;
 * and the paths that may be null, as `nullable`.
 */
export async function runReference(learn, { document, kind, variableValues, operationName }) {
  document = withNullConditionsFalse(document, variableValues);
  const request = { document, variableValues, operationName, rootValue: rootOf(kind) };
  const values = new Map();
  const nullable = new Set();
  const keyOf = (info) => responsePathAsArray(info.path).join(".");

  const whole = await execute({
    ...request,
    schema: nullableSchema,
    async fieldResolver(place, args, _, info) {
      const parent = schema.getType(info.parentType.name);
      const field = [...fieldsOf(parent), ...META].find(({ name }) => name === info.fieldName);
      const value = await learn(place, parent, field, args);
      values.set(keyOf(info), value);
      noteNullable(nullable, keyOf(info), field.type, value);
      return value;
    },
  });
  const possible = whole.errors ?? [];
  const unanswered = possible.find(({ originalError }) => originalError instanceof Unanswered);
  if (unanswered) throw unanswered.originalError;

  const fieldResolver = (_place, _args, _, info) => values.get(keyOf(info));
  const { data, errors = [] } = executeSync({ ...request, schema, fieldResolver });
  return { data, errors, possible, nullable };
}

function noteNullable(nullable, path, type, value) {
  if (!isNonNullType(type)) nullable.add(path);
  const list = getNullableType(type);
  if (!isListType(list) || !Array.isArray(value)) return;
  value.forEach((item, index) => noteNullable(nullable, `${path}.${index}`, list.ofType, item));
}

/**
 * The specification's CollectFields asks only whether a condition is true, and Tidings follows it.
 * graphql-js fails the enclosing object instead, when a variable with a default is given null.
 */
function withNullConditionsFalse(document, variableValues) {
  const isNull = ({ name, value }) =>
    name.value === "if" && value.kind === "Variable" && variableValues?.[value.name.value] === null;
  const never = { kind: "BooleanValue", value: false };
  return visit(document, { Argument: (node) => (isNull(node) ? { ...node, value: never } : undefined) });
}
