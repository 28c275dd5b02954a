// Learns the value of one field of one object from the server, by the simplest query that reaches
// it: a single chain of fields, with no alias, variable, directive or default.

import { getNamedType, isAbstractType, isLeafType } from "graphql";

import { plain } from "./literals.mjs";
import { isNode, schema } from "./schema.mjs";

/**
 * A place is the way to an object: the `steps` to write in a query, and the `path` to follow in its
 * answer. `byId` is a second way, from the nearest object above that has a global id.
 */
export const rootOf = (kind) => ({ kind, steps: [], path: [] });

/** What it learns is kept, so it is good only while nothing is stored. */
export function createOracle(world, viewer) {
  const answers = new Map();
  const ask = (query) => {
    if (!answers.has(query)) answers.set(query, world.ask(viewer, { query }));
    return answers.get(query);
  };

  async function probe(place, selection) {
    const chain = [...place.steps, ...selection].reduceRight((inner, step) => `${step} { ${inner} }`);
    const query = `${place.kind} { ${chain} }`;
    const answer = await ask(query);
    if (!("data" in answer)) throw new Unanswered(query, answer);
    return answer;
  }

  /** Returns a leaf's value, or places for objects, or an Error. */
  return async function learn(place, parentType, field, values) {
    const type = getNamedType(field.type);
    const given = field.args.filter(({ name }) => name in values);
    const list = given.map(({ name, type }) => `${name}: ${plain(values[name], type)}`).join(", ");
    const step = field.name + (list && `(${list})`);
    const selection = isLeafType(type) ? [step] : [step, identity(type)];

    let from = place;
    let answer = await probe(from, selection);
    // Under a list an error may be another item's, and may have nulled this one. Ask for it alone.
    if (answer.errors && place.byId && place.path.some(Number.isInteger)) {
      from = place.byId;
      answer = await probe(from, selection);
    }
    const value = [...from.path, field.name].reduce((value, key) => value?.[key], answer.data);
    if (value == null && answer.errors) {
      const [{ message, extensions }] = answer.errors;
      return Object.assign(new Error(message), { extensions, isFromField: true });
    }
    if (value === undefined) throw new Unanswered(`${parentType}.${step} at ${from.path}`, answer);
    return isLeafType(type) ? value : placesIn(value, place, step, type, [field.name]);
  };
}

/** The server would not answer a plain query, so there is no reference to compare with. */
export class Unanswered extends Error {
  constructor(query, answer) {
    super(`${query} got ${JSON.stringify(answer)}`);
  }
}

function identity(type) {
  if (isAbstractType(type)) {
    return schema.getPossibleTypes(type).some(isNode) ? "__typename ... on Node { id }" : "__typename";
  }
  return isNode(type) ? "id" : "__typename";
}

function placesIn(value, parent, step, type, keys) {
  if (value === null) return null;
  if (Array.isArray(value)) {
    return value.map((item, index) => placesIn(item, parent, step, type, [...keys, index]));
  }
  const __typename = isAbstractType(type) ? value.__typename : type.name;
  const narrowing = `... on ${__typename}`;
  const extend = ({ kind, steps, path }) => ({
    kind,
    steps: [...steps, step, ...(isAbstractType(type) ? [narrowing] : [])],
    path: [...path, ...keys],
  });
  const byId = value.id
    ? { kind: "query", steps: [`node(id: "${value.id}")`, narrowing], path: ["node"] }
    : parent.byId && extend(parent.byId);
  return { ...extend(parent), byId, __typename };
}
