// Every list in small pages, where a hidden post could shorten a page or promise another, and every
// count of what is new.

import { getNamedType } from "graphql";

import { AUTHORS, OBSERVERS, VIEWER } from "./model.mjs";
import { call, document, fieldsOf, ROOTS, schema, selection, takes, variantsOf } from "./selections.mjs";
import { RANKINGS } from "./survey.mjs";
import { COMMON_WORD, OLD_TOPICS } from "./words.mjs";

const FILTERS = [undefined, { includeReposts: false }, { includeOwn: false }, { hasMedia: true }, { hasMedia: false }, { collapseReposts: true }];

/** The fields that take `argument`, each with the query field that leads to it. */
function places({ anchors, list, thread, garden, cellar }, random, argument) {
  const { query } = ROOTS;
  const parents = [
    ...[VIEWER, AUTHORS[0], random.pick(AUTHORS.slice(1))].map((name) => [query.user, { name }]),
    ...OLD_TOPICS.map((title) => [query.topic, { title }]),
    ...Object.values(anchors).map((id) => [query.post, { id }]),
    ...[list, thread, garden, cellar].map((id) => [query.node, { id }]),
  ];
  const under = (type, parent) =>
    fieldsOf(type)
      .filter((field) => takes(field, argument))
      .flatMap((field) => (parent ? variantsOf(field) : [{}]).map((variant) => ({
        parent, field, variant, values: { ...variant, query: COMMON_WORD, filter: random.pick(FILTERS) },
      })));
  return [...under(schema.getQueryType()), ...parents.flatMap((parent) => under(typeOf(parent), parent))];
}

const typeOf = ([field, { id }]) => (id ? schema.getType(id.type) : getNamedType(field.type));

/** Asks for many places in one request, each with its own `range`. */
async function askAll(world, observer, lists) {
  const fields = lists.map(({ parent, field, values, range }, index) => {
    const list = `${call(field, { ...values, ...range }, world)} ${selection(field.type, "id")}`;
    if (!parent) return `at${index}: ${list}`;
    const [root, { id, ...others }] = parent;
    return `at${index}: ${call(root, { ...others, id: id && world.globalIdOf(id) })} { ... on ${typeOf(parent)} { list: ${list} } }`;
  });
  const { data, errors } = await world.ask(observer, document(`{ ${fields.join(" ")} }`));
  const unexpected = errors?.find(({ extensions }) => !/FORBIDDEN|UNAUTHENTICATED/.test(extensions?.code));
  if (unexpected) throw new Error(JSON.stringify(unexpected));
  return lists.map(({ parent }, index) => (parent ? data[`at${index}`]?.list ?? null : data[`at${index}`]));
}

const nameOf = ({ parent, field, variant }) =>
  [...Object.values(parent?.[1] ?? {}).map((value) => value.label ?? value), field.name, ...Object.values(variant)].join(" ");

/** Follows each list until `next` gives no range. */
async function walk(world, observer, lists, start, next) {
  const pages = Object.fromEntries(lists.map((list) => [nameOf(list), []]));
  for (let open = lists.map((list) => ({ ...list, range: start })); open.length; ) {
    const answers = await askAll(world, observer, open);
    open.forEach((list, index) => pages[nameOf(list)].push(answers[index]));
    open = open.map((list, index) => ({ ...list, range: answers[index] && next(answers[index]) })).filter(({ range }) => range);
  }
  return pages;
}

/** Each of `marks` has a `syncCursor` from each world. */
export async function page(pair, random, when, marks, history, { withRankings }) {
  for (const observer of OBSERVERS) {
    const size = random.between(2, 5);
    const [older, newer, counts] = ["after", "before", "since"].map((argument) =>
      places(history, random, argument).filter(({ field }) => withRankings || !RANKINGS.includes(field.name)));
    await pair.compare(`${when}, paging down by ${size}`, observer, (world) =>
      walk(world, observer, older, { first: size }, ({ pageInfo }) =>
        pageInfo.hasNextPage && { first: size, after: pageInfo.endCursor }));

    const ofPosts = newer.filter(({ field }) => getNamedType(field.type).name === "PostConnection");
    const up = ({ pageInfo }) => pageInfo.hasPreviousPage && { last: size, before: pageInfo.startCursor };
    const rest = newer.filter((list) => !ofPosts.includes(list));
    await pair.compare(`${when}, paging up by ${size}`, observer, (world) => walk(world, observer, rest, { last: size }, up));
    for (const [name, cursors] of Object.entries(marks)) {
      await pair.compare(`${when}, polling by ${size} since ${name}`, observer, (world, index) =>
        walk(world, observer, ofPosts, { last: size, before: cursors[index] }, up));
      await pair.compare(`${when}, counting since ${name}`, observer, (world, index) =>
        walk(world, observer, counts, { since: cursors[index] }, () => null));
    }
  }
}
