// Whole valid requests: operations, their fragments and their variables.

import { schema } from "./schema.mjs";
import { below, fieldHead, fieldsOf, selectionSet } from "./selections.mjs";

/** Returns the request, and other variables with which its document may be sent again. */
export function generateRequest(random, known, kind) {
  const context = { random, known, variables: [], fragments: [], heads: new Map() };
  const others = random.chance(0.15) ? random.some(1, 2, () => random.pick([kind, "query"])) : [];
  const isNamed = others.length > 0 || random.chance(0.5);
  const operations = [kind, ...others].map((kind, index) =>
    operation(context, kind, isNamed ? `Op${index}` : ""),
  );
  const definitions = [...operations, ...context.fragments.map(({ text }) => text)];

  const values = (which) => {
    const given = context.variables.filter((it) => it[which] !== undefined);
    if (given.length === 0) return random.pick([undefined, null, {}]);
    return Object.fromEntries(given.map((it) => [it.name, it[which]]));
  };
  const mustName = others.length > 0 || (isNamed && random.chance(0.5));
  return {
    kind,
    request: {
      query: random.shuffle(definitions).join("\n"),
      variables: values("value"),
      operationName: mustName ? "Op0" : random.pick([undefined, null]),
    },
    otherVariables: context.variables.length > 0 ? values("otherValue") : undefined,
  };
}

function operation(context, kind, name) {
  const { random } = context;
  context.room = { left: random.pick([4, 8, 16, 24]) };
  const body =
    kind === "subscription"
      ? subscriptionRoot(context)
      : selectionSet(context, schema.getRootType(kind), random.between(2, kind === "query" ? 7 : 4));
  const used = namesIn(context, body);
  const declared = context.variables.filter(({ name }) => used.has(`$${name}`));
  const list = random.shuffle(declared).map(({ definition }) => definition).join(" ");
  if (kind === "query" && !name && !list && random.chance(0.5)) return body;
  return `${kind} ${name}${list && `(${list})`} ${body}`;
}

/** One field, without @skip or @include: editions of the specification differ on those here. */
function subscriptionRoot(context) {
  const { random } = context;
  const type = schema.getSubscriptionType();
  const field = random.pick(fieldsOf(type));
  const head = fieldHead(context, field);
  const copies = random.some(1, 2, () => `${head} ${below(context, field, 3)}`).join(" ");
  return random.chance(0.2) ? `{ ... on ${type} { ${copies} } }` : `{ ${copies} }`;
}

/** The variables and fragments that `text` uses, through its fragments too. */
function namesIn(context, text, found = new Set()) {
  for (const [name] of text.matchAll(/\$v\d+|\.\.\.F\d+/g)) {
    if (found.has(name)) continue;
    found.add(name);
    const fragment = context.fragments.find((it) => `...${it.name}` === name);
    if (fragment) namesIn(context, fragment.text, found);
  }
  return found;
}
