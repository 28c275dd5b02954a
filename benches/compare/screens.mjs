// How long each screen beyond the timeline takes, and what followed topics cost a home page.

import { alternate, median, rate, warm } from "./measure.mjs";
import { options } from "./options.mjs";
import { stopServers } from "./processes.mjs";
import { Random, range } from "./random.mjs";
import { duration, judged, printRates, printRatios, printTable } from "./report.mjs";
import { ask, inTurn, request } from "./requests.mjs";
import { tidings } from "./systems.mjs";

/** @import { Dataset } from "./dataset.mjs" */
/** @import { System } from "./systems.mjs" */

const [AIM_MS, FANS, TOPICS, MUTATIONS_AT_ONCE] = [20, 1000, 20, 20];
const POSTS = "{ nodes { id content viewerHasLiked viewerHasBookmarked author { name } } }";
const THREADS = "{ nodes { content likeCount viewerHasLiked replyCount author { name } } }";

/** @type {(system: System, user: number, query: string) => Promise<any>} */
const run = async (system, user, query) =>
  (await ask(system, request("", system.tokens.get(user), query))).data;

/** @type {(system: System, user: number, calls: string[]) => Promise<void>} */
async function mutate(system, user, calls) {
  for (let at = 0; at < calls.length; at += MUTATIONS_AT_ONCE) {
    const fields = calls
      .slice(at, at + MUTATIONS_AT_ONCE)
      .map((call, n) => `m${n}: ${call} { userErrors { message } }`);
    const refusal = Object.values(await run(system, user, `mutation { ${fields.join(" ")} }`)).find(
      (it) => it.userErrors.length,
    );
    if (refusal) throw new Error(refusal.userErrors[0].message);
  }
}

/**
 * One user gets 500 new posts, which a thousand others like and comment on, and keeps all that they can.
 *
 * @param {System} system
 * @param {Dataset} dataset
 */
async function furnish(system, { viewers, postCount }) {
  const [me, random] = [viewers[0], new Random(11)];
  const posts = range(postCount + 1, 500).slice(0, 500);
  await mutate(
    system,
    me,
    posts.map(() => `createPost(input: { content: "#话题1# 今天" })`),
  );
  const answer = (/** @type {number} */ fan) => [
    ...range(1, 5).map(() => `likePost(input: { postId: ${posts[random.below(posts.length)]} })`),
    `createComment(input: { postId: ${posts[0]}, content: "by ${fan}" })`,
  ];
  for (let at = 1; at <= FANS; at += 50)
    await Promise.all(viewers.slice(at, at + 50).map((fan) => mutate(system, fan, answer(fan))));
  const { createUserList } = await run(
    system,
    me,
    `mutation { createUserList(input: { name: "all" }) { list { id } } }`,
  );
  const add = (/** @type {number} */ n) =>
    `updateUserList(input: { listId: "${createUserList.list.id}", add: [${viewers.slice(100 * n, 100 * n + 100)}] })`;
  await mutate(system, me, [
    ...[0, 1, 2, 3, 4].map(add),
    ...posts.slice(0, 5).map((post) => `pinPost(input: { postId: ${post} })`),
    ...posts.map((post) => `bookmarkPost(input: { postId: ${post} })`),
  ]);
  const { topic } = await run(system, me, `{ topic(title: "话题1") { kid } }`);
  return { me, post: posts[0], topic: topic.kid };
}

/** @param {{ me: number, post: number, topic: string }} ids */
const queries = ({ me, post, topic }) => ({
  "A group of 500": `viewer { lists { timeline ${POSTS} newPosts { count } } }`,
  "Hot posts": `hotPosts ${POSTS}`,
  "Hot posts in a topic": `hotPosts(topicId: ${topic}) ${POSTS}`,
  "Threads among 1,000, newest": `post(id: ${post}) { threads ${THREADS} }`,
  "The same, oldest": `post(id: ${post}) { threads(order: OLDEST) ${THREADS} }`,
  "The same, most liked": `post(id: ${post}) { threads(order: MOST_LIKED) ${THREADS} }`,
  "One kind among 6,000 notifications":
    "viewer { notifications(kinds: COMMENT) { nodes { actor { name } } } }",
  "A kind that they lack": "viewer { notifications(kinds: REPLY) { nodes { actor { name } } } }",
  "Their groups":
    "viewer { notificationGroups { nodes { count actors { name } post { content } } } }",
  "Bookmarks and pins": `viewer { bookmarks ${POSTS} pinnedPosts { content } }`,
  "Completing a name that all begin with": `completeUsers(prefix: "@u") { name }`,
  "Completing one that few do": `completeUsers(prefix: "user499") { name }`,
  "Completing a title that all begin with": `completeTopics(prefix: "#话") { title }`,
  Suggestions: "suggestedUsers { name }",
  "Search by author and date": `searchPosts(query: "今天", authorId: ${me}, from: "2000-01-01T00:00:00Z") ${POSTS}`,
  "Search for an absent word, by the most followed": `searchPosts(query: "absent", authorId: 1) ${POSTS}`,
});

/** @type {(system: System, user: number, query: string) => Promise<string>} */
async function time(system, user, query) {
  const times = [];
  for (let round = 0; round <= options.rounds; round++) {
    const start = performance.now();
    await run(system, user, `{ ${query} }`);
    times.push(performance.now() - start);
  }
  const warmTime = median(times.slice(1));
  return judged(`${duration(times[0])}, ${duration(warmTime)}`, warmTime < AIM_MS);
}

/** @param {Dataset} dataset */
export async function screens(dataset) {
  /** @type {Record<string, () => Promise<string>>} */
  const copies = { sqlite: () => dataset.sqliteCopy(), postgres: () => dataset.postgresCopy() };
  for (const name of options.databases.filter((it) => it in copies)) {
    const system = await tidings(dataset, await copies[name]());
    const ids = await furnish(system, dataset);
    const rows = [];
    for (const [screen, query] of Object.entries(queries(ids)))
      rows.push([screen, await time(system, ids.me, query)]);
    printTable([`On ${name}`, "First, then warm"], rows);
    await stopServers();
  }
  await followedTopics(dataset);
}

/** @param {Dataset} dataset */
async function followedTopics(dataset) {
  const [viewers, random] = [dataset.viewers.slice(0, 500), new Random(12)];
  const [plain, following] = [
    await tidings(dataset, await dataset.sqlite()),
    await tidings(dataset, await dataset.sqliteCopy()),
  ];
  const { topics } = await run(following, viewers[0], "{ topics(first: 100) { nodes { kid } } }");
  const kids = topics.nodes.map((/** @type {{ kid: string }} */ { kid }) => Number(kid));
  const follow = (/** @type {number} */ kid) => `followTopic(input: { topicId: ${kid} })`;
  for (let at = 0; at < viewers.length; at += 50)
    await Promise.all(
      viewers
        .slice(at, at + 50)
        .map((user) => mutate(following, user, random.shuffled(kids).slice(0, TOPICS).map(follow))),
    );
  const loads = {
    "No topics": inTurn(plain, viewers),
    "20 of the 100 latest topics": inTurn(following, viewers),
  };
  for (const load of Object.values(loads)) await warm(load);
  const got = Object.entries(await alternate(loads));
  printRates("Warm home pages on SQLite", got);
  printRatios([
    ["Cost with 20 topics, to none", rate(got[0][1]) / rate(got[1][1]), { atMost: 1.3 }],
  ]);
}
