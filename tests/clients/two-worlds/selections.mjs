// Builds requests by walking schema.graphql, so that a new field is asked for as soon as it exists.

import assert from "node:assert/strict";

import {
  astFromValue, getNamedType, getNullableType, isAbstractType, isLeafType, isListType, parse, print, visit,
} from "graphql";

import { isNode, schema } from "../differential/schema.mjs";

export { schema };
export const ROOTS = {
  query: schema.getQueryType().getFields(),
  mutation: schema.getMutationType().getFields(),
  subscription: schema.getSubscriptionType().getFields(),
};

export const fieldsOf = (type) => Object.values(type.getFields());
export const takes = (field, name) => field.args.some((argument) => argument.name === name);

/** A field with its arguments, in which the model's items become this world's ids. */
export function call(field, values, world) {
  const plain = JSON.parse(JSON.stringify(values, (_, value) => (world ? world.spell(value) : value)));
  const given = field.args.filter(({ name }) => plain[name] !== undefined);
  const list = given.map(({ name, type }) => `${name}: ${print(astFromValue(plain[name], type))}`);
  return list.length ? `${field.name}(${list.join(", ")})` : field.name;
}

/** paging.mjs supplies these. */
const PAGING = ["first", "after", "last", "before", "filter", "since"];

/** The values to try for each other argument. */
const CHOICES = {
  order: schema.getType("CommentOrder").getValues().map(({ name }) => name),
  role: [undefined, "OWNER"],
  exceptMentions: [undefined, true],
  collapseReposts: [undefined, true],
  status: ["OPEN", "RESOLVED"],
  emoji: [undefined, "😂"],
  kinds: [undefined, ["MENTION", "REPLY"], ["LIKE", "COMMENT", "REPOST"]],
};

/** Each set of arguments to ask a field with, paging apart. */
export function variantsOf(field) {
  const [name, ...others] = field.args.map(({ name }) => name).filter((name) => !PAGING.includes(name));
  if (!name) return [{}];
  assert.ok(CHOICES[name] && !others.length, `no values are known for ${field.name}(${[name, ...others]})`);
  const choices = field.name === "submissions" ? [undefined, "SCHEDULED"] : CHOICES[name];
  return choices.map((value) => ({ [name]: value }));
}

function select(field, detail) {
  const ask = (values, index) =>
    `${index ? `${field.name}_${index}: ` : ""}${call(field, { first: 100, ...values })} ${selection(field.type, index ? "id" : detail)}`;
  return variantsOf(field).map(ask).join(" ");
}

const isText = (field) => !isListType(getNullableType(field.type)) && /^(Post|Comment)$/.test(getNamedType(field.type).name);
const isLeaf = (field) => isLeafType(getNamedType(field.type));

/** What to select on a user, post, comment, topic or list. Any other object is selected whole. */
const DETAILS = {
  full: (field) => select(field, isText(field) ? "leaves" : "id"),
  brief: (field) => (isLeaf(field) || isText(field) ? select(field, "leaves") : ""),
  leaves: (field) => (isLeaf(field) ? select(field) : ""),
  id: ({ name }) => (name === "id" ? name : ""),
};

const fragments = new Map();

export function selection(wrapped, detail) {
  const type = getNamedType(wrapped);
  if (isLeafType(type)) return "";
  const types = isAbstractType(type) ? schema.getPossibleTypes(type) : [type];
  // Aliases would be needed if two of these gave one name different types.
  return `{ ${types.map((each) => `...${fragment(each, detail)}`).join(" ")} }`;
}

function fragment(type, detail) {
  const name = `${type.name}_${detail}`;
  if (!fragments.has(name)) {
    const whole = (field) => {
      // A connection's `nodes` has the details already.
      if (field.name === "edges") return select(field, "id");
      // What is reached through a link may be a tombstone, which an id does not show.
      const isLink = isText(field) && !/(Edge|Payload)$/.test(type.name);
      return select(field, isLink && detail === "id" ? "leaves" : detail);
    };
    const fields = fieldsOf(type).map(isNode(type) ? DETAILS[detail] : whole);
    const text = `fragment ${name} on ${type.name} { __typename ${fields.join(" ")} }`;
    fragments.set(name, { text, uses: spreadsIn(text) });
  }
  return name;
}

function spreadsIn(text) {
  const names = [];
  visit(parse(text, { noLocation: true }), { FragmentSpread: (node) => void names.push(node.name.value) });
  return names;
}

/** The operation, with the fragments that it needs. */
export function document(operation) {
  const names = new Set(spreadsIn(operation));
  for (const name of names) fragments.get(name).uses.forEach((used) => names.add(used));
  return [operation, ...[...names].map((name) => fragments.get(name).text)].join("\n");
}
