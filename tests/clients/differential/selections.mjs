// Valid selections on any type, found by walking the schema.

import {
  doTypesOverlap, getNamedType, getNullableType, GraphQLSkipDirective, isCompositeType, isListType,
  SchemaMetaFieldDef, TypeMetaFieldDef, TypeNameMetaFieldDef,
} from "graphql";

import { spell } from "./literals.mjs";
import { schema } from "./schema.mjs";
import { chooseInputs, valueOf } from "./values.mjs";

export const COMPOSITES = Object.values(schema.getTypeMap()).filter(isCompositeType);

const OVERLAPS = new Map(
  COMPOSITES.map((type) => [type, COMPOSITES.filter((it) => doTypesOverlap(schema, type, it))]),
);

const ALIASES = "a b _ A_1 id nodes on query fragment true null data".split(" ");

export const fieldsOf = (type) => Object.values(type.getFields?.() ?? {});
export const isBranch = (field) => isCompositeType(getNamedType(field.type));
const isList = (field) => isListType(getNullableType(field.type));

/** `depth` is how many levels may still follow. */
export function selectionSet(context, type, depth) {
  const { random } = context;
  const selections = random.some(1, 3, () => selection(context, type, depth));
  return `{ ${selections.join(" ")} }`;
}

function selection(context, type, depth) {
  const { random } = context;
  context.room.left -= 1;
  if (context.room.left > 0 && random.chance(OVERLAPS.get(type).length > 2 ? 0.6 : 0.17)) {
    return fragment(context, type, depth);
  }
  const definition = chooseField(context, type, depth);
  const head = fieldHead(context, definition);
  const copies = random.some(1, random.chance(0.2) ? 2 : 1, () =>
    [head, directives(context), below(context, definition, depth)].join(" "),
  );
  return copies.join(" ");
}

export function below(context, field, depth) {
  if (!isBranch(field)) return "";
  const type = getNamedType(field.type);
  // Both sides refuse introspection whose lists nest three deep.
  const isMetaList = type.name.startsWith("__") && isList(field);
  const inner = { ...context, isUnderList: context.isUnderList || isList(field) };
  return selectionSet(inner, type, isMetaList ? Math.min(depth - 2, 1) : depth - 1);
}

function chooseField({ random, room, isUnderList }, type, depth) {
  if (type === schema.getQueryType() && random.chance(0.06)) {
    return random.pick([SchemaMetaFieldDef, TypeMetaFieldDef]);
  }
  if (random.chance(0.08)) return TypeNameMetaFieldDef;
  const fields = fieldsOf(type);
  const mayBranch = depth > 0 && room.left > 0;
  const wantsBranch = mayBranch && random.chance(0.6);
  const wanted = fields.filter((field) => isBranch(field) === wantsBranch);
  // Errors under lists are the hardest to get right, and it is arguments that cause them.
  const favoured = wanted.filter((field) => (isUnderList ? field.args.length > 0 : isList(field)));
  const choices = [random.chance(0.5) ? favoured : [], wanted, mayBranch ? fields : []];
  return random.pick(choices.find(({ length }) => length > 0) ?? [TypeNameMetaFieldDef]);
}

/** Alias, name and arguments. One key means one thing in a whole document, so all can be merged. */
export function fieldHead(context, field) {
  const { random, heads } = context;
  const earlier = [...heads.values()].filter((it) => it.field === field);
  if (earlier.length > 0 && random.chance(0.6)) return random.pick(earlier).text;

  const given = chooseInputs(random, field.args, 1 / (field.args.length + 0.5)).map((argument) => {
    const names = [argument.name, field.name];
    const value =
      field === TypeMetaFieldDef
        ? random.pick([...Object.keys(schema.getTypeMap()), "Nothing"])
        : valueOf(context, argument.type, names);
    return `${argument.name}: ${spell(context, value, argument, names)}`;
  });
  let key = random.chance(0.2) ? random.pick(ALIASES) : field.name;
  if (heads.has(key)) key = `a${heads.size}`;
  const alias = key === field.name && random.chance(0.97) ? "" : `${key}: `;
  const text = alias + field.name + (given.length > 0 ? `(${given.join(" ")})` : "");
  heads.set(key, { field, text });
  return text;
}

function fragment(context, parent, depth) {
  const { random, fragments } = context;
  const type = random.pick(OVERLAPS.get(parent));
  if (random.chance(0.2)) return `... ${directives(context)} ${selectionSet(context, parent, depth)}`;
  if (random.chance(0.5)) {
    return `... on ${type} ${directives(context)} ${selectionSet(context, type, depth)}`;
  }
  // Only finished fragments are listed, so there is no cycle.
  let named = random.pick(fragments.filter((it) => it.type === type && it.depth <= depth));
  if (!named || random.chance(0.3)) {
    const body = selectionSet(context, type, depth);
    const name = `F${fragments.length}`;
    named = { name, type, depth, text: `fragment ${name} on ${type} ${body}` };
    fragments.push(named);
  }
  const spread = () => `...${named.name} ${directives(context)}`;
  return random.some(1, random.chance(0.2) ? 2 : 1, spread).join(" ");
}

function directives(context) {
  const { random } = context;
  const [condition] = GraphQLSkipDirective.args;
  const chosen = random.shuffle(["skip", "include"]).filter(() => random.chance(0.08));
  const write = (name) => {
    const value = random.chance(0.7) === (name === "include");
    return `@${name}(if: ${spell(context, value, condition, ["if"])})`;
  };
  return chosen.map(write).join(" ");
}
