// The many ways to write one value into a document.

import { getNullableType, isEnumType, isListType, isNonNullType } from "graphql";

import { valueOf } from "./values.mjs";

/** The plainest way: no variable, and no escape that JSON does not need. */
export function plain(value, type) {
  return compose(value, type, JSON.stringify, plain);
}

/** Any way. `input` is an argument, an input field, or just the `type` of a list's items. */
export function spell(context, value, input, names) {
  if (context.random.chance(0.3)) return variable(context, value, input, names);
  const part = (value, _, inner) => spell(context, value, inner, inner.name ? [inner.name] : names);
  return compose(value, input.type, (text) => quote(context.random, text), part);
}

function constant(random, value, type) {
  const part = (value, type) => constant(random, value, type);
  return compose(value, type, (text) => quote(random, text), part);
}

function compose(value, type, string, part) {
  const inner = getNullableType(type);
  if (value === null) return "null";
  if (isListType(inner) && !Array.isArray(value)) return compose(value, inner.ofType, string, part);
  // Where the type has no parts it is JSON, whose parts are JSON too.
  if (Array.isArray(value)) {
    const type = inner.ofType ?? inner;
    return `[${value.map((item) => part(item, type, { type })).join(" ")}]`;
  }
  if (typeof value === "object") {
    const field = (name) => inner.getFields?.()[name] ?? { type: inner };
    const entry = ([name, value]) => `${name}: ${part(value, field(name).type, field(name))}`;
    return `{${Object.entries(value).map(entry).join(" ")}}`;
  }
  return typeof value === "string" && !isEnumType(inner) ? string(value) : String(value);
}

/** Declares a variable that may stand at `input`. It may be left out or null where that is valid. */
function variable(context, value, input, names) {
  const { random, variables } = context;
  const twins = variables.filter((it) => it.input === input);
  if (twins.length > 0 && random.chance(0.3)) return `$${random.pick(twins).name}`;

  const nullable = getNullableType(input.type);
  const hasDefault = random.chance(0.35);
  const fallback = hasDefault ? valueOf(context, input.type, names) : undefined;
  const mayBeNullable = !isNonNullType(input.type) || hasDefault || input.defaultValue !== undefined;
  const isRequired = !mayBeNullable || (value !== null && fallback !== null && random.chance(0.25));

  const name = `v${variables.length}`;
  const suffix = hasDefault ? ` = ${constant(random, fallback, nullable)}` : "";
  const draw = (value) => {
    if ((hasDefault || !isRequired) && random.chance(0.35)) return undefined;
    return !isRequired && random.chance(0.08) ? null : value;
  };
  variables.push({
    name,
    input,
    definition: `$${name}: ${nullable}${isRequired ? "!" : ""}${suffix}`,
    value: draw(value),
    otherValue: draw(valueOf(context, input.type, names) ?? value),
  });
  return `$${name}`;
}

function quote(random, text) {
  if (random.chance(0.6)) return JSON.stringify(text);
  if (random.chance(0.4) && !/[\b\f]|["\\]$/.test(text)) {
    const escaped = text.replaceAll('"""', '\\"""');
    const margin = random.pick(["\n  ", "\r\n\t", "\r ", "\n\n    "]);
    return `"""${random.chance(0.5) ? escaped : margin + escaped.replaceAll("\n", margin) + margin}"""`;
  }
  const unit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const escapes = [
    (letter) => (letter === "/" ? "\\/" : JSON.stringify(letter).slice(1, -1)),
    (letter) => letter.split("").map(unit).join(""),
    (letter) => `\\u{${letter.codePointAt(0).toString(16).toUpperCase()}}`,
  ].slice(0, random.between(2, 3));
  return `"${[...text].map((letter) => random.pick(escapes)(letter)).join("")}"`;
}
