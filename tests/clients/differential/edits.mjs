// Small edits to a valid document, aimed at each validation rule. graphql-js says whether the
// result is invalid: the near misses that stay valid are worth as much.

import { getNamedType, isAbstractType, parse, TypeInfo, visit, visitWithTypeInfo } from "graphql";

import { schema } from "./schema.mjs";
import { COMPOSITES, fieldsOf, isBranch } from "./selections.mjs";

const LITERALS = [
  "null", "1", "-0", "1.0", "1e2", "2147483648", "-2147483649", "99999999999999999999", "true", '"1"',
  '"OPEN"', '"true"', "OPEN", "open", "HOME", "[]", "[1]", "[[1]]", "[null]", "{}", "{nothing: 1}",
  "[{}]", "$nothing", "$v0", "[$v0]",
];
const TYPES = [
  "Int", "Int!", "Float", "String", "String!", "ID", "ID!", "Boolean", "[ID]", "[ID!]", "[ID!]!",
  "[[ID!]!]", "[Int]", "[Nothing]", "Nothing", "User", "[Node!]", "PostFilter", "ReportStatus",
];
const DIRECTIVES = [
  "@nothing", "@skip", "@skip(if: false)", "@include(if: true) @include(if: true)", "@skip(if: null)",
  "@skip(if: false, if: false)", "@skip(if: false, unless: true)", '@include(if: "true")',
  "@include(if: $nothing)", "@deprecated", '@specifiedBy(url: "a")',
];
const DEFINITIONS = [
  "{ __typename }", "query Op0 { __typename }", "query Other { __typename }", "query Other { nothing }",
  "fragment Unused on User { id }", "type Extra { a: Int }", "extend type User { a: Int }",
  "scalar Extra", "directive @extra on FIELD", "schema { query: Query }",
];

const leaf = ({ random }, type) =>
  random.pick(fieldsOf(type).filter((field) => !isBranch(field)))?.name ?? "__typename";
const anyType = ({ random }) =>
  random.pick(random.chance(0.7) ? COMPOSITES : ["Nothing", "Int", "PostFilter", "ReportStatus"]);
const twice = ({ text }) => `${text} ${text}`;
const keyOf = (field) => (field.alias ?? field.name).value;
const add = (more) => (site) => `{ ${site.text.slice(1, -1)} ${more(site)} }`;

/** Which nodes an edit applies to, and the text that takes a node's place. */
const EDITS = [
  ["Document", ({ text, random }) => `${text} ${random.pick(DEFINITIONS)}`],
  ["Document", ({ text, random }) => `${random.pick(DEFINITIONS)} ${text}`],
  ["OperationDefinition", twice],
  ["FragmentDefinition", twice],
  ["FragmentDefinition", () => ""],
  ["FragmentDefinition", ({ text, node }) => `${text.slice(0, -1)} ...${node.name.value} }`],
  ["FragmentSpread", () => "__typename"],
  ["FragmentDefinition.typeCondition InlineFragment.typeCondition", (site) => `${anyType(site)}`],
  ["Field.name Argument.name", ({ text, random }) => random.pick([`${text}x`, text.toUpperCase()])],
  ["ObjectField.name", ({ text }) => (/[A-Z]/.test(text) ? text.toLowerCase() : `${text}x`)],
  ["Field.selectionSet", ({ random }) => random.pick(["", "{ }"])],
  ["Field", ({ text, node }) => (node.selectionSet ? keyOf(node) : `${text} { __typename }`)],
  ["Field", (site) => `${site.text} ${keyOf(site.node)}: ${leaf(site, site.parent)}`],
  ["Field", againWithoutArguments],
  ["Field", (site) => site.node.selectionSet &&
    [1, 2].map(() => `${site.text.slice(0, -1)} same: ${leaf(site, site.type)} }`).join(" ")],
  ["SelectionSet", add(({ random }) =>
    random.pick(["...Nothing", "...F0", "__schema { __typename }", '__type(name: "User") { name }']))],
  ["SelectionSet", add((site) => `... on ${anyType(site)} { __typename }`)],
  ["SelectionSet", add((site) => leaf(site, site.random.pick(COMPOSITES)))],
  ["SelectionSet", sameKeyOnSeveralTypes],
  ["OperationDefinition.selectionSet", (site) => site.parent === schema.getSubscriptionType() &&
    site.random.pick(["{ __typename }", add(() => "other: notificationsChanged { id }")(site)])],
  ["Argument", twice],
  ["Argument ObjectField", () => ""],
  ["Argument ObjectField", ({ node }) => node.name.value],
  ["Argument ObjectField", ({ text }) => `${text} nothing: 1`],
  ["ObjectField", twice],
  ["ObjectField", ({ text, node }) => node.value.kind === "Variable" && `${text} x${text}`],
  ["Argument.value", ({ random }) => random.pick(LITERALS)],
  ["ObjectField.value ListValue.values", ({ random }) => random.pick(LITERALS)],
  ["VariableDefinition.defaultValue", ({ random }) => random.pick(LITERALS)],
  ["Argument.value ObjectField.value ListValue.values", ({ text }) => `[${text}]`],
  ["EnumValue", ({ text }) => `"${text}"`],
  ["VariableDefinition", twice],
  ["VariableDefinition", () => ""],
  ["VariableDefinition", ({ text, random }) => `${text} $unused: ${random.pick(TYPES)}`],
  ["VariableDefinition", ({ text }) => text.replace(/ = .*/s, "")],
  ["VariableDefinition", ({ text }) => text.replace(/ = .*/s, " = null")],
  ["VariableDefinition.type", ({ random }) => random.pick(TYPES)],
  ["VariableDefinition.type", (site) => `${anyType(site)}`],
  ["VariableDefinition.type", ({ text }) => text.includes("!") && text.replace("!", "")],
  ["VariableDefinition.type", ({ text, random }) => random.pick([`[${text}]`, `${text}!`])],
  ["Directive", twice],
  ["FragmentSpread VariableDefinition", ({ text, random }) => `${text} ${random.pick(DIRECTIVES)}`],
  ["Field.selectionSet InlineFragment.selectionSet", directiveBefore],
  ["OperationDefinition.selectionSet FragmentDefinition.selectionSet", directiveBefore],
];

function againWithoutArguments({ text, node }) {
  const again = `${keyOf(node)}: ${node.name.value} ${node.selectionSet ? "{ __typename }" : ""}`;
  return node.arguments.length > 0 && `${text} ... { ${again} }`;
}

function directiveBefore({ text, random, isSubscriptionRoot }) {
  return !isSubscriptionRoot && `${random.pick(DIRECTIVES)} ${text}`;
}

/** Valid when the types exclude each other and the fields have the same shape. */
function sameKeyOnSeveralTypes(site) {
  if (!isAbstractType(site.parent)) return false;
  const types = site.random.shuffle([site.parent, ...schema.getPossibleTypes(site.parent)]);
  const branches = types.slice(0, 2).map((type) => `... on ${type} { same: ${leaf(site, type)} }`);
  return add(() => branches.join(" "))(site);
}

/** Chooses the edit first and draws until it applies, so that rare constructs get their share. */
export function edited(random, draw) {
  const [where, rewrite] = random.pick(EDITS);
  for (let tries = 0; tries < 1000; tries += 1) {
    const drawn = draw();
    const { query } = drawn.request;
    const applies = ({ names }) => where.split(" ").some((name) => names.includes(name));
    for (const site of random.shuffle(sitesOf(query).filter(applies))) {
      const { start, end } = site.node.loc;
      const text = rewrite({ ...site, random, text: query.slice(start, end) });
      if (typeof text !== "string") continue;
      drawn.request.query = query.slice(0, start) + text + query.slice(end);
      return drawn;
    }
  }
  throw new Error(`No generated document suits an edit of ${where}`);
}

/** Each node, named by its kind and by its place in its owner, such as `Argument.value`. */
function sitesOf(query) {
  const sites = [];
  const types = new TypeInfo(schema);
  const enter = (node, key, holder, path, ancestors) => {
    const [owner, place] = Array.isArray(holder) ? [ancestors.at(-1), path.at(-2)] : [holder, key];
    const isSubscriptionRoot =
      owner?.kind === "Field"
        ? fieldsOf(schema.getSubscriptionType()).includes(types.getFieldDef())
        : owner?.kind === "InlineFragment" && types.getParentType() === schema.getSubscriptionType();
    sites.push({
      node,
      names: [node.kind, `${owner?.kind}.${place}`],
      parent: types.getParentType(),
      type: getNamedType(types.getType()),
      isSubscriptionRoot,
    });
  };
  visit(parse(query), visitWithTypeInfo(types, { enter }));
  return sites;
}
