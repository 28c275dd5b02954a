// Whether graphql-js would run a request.

import {
  getOperationAST, getVariableValues, GraphQLError, parse, specifiedRules, validate,
} from "graphql";

import { schema } from "./schema.mjs";

/** Every reason that the specification has for a refusal. */
export const REASONS = [
  "Syntax",
  "OperationName",
  "Variables",
  ...specifiedRules.map(({ name }) => name).filter((name) => name !== "MaxIntrospectionDepthRule"),
];

/** Returns the `document` and its `kind`, or the `faults`: a message for each reason. */
export function judge({ query, variables, operationName }) {
  const faults = {};
  const named = (rule) => (context) => {
    const reportError = ({ message }) => (faults[rule.name] ??= message);
    return rule(Object.assign(Object.create(context), { reportError }));
  };
  let document;
  try {
    document = parse(query);
    if (validate(schema, document).length > 0) validate(schema, document, specifiedRules.map(named));
  } catch (error) {
    // The rule for subscriptions throws at a malformed @skip.
    if (!(error instanceof GraphQLError)) throw error;
    faults[document ? "SingleFieldSubscriptionsRule" : "Syntax"] = error.message;
  }
  if (Object.keys(faults).length > 0) return { faults };

  const operation = getOperationAST(document, operationName);
  if (!operation) return { faults: { OperationName: "No one operation is named." } };
  // As a server would have them: JSON has no `undefined`.
  const sent = JSON.parse(JSON.stringify(variables ?? {}));
  const { errors } = getVariableValues(schema, operation.variableDefinitions, sent);
  if (errors) return { faults: { Variables: errors[0].message } };
  return { document, kind: operation.operation, variableValues: sent, operationName };
}
