// Every query field, with every field of what it returns.

import assert from "node:assert/strict";

import { AUTHORS, OBSERVERS, PEOPLE, uid, USERS } from "./model.mjs";
import { call, document, ROOTS, schema, selection } from "./selections.mjs";
import { COMMON_WORD, FIRST_FREE_KID, HIDDEN_TOPIC, kid, NEW_TOPICS, OLD_TOPICS, SECRET_TOPIC, WORDS } from "./words.mjs";
import { globalId } from "./world.mjs";

const TOPICS = [...OLD_TOPICS, HIDDEN_TOPIC, ...NEW_TOPICS, SECRET_TOPIC];
const upTo = (highest) => Array.from({ length: highest }, (_, index) => index + 1);
const once = () => [{}];
const searches = () => WORDS.map((query) => ({ query, detail: "id" }));
const prefixes = (...texts) => texts.flatMap((prefix) => [1, 100].map((first) => ({ prefix, first })));

function narrowedSearches(model) {
  // A secret may have been written at any time, but only these have a time in both worlds.
  const shared = model.posts.filter((post) => !model.isSecret(post));
  const [early, late] = [1, 2].map((thirds) => ({ timeOf: shared[Math.floor((shared.length * thirds) / 3)] }));
  return [
    ...AUTHORS.map((name) => ({ authorId: uid(name) })),
    { from: late }, { until: early }, { from: early, until: late }, { authorId: uid(AUTHORS[0]), from: early },
    ...[{ includeReposts: false }, { includeOwn: false }, { hasMedia: true }, { hasMedia: false }].map((filter) => ({ filter })),
  ].map((values) => ({ ...values, query: COMMON_WORD, detail: "id" }));
}

/** The arguments to try, by field. */
const QUERIES = {
  instance: once,
  syncCursor: once,
  viewer: () => [{ detail: "full" }],
  node: () => ["User", "Topic"].flatMap((type) => upTo(FIRST_FREE_KID + 1).map((number) => ({ id: globalId(type, number), detail: "leaves" }))),
  user: () => USERS.map((name) => ({ name, detail: PEOPLE.includes(name) ? "full" : "leaves" })),
  post: (model) => model.posts.map((id) => ({ id, detail: "full" })),
  posts: (model) => [{ ids: model.posts.slice(-100), detail: "id" }],
  comment: (model) => model.comments.map((id) => ({ id })),
  topic: () => [...TOPICS.map((title) => ({ title, detail: "full" })), ...upTo(FIRST_FREE_KID + 1).map((id) => ({ id }))],
  topics: once,
  community: (model) => model.communities.map((id) => ({ id, detail: "full" })),
  searchCommunities: () => ["", COMMON_WORD, "den"].map((query) => ({ query })),
  searchPosts: (model) => [...searches(), ...narrowedSearches(model)],
  searchUsers: () => [{ query: "a" }],
  searchTopics: searches,
  trends: once,
  hotPosts: () => [{}, ...OLD_TOPICS.map((title) => ({ topicId: kid(title), detail: "id" }))],
  suggestedUsers: () => [{ first: 1 }, {}],
  completeUsers: () => prefixes("", "@a", "de", "zed"),
  completeTopics: () => prefixes("", "#p", "r", "g", "h", SECRET_TOPIC, NEW_TOPICS[0]),
  reports: () => [{ status: "OPEN" }, { status: "RESOLVED" }],
  moderationLog: once,
  events: once,
  event: () => [{ id: globalId("Event", 1) }],
  submissions: () => ["WAITING", "APPROVED", "REJECTED", "SCHEDULED", "WITHDRAWN"].map((status) => ({ status })),
  submission: (model) => model.submissions.map((id) => ({ id })),
  words: once,
  suspendedUsers: () => [{ detail: "full" }],
  hiddenTopics: once,
  publicTimeline: () => [{ detail: "id" }],
};

/** These may be a minute old, but for a server's first answer and its first after a suspension. So only then are they asked for. */
export const RANKINGS = ["trends", "hotPosts", "suggestedUsers", "completeUsers"];

export async function survey(pair, when, { withRankings = false, observers = OBSERVERS } = {}) {
  for (const observer of observers) {
    for (const [name, field] of Object.entries(ROOTS.query)) {
      assert.ok(QUERIES[name], `no arguments are known for Query.${name}`);
      if (RANKINGS.includes(name) && !withRankings) continue;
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
  // Comments and lists share their numbers with many other rows, so only those that either world gave one are tried.
  const given = (type) => [...new Set(pair.worlds.flatMap((world) => world.rowNumbers[type]))].sort((a, b) => a - b);
  const guesses = { Post: upTo(pair.secretive.highestPost + 2), Comment: given("Comment"), UserList: given("UserList"), Community: given("Community") };
  return pair.compare(`${when}, guessing ids`, observer, async (world) => {
    const found = {};
    for (const type of Object.keys(guesses)) {
      const fields = guesses[type].map((number) =>
        `node_${number}: node(id: "${globalId(type, number)}") ${selectionFor(type)}`);
      const { data, errors } = await world.ask(observer, document(`{ ${fields.join(" ")} }`));
      assert.deepEqual(errors?.filter(({ extensions }) => type !== "Community" || !/FORBIDDEN|UNAUTHENTICATED/.test(extensions.code)) ?? [], []);
      found[type] = Object.values(data).filter(Boolean);
    }
    return found;
  });
}
