// What each rude caller does.

import { setTimeout as sleep } from "node:timers/promises";

import { GROUPS, MOST_FOLLOWED, posts } from "../community.mjs";
import { importPosts } from "../databases.mjs";
import { prose } from "../prose.mjs";
import { range } from "../random.mjs";
import { duration } from "../report.mjs";
import { attempt, request } from "../requests.mjs";
import { RUN_MS, deleting, mutation, repeat, sendOnce } from "./acts.mjs";
import { FEATURES } from "./features.mjs";
import { describeReplies, describeStreams, whole } from "./outcomes.mjs";

/** @import { Stage } from "./stage.mjs" */
/** @import { Act, Person, Row, Server } from "./acts.mjs" */

const DELETED = 3;

const DELETE_ACCOUNT = "mutation { deleteAccount(input: {}) { userErrors { message } } }";
const TIMELINE = {
  query: `subscription { timelineChanged {
    __typename ... on PostAdded { edge { node { id content author { name } } } } } }`,
};

/** @type {(query: string) => Act} */
const searching = (query) => ({ play: (server) => repeat(server, undefined, query) });

/** @type {(stage: Stage, person: Person) => Act} */
function deletingAccount(stage, { uid, token }) {
  const leftOver = `SELECT count(*) FROM users WHERE uid = ${uid} AND status <> ${DELETED}`;
  return deleting(stage, token, DELETE_ACCOUNT, leftOver);
}

/**
 * @param {string} token
 * @param {number} count
 * @param {{ query: string, variables?: object }} payload Of a stream with no first event.
 * @returns {Act}
 */
function holding(token, count, payload) {
  return {
    async play(_, streams) {
      const start = performance.now();
      await streams.open([token], count, payload, true);
      const took = duration(performance.now() - start);
      await sleep(RUN_MS / 2);
      return `${describeStreams(streams)}; sent in ${took}`;
    },
  };
}

/** @type {(stage: Stage, count: number) => Promise<{ fan: Person, author: Person }>} */
async function devotedFan(stage, count) {
  const [fan, author] = [await stage.person(), await stage.person()];
  await stage.likes({ first: fan.uid, last: fan.uid }, await stage.posts(author.uid, count, "Hi"));
  return { fan, author };
}

/**
 * In the order played. Those that leave the most behind come last, and the one that is likeliest to
 * need a fresh copy after it is the very last.
 *
 * @type {Record<string, Row>}
 */
export const ROWS = {
  aliases: {
    title: "19 aliased searches for a common word that the newest 200 posts lack",
    async prepare(stage) {
      await stage.posts((await stage.person()).uid, 200, "Hi");
      const fields = range(1, 19).map((n) => `s${n}: searchPosts(query: "雨") { nodes { id } }`);
      return searching(`{ ${fields.join(" ")} }`);
    },
  },
  pairs: {
    title: "A search made of common pairs, with no match",
    prepare: async () => searching('{ searchPosts(query: "timelineline") { nodes { id } } }'),
  },
  marks: {
    title: "Searches over 100 posts of 32,000 combining marks",
    async prepare(stage) {
      // Marks of two classes in turn are the dearest to normalise, which sorts them.
      const content = `zalgo x${"\u0301\u0316".repeat(16_000)}`;
      await stage.posts((await stage.person()).uid, 100, content);
      return searching('{ searchPosts(query: "zalgo", first: 100) { nodes { id } } }');
    },
  },
  "post-streams": {
    title: "5,000 `postChanged` subscriptions of 200 ids",
    async prepare(stage) {
      const query = "subscription ($ids: [ID!]!) { postChanged(ids: $ids) { id likeCount } }";
      const variables = { ids: range(1, 200).map(String) };
      return holding((await stage.person()).token, 5000, { query, variables });
    },
  },
  "long-alias": {
    title: "1,000 subscriptions with a 500 KB alias",
    async prepare(stage) {
      const query = `subscription { postChanged(ids: ["1"]) { ${"a".repeat(500_000)}: id } }`;
      return holding((await stage.person()).token, 1000, { query });
    },
  },
  mute: {
    title: "A mute while holding 1,000 `timelineChanged` streams and 5,000 follows",
    async prepare(stage) {
      const [uid] = GROUPS.get(5000) ?? [];
      const [token] = await stage.tokens([uid]);
      const mute = mutation("muteUser", `userId: "${stage.dataset.graph[uid][0]}"`);
      return {
        async play(server, streams) {
          const start = performance.now();
          await streams.open([token], 1000, TIMELINE);
          const took = duration(performance.now() - start);
          const reply = await sendOnce(server, token, mute);
          await sleep(RUN_MS);
          return `${describeStreams(streams)}; opened in ${took}; mute ${reply}`;
        },
      };
    },
  },
  suspension: {
    title: "A suspension while 4,000 streams are open",
    async prepare(stage) {
      const { graph, userCount } = stage.dataset;
      const listeners = range(MOST_FOLLOWED + 1, 4000);
      const [admin, tokens] = [await stage.admin(), await stage.tokens(listeners)];
      // An ordinary author, who is neither a listener nor one of the bystander's viewers.
      const others = range(MOST_FOLLOWED + 4001, userCount - MOST_FOLLOWED - 4000);
      const viewers = new Set(stage.dataset.viewers);
      const target = others.find((uid) => !viewers.has(uid)) ?? userCount;
      const followers = listeners.filter((uid) => graph[uid].includes(target)).length;
      const suspend = mutation("suspendUser", `userId: "${target}"`);
      return {
        before: (streams) => streams.open(tokens, 1, TIMELINE),
        async play(server, streams) {
          const reply = await sendOnce(server, admin.token, suspend);
          await sleep(RUN_MS);
          const resets = `${whole(streams.resets)} reset, and ${followers} follow that user`;
          return `${reply}; of ${describeStreams(streams)}, ${resets}`;
        },
      };
    },
  },
  import: {
    title: "An import of 20,000 posts",
    async prepare(stage) {
      // Far above the ids that the bystander's posts take before the import begins.
      const offset = 100_000 + (await stage.number("SELECT last_tid FROM head"));
      const more = [...posts(stage.dataset.userCount, 20_000, prose)].map((post) => ({
        ...post,
        tid: post.tid + offset,
        source: post.source && post.source + offset,
      }));
      return {
        async play() {
          const start = performance.now();
          await importPosts(stage.url, more);
          return `done in ${duration(performance.now() - start)}`;
        },
      };
    },
  },
  badge: {
    title: "A badge, after blocking the cause of 50,000 notifications",
    async prepare(stage) {
      const { fan, author } = await devotedFan(stage, 50_000);
      const block = mutation("blockUser", `userId: "${fan.uid}"`);
      const badge = "{ viewer { unread { notifications { count } } } }";
      return {
        async play(server) {
          const reply = await sendOnce(server, author.token, block);
          return `block ${reply}; badges: ${await repeat(server, author.token, badge)}`;
        },
      };
    },
  },
  liked: {
    title: "`likedPosts` over 20,000 posts of a suspended author",
    async prepare(stage) {
      const [{ fan, author }, admin] = [await devotedFan(stage, 20_000), await stage.admin()];
      return {
        async play(server) {
          await sendOnce(server, admin.token, mutation("suspendUser", `userId: "${author.uid}"`));
          return repeat(server, fan.token, "{ viewer { likedPosts { nodes { id } } } }");
        },
      };
    },
  },
  groups: {
    title: "40 aliased `notificationGroups` over 20,000 notifications",
    async prepare(stage) {
      const author = await stage.person();
      await stage.likes({ first: 1, last: 1000 }, await stage.posts(author.uid, 20, "Hi"));
      const fields = range(1, 40).map(
        (n) => `g${n}: notificationGroups(first: ${n}) { nodes { count } }`,
      );
      return {
        play: (server) => repeat(server, author.token, `{ viewer { ${fields.join(" ")} } }`),
      };
    },
  },
  revisions: {
    title: "16 requests at once for 64 MB of revisions each",
    async prepare(stage) {
      const { uid } = await stage.person();
      await stage.revisions(await stage.posts(uid, 100, `x${"\u0301".repeat(32_000)}`));
      const query = `{ user(id: ${uid}) { posts(first: 100) { nodes { revisions { createdAt } } } } }`;
      const ask = (/** @type {Server} */ server) =>
        attempt(server, request("rude", undefined, query));
      return {
        play: async (server) =>
          describeReplies(await Promise.all(range(1, 16).map(() => ask(server)))),
      };
    },
  },
  download: {
    title: "`GET /export` for 10,000 posts, and then for 100,000",
    async prepare(stage) {
      const authors = [await stage.person(), await stage.person()];
      for (const [index, { uid }] of authors.entries())
        await stage.posts(uid, 10 ** (4 + index), "Hi");
      return {
        async play({ origin }) {
          const times = [];
          for (const { token } of authors) {
            const start = performance.now();
            const response = await fetch(`${origin}/export`, {
              headers: { authorization: `Bearer ${token}` },
            });
            await response.arrayBuffer();
            times.push(`${response.status} in ${duration(performance.now() - start)}`);
          }
          return times.join("; ");
        },
      };
    },
  },
  ...FEATURES,
  reposts: {
    title: "`includeReposts: false` over 300,000 reposts",
    async prepare(stage) {
      const { uid, token } = await stage.person();
      // The same posts fill the user's own list, their home, their mentions and a topic.
      const content = `#echo# @user${uid}`;
      const original = await stage.posts(uid, 1, content);
      await stage.posts(uid, 300_000, content, original.first);
      const page = "(filter: { includeReposts: false }) { nodes { id } }";
      const query = `{ viewer { posts${page} timeline${page} mentions${page} }
        topic(title: "echo") { timeline${page} } }`;
      return { play: (server) => repeat(server, token, query) };
    },
  },
  "delete-fan": {
    title: "Deleting an account that liked 10,000 posts of one author",
    prepare: async (stage) => deletingAccount(stage, (await devotedFan(stage, 10_000)).fan),
  },
  "delete-post": {
    title: "Deleting a post with 100,000 likes",
    async prepare(stage) {
      const { uid, token } = await stage.person();
      const post = await stage.posts(uid, 1, "Hi");
      await stage.likes(await stage.users(100_000), post);
      const leftOver = `SELECT count(*) FROM (SELECT 1 FROM likes WHERE tid = ${post.first} LIMIT 1) l`;
      return deleting(stage, token, mutation("deletePost", `postId: "${post.first}"`), leftOver);
    },
  },
  "delete-author": {
    title: "Deleting an account with 100 posts of 5,000 likes each",
    async prepare(stage) {
      const author = await stage.person();
      await stage.likes({ first: 1, last: 5000 }, await stage.posts(author.uid, 100, "Hi"));
      return deletingAccount(stage, author);
    },
  },
};
