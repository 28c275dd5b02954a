import { readFileSync } from "node:fs";

import { __Directive, __Schema, buildASTSchema, parse, visit } from "graphql";

// Deprecated directives are an experiment of graphql-js's, and not in the specification.
delete __Directive.getFields().isDeprecated;
delete __Directive.getFields().deprecationReason;
__Schema.getFields().directives.args = [];

const definitions = parse(readFileSync(new URL("../../../schema.graphql", import.meta.url), "utf8"));

export const schema = buildASTSchema(definitions);

/** The same with every output nullable, so that no error hides another. */
export const nullableSchema = buildASTSchema(
  visit(definitions, {
    InputValueDefinition: () => false,
    NonNullType: { leave: (node) => node.type },
  }),
);

export const isNode = (type) => type.getInterfaces?.().some(({ name }) => name === "Node");
