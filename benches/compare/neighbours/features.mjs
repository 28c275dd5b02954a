// A rude caller for each of communities, polls, the reader's feed and their like.

import { setTimeout as sleep } from "node:timers/promises";
import { importTables } from "../dataset.mjs";
import { range } from "../random.mjs";
import { duration } from "../report.mjs";
import { attempt, globalId, request } from "../requests.mjs";
import { FILMS, convert, film } from "../videos.mjs";
import { RUN_MS, deleting, mutation, repeat, sendOnce } from "./acts.mjs";
import { describeReplies } from "./outcomes.mjs";

/** @import { Row, Server } from "./acts.mjs" */
/** @import { Ids, Stage } from "./stage.mjs" */

/** @param {Ids} ids */
const each = ({ first, last }) => range(first, last - first + 1);

/** @type {(server: Server, sends: [string, string][]) => Promise<string>} */
const atOnce = async (server, sends) =>
  describeReplies(
    await Promise.all(
      sends.map(([token, query]) => attempt(server, request("rude", token, query))),
    ),
  );

/** @type {(count: number, field: string) => string} */
const aliased = (count, field) =>
  range(1, count)
    .map((n) => `a${n}: ${field}`)
    .join(" ");

/** @type {(stage: Stage, rows: string[]) => Promise<number>} */
async function communities(stage, rows) {
  await importTables(stage.url, {
    communities: ["community_external_id,name,is_private", ...rows],
  });
  return stage.number("SELECT max(id) FROM communities");
}

/** @type {Record<string, Row>} */
export const FEATURES = {
  privacy: {
    title: "Going private and back, with 100,000 posts",
    async prepare(stage) {
      const { uid, token } = await stage.person();
      await stage.posts(uid, 100_000, "Hi");
      const turns = [true, false].map((it) => mutation("updateProfile", `isPrivate: ${it}`));
      return { play: (server) => repeat(server, token, ...turns) };
    },
  },
  "find-community": {
    title: "Searching 20,000 communities in vain",
    async prepare(stage) {
      await communities(
        stage,
        range(1, 20_000).map((n) => `c${n},Club ${n},no`),
      );
      return {
        play: (server) =>
          repeat(server, undefined, '{ searchCommunities(query: "zebra") { nodes { id } } }'),
      };
    },
  },
  reactions: {
    title: "Changing a reaction among 50,000, and listing its likers",
    async prepare(stage) {
      const { uid, token } = await stage.person();
      const post = await stage.posts(uid, 1, "Hi");
      await stage.likes(await stage.users(50_000), post);
      const turns = ["😂", "😮"].flatMap((emoji) => [
        mutation("likePost", `postId: ${post.first}, emoji: "${emoji}"`),
        `{ post(id: ${post.first}) { likers(emoji: "${emoji}") { nodes { id } } } }`,
      ]);
      return { play: (server) => repeat(server, token, ...turns) };
    },
  },
  votes: {
    title: "1,000 votes at once",
    async prepare(stage) {
      const [{ uid }, tid] = [
        await stage.person(),
        1 + (await stage.number("SELECT last_tid FROM head")),
      ];
      const poll = `${tid},${uid},Which?,${Date.now()},a|b,${Date.now() + 36e5}`;
      await importTables(stage.url, {
        posts: ["tid,uid,content,timeline,poll_options,poll_ends_at", poll],
      });
      const voters = await stage.tokens(each(await stage.users(1000)));
      return {
        async play(server) {
          const options = request(
            "rude",
            undefined,
            `{ post(id: ${tid}) { poll { options { id } } } }`,
          );
          const [{ id }] = (await attempt(server, options)).data.post.poll.options;
          return atOnce(
            server,
            voters.map((token) => [
              token,
              mutation("vote", `postId: ${tid}, optionIds: ["${id}"]`),
            ]),
          );
        },
      };
    },
  },
  scheduled: {
    title: "Ten users schedule 100 posts each for one instant",
    async prepare(stage) {
      const tokens = await stage.tokens(each(await stage.users(10)));
      return {
        async play(server) {
          const post = mutation(
            "createPost",
            `content: "Now", publishAt: "${new Date(Date.now() + RUN_MS).toISOString()}"`,
          );
          const replies = await atOnce(
            server,
            tokens.flatMap((token) =>
              range(0, 100).map(() => /** @type {[string, string]} */ ([token, post])),
            ),
          );
          await sleep(RUN_MS + 1000);
          return replies;
        },
      };
    },
  },
  thread: {
    title: "Reading a thread of 20,000 replies, 1,000 at a time",
    async prepare(stage) {
      const { uid } = await stage.person();
      const { first: tid } = await stage.posts(uid, 1, "Hi");
      const comments = range(0, 20_001).map(
        (n) => `r${n},${tid},${uid},So,${Date.now()},${n ? `r${n >> 1}` : ""}`,
      );
      await importTables(stage.url, {
        comments: [
          "comment_external_id,tid,uid,content,created_at,reply_to_external_id",
          ...comments,
        ],
      });
      const query =
        '{ comment(externalId: "r0") { conversation(first: 1000) { nodes { content replyTo { id } } } } }';
      return { play: (server) => repeat(server, undefined, query) };
    },
  },
  muted: {
    title: "Muting all 20,000 posts of a home page",
    async prepare(stage) {
      const [{ token }, { uid }] = [await stage.person(), await stage.person()];
      await stage.posts(uid, 20_000, "spoiler");
      return {
        async play(server) {
          await sendOnce(server, token, mutation("followUser", `userId: ${uid}`));
          await sendOnce(server, token, mutation("muteWord", 'text: "spoiler"'));
          return repeat(server, token, "{ viewer { timeline { nodes { id } } } }");
        },
      };
    },
  },
  collapsed: {
    title: "Collapsing 50,000 reposts of one post",
    async prepare(stage) {
      const [{ token }, { uid }] = [await stage.person(), await stage.person()];
      await stage.posts(uid, 50_000, "", (await stage.posts(uid, 1, "Hi")).first);
      return {
        async play(server) {
          await sendOnce(server, token, mutation("followUser", `userId: ${uid}`));
          return repeat(
            server,
            token,
            "{ viewer { timeline(filter: { collapseReposts: true }) { nodes { id } } } }",
          );
        },
      };
    },
  },
  "for-you": {
    title: 'Ten aliased "for you" pages',
    async prepare(stage) {
      const [token] = await stage.tokens([stage.dataset.viewers[0]]);
      return {
        play: (server) =>
          repeat(server, token, `{ viewer { ${aliased(10, "forYou { nodes { id } }")} } }`),
      };
    },
  },
  videos: {
    title: "Four HEVC videos of 3 s at once",
    async prepare(stage) {
      const [{ token }, file] = [await stage.person(), await film(3, FILMS[1][2])];
      return {
        flags: ["--ffmpeg=ffmpeg"],
        play: async ({ origin }) =>
          `done in ${duration(Math.max(...(await Promise.all(range(0, 4).map(() => convert(origin, token, file))))))}`,
      };
    },
  },
  "remove-content": {
    title: "`removeUserContent` of 10,000 posts",
    async prepare(stage) {
      const [{ uid }, admin] = [await stage.person(), await stage.admin()];
      await stage.posts(uid, 10_000, "spam");
      const steps = ["suspendUser", "removeUserContent"].map(
        (it) => `${it}(input: { userId: ${uid} }) { userErrors { message } }`,
      );
      return deleting(
        stage,
        admin.token,
        `mutation { ${steps.join(" ")} }`,
        `SELECT count(*) FROM posts WHERE uid = ${uid} AND state = 0`,
      );
    },
  },
  "close-community": {
    title: "Closing a community of 20,000",
    async prepare(stage) {
      const { uid, token } = await stage.person();
      const id = await communities(stage, ["large,Large,no"]);
      const members = each(await stage.users(20_000)).map((member) => `large,${member},MEMBER`);
      await importTables(stage.url, {
        community_members: ["community_external_id,uid,role", `large,${uid},OWNER`, ...members],
      });
      const close = mutation("deleteCommunity", `communityId: "${globalId("Community", id)}"`);
      return deleting(
        stage,
        token,
        close,
        `SELECT count(*) FROM memberships WHERE community_id = ${id}`,
      );
    },
  },
};
