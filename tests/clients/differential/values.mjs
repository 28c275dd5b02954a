// Values of the right type for any argument. Most make sense, and some fail when the field runs.

import {
  getNullableType, isEnumType, isInputObjectType, isListType, isNonNullType, isRequiredArgument,
} from "graphql";

const TEXTS = [
  "Hello", "😀", "é 😀", '"quoted" \\', "a/b\tc", "two\n  lines", 'say """ twice', "#rust# @bob",
  "数据库", "\b\f\r", "\u2028\ufeff", "\\u0041", " ", "",
];

/** Every key is a name, so that each can be written as a literal too. */
const JSON_VALUES = [{ metres: 5000, tags: ["é 😀", null], at: { x: -1.5 } }, [1, [true], {}], {}, [], "Hello", 0, false];

/** By the argument's name. No password is right, or long enough to register with. */
const STRINGS = [
  [/^name$/, ["ann", "bob", "cyd", "dee", "ＡＮＮ"]],
  [/^title$/, ["rust", "tea", "RUST"]],
  [/^query$/, ["e", "hello", "😀", "é", "t", "n"]],
  [/^prefix$/, ["", "@b", "#r", "a", "T"]],
  [/url$/i, ["https://example.com/b.png"]],
];

/** `names` are the argument's and then its field's, which say what an id should be of. */
export function valueOf(context, type, names) {
  const { random } = context;
  if (!isNonNullType(type) && random.chance(0.08)) return null;
  const inner = getNullableType(type);
  if (isListType(inner)) {
    const item = () => valueOf(context, inner.ofType, names);
    return random.chance(0.3) ? item() : random.some(0, 3, item);
  }
  if (isInputObjectType(inner)) {
    const fields = chooseInputs(random, Object.values(inner.getFields()), 0.6);
    return Object.fromEntries(fields.map(({ name, type }) => [name, valueOf(context, type, [name])]));
  }
  if (isEnumType(inner)) return random.pick(inner.getValues()).name;
  return scalarOf(context, inner, names);
}

/** All that are required, and each of the others by chance, in any order. */
export const chooseInputs = (random, inputs, odds) =>
  random.shuffle(inputs.filter((input) => isRequiredArgument(input) || random.chance(odds)));

const makesSense = ({ random, isUnderList }) => random.chance(isUnderList ? 0.5 : 0.9);

function scalarOf(context, type, names) {
  const { random } = context;
  switch (type.name) {
    case "Boolean":
      return random.chance(0.5);
    case "Int":
      return random.pick(makesSense(context) ? [1, 2, 3, 100] : [0, -1, 101, 2 ** 31 - 1, -(2 ** 31)]);
    case "Float":
      return random.pick([0, 1, -1.5, 1e21]);
    case "ID":
      return idOf(context, names);
    case "String":
      return stringOf(context, names[0]);
    case "DateTime":
      return "2020-02-02T02:02:02Z";
    case "JSON":
      return random.pick(JSON_VALUES);
    default:
      throw new Error(`Add values for the scalar ${type.name}`);
  }
}

function idOf({ random, known }, names) {
  if (random.chance(0.05)) return random.pick(["nothing", "", 0, -1, 999, 2 ** 40]);
  const kind = Object.keys(known.ids).find((kind) => names.some((name) => name.startsWith(kind)));
  if (kind && random.chance(0.3)) return random.pick([1, 2, 3, "1", "2"]);
  return random.pick(known.ids[kind] ?? Object.values(known.ids).flat());
}

function stringOf(context, name) {
  const { random, known } = context;
  if (/password/i.test(name)) return "wrong";
  if (name === "idempotencyKey") return `key-${random.between(0, 1e9)}`;
  // The error for a bad cursor quotes it, which shows how the server read the string.
  const isCursor = /^(after|before|since|cursor)$/.test(name);
  const plausible = isCursor ? known.cursors : STRINGS.find(([names]) => names.test(name))?.[1];
  return random.pick(plausible && makesSense(context) ? plausible : TEXTS);
}
