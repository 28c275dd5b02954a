import type { CodegenConfig } from "@graphql-codegen/cli";
import { isObjectType, type GraphQLObjectType, type GraphQLSchema } from "graphql";

const FIXED = /^([tuk]?id|endsAt|maxChoices)$/;

const isNode = (type: GraphQLObjectType): boolean =>
  type.getInterfaces().some(({ name }) => name === "Node");

/** For each node and each part of a poll, the fields that the cache keeps in order. Lists are kept apart. */
function changingFields(schema: GraphQLSchema): string {
  const types = Object.values(schema.getTypeMap()).filter(isObjectType);
  const entries = types
    .filter((type) => isNode(type) || /^Poll(Option)?$/.test(type.name))
    .map((type) => {
      const fields = Object.values(type.getFields());
      const kept = fields.filter(({ name, args }) => !FIXED.test(name) && !args.length);
      return [type.name, kept.map(({ name }) => name).join(" ")];
    });
  return `export const CHANGING_FIELDS = ${JSON.stringify(Object.fromEntries(entries))};`;
}

/** No minifier looks inside a template, so this takes the layout out of each document. */
const compact = (_path: string, code: string): string =>
  code.replace(/(?<=gql`)[^`]+/g, (text) =>
    text
      .replace(/\s+/g, " ")
      .replace(/ ?([^\w ]) ?/g, "$1")
      .trim(),
  );

const output = (documents: string, ...plugins: string[]): CodegenConfig["generates"][string] => ({
  documents,
  plugins: ["typescript-operations", "typed-document-node", ...plugins],
  hooks: { beforeOneFileWrite: compact },
  config: {
    useTypeImports: true,
    // As text they weigh less than as syntax trees.
    documentMode: "graphQLTag",
    gqlImport: "@apollo/client#gql",
    documentNodeImport: "@apollo/client#TypedDocumentNode",
    scalars: { DateTime: "string", ID: "string", JSON: "unknown" },
  },
});

const config: CodegenConfig = {
  schema: "../schema.graphql",
  pluginLoader: (name) =>
    name.endsWith("changing-fields") ? { plugin: changingFields } : import(name),
  generates: {
    "src/generated/graphql.ts": output("src/operations/*.graphql", "changing-fields"),
    // Apart, since a bundler keeps every document of a file that it uses.
    "src/generated/responses.ts": output("src/responses/*.graphql"),
    "src/generated/personal.ts": output("src/personal/*.graphql"),
    "src/generated/video.ts": output("src/video/*.graphql"),
  },
};

export default config;
