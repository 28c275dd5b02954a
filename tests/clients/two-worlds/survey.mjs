// Every query field, with every field of what it returns.

import assert from "node:assert/strict";

import { NEW_TOPICS, OLD_TOPICS, SECRET_TOPIC, WORDS } from "./history.mjs";
import { OBSERVERS, PEOPLE, USERS } from "./model.mjs";
import { call, document, ROOTS, schema, selection } from "./selections.mjs";
import { globalId } from "./world.mjs";

const TOPICS = [...OLD_TOPICS, ...NEW_TOPICS, SECRET_TOPIC];
const upTo = (highest) => Array.from({ length: highest }, (_, index) => index + 1);
const once = () => [{}];
const searches = () => WORDS.map((query) => ({ query, detail: "id" }));

/** The arguments to try, by field. */
const QUERIES = {
  instance: once,
  viewer: () => [{ detail: "full" }],
  node: () => ["User", "Topic"].flatMap((type) => upTo(8).map((number) => ({ id: globalId(type, number), detail: "leaves" }))),
  user: () => USERS.map((name) => ({ name, detail: PEOPLE.includes(name) ? "full" : "leaves" })),
  post: (model) => model.posts.map((id) => ({ id, detail: "full" })),
  topic: () => [...TOPICS.map((title) => ({ title, detail: "full" })), ...upTo(8).map((id) => ({ id }))],
  topics: once,
  searchPosts: searches,
  searchUsers: () => [{ query: "a" }],
  searchTopics: searches,
  trends: once,
  reports: () => [{ status: "OPEN" }, { status: "RESOLVED" }],
  moderationLog: once,
  events: once,
  event: () => [{ id: globalId("Event", 1) }],
  submissions: () => ["WAITING", "APPROVED", "REJECTED"].map((status) => ({ status })),
  submission: (model) => model.submissions.map((id) => ({ id })),
  words: once,
  suspendedUsers: () => [{ detail: "full" }],
  hiddenTopics: once,
  publicTimeline: () => [{ detail: "id" }],
};

/** Only a server's first count of trends is sure to be fresh, so ask for them in one survey alone. */
export async function survey(pair, when, { withTrends = false, observers = OBSERVERS } = {}) {
  for (const observer of observers) {
    for (const [name, field] of Object.entries(ROOTS.query)) {
      assert.ok(QUERIES[name], `no arguments are known for Query.${name}`);
      if (name === "trends" && !withTrends) continue;
      const { data, errors } = await pair.compare(when, observer, (world) => {
        const fields = QUERIES[name](pair.model).map(({ detail = "brief", ...values }, index) =>
          `${name}_${index}: ${call(field, { first: 100, ...values }, world)} ${selection(field.type, detail)}`);
        return world.ask(observer, document(`{ __typename ${fields.join(" ")} }`));
      });
      const unexpected = errors?.filter((error) => !/FORBIDDEN|UNAUTHENTICATED/.test(error)) ?? [];
      assert.ok(data && !unexpected.length, `Query.${name} failed: ${unexpected[0] ?? errors}`);
    }
    await guessIds(pair, when, observer, (type) => selection(schema.getType(type), type === "Post" ? "id" : "full"));
  }
}

/** Tries every id in turn. The gaps differ, but what is found must not. */
export function guessIds(pair, when, observer, selectionFor) {
  // Comments share their numbers with many other rows, so only those that either world gave one are tried.
  const commentNumbers = new Set(pair.worlds.flatMap((world) => world.commentNumbers));
  const guesses = { Post: upTo(pair.secretive.highestPost + 2), Comment: [...commentNumbers].sort((a, b) => a - b) };
  return pair.compare(`${when}, guessing ids`, observer, async (world) => {
    const found = {};
    for (const type of ["Post", "Comment"]) {
      const fields = guesses[type].map((number) =>
        `node_${number}: node(id: "${globalId(type, number)}") ${selectionFor(type)}`);
      const data = await world.read(observer, document(`{ ${fields.join(" ")} }`));
      found[type] = Object.values(data).filter(Boolean);
    }
    return found;
  });
}
