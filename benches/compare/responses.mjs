// Reactions, votes and scheduled posts: what they cost a page, their rates, and a large poll's closing.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

import { parse, print, visit } from "graphql";

import { syntheticGraph } from "./community.mjs";
import { Dataset, importTables } from "./dataset.mjs";
import { alternate, median, rate, send, warm } from "./measure.mjs";
import { TIDINGS } from "./processes.mjs";
import { range } from "./random.mjs";
import { figure, printRates, printRatios, printTable } from "./report.mjs";
import { ask, attempt, cardPage, inTurn, POST, request } from "./requests.mjs";
import { issueTokens, metrics, tidingsAt } from "./systems.mjs";
import { HOME_BODY } from "./web-client.mjs";

const [USERS, POSTS, VOTERS, RESPONDERS, SCHEDULED] = [3000, 20_000, 100_000, 10_000, 1000];
const EMOJI = ["👍", "❤️", "😂", "😮", "😢", "😡"];
const POLLS = "tid,uid,content,timeline,poll_options,poll_ends_at";
const fromNow = (/** @type {number} */ ms) => new Date(Date.now() + ms).toISOString();
const optionId = (/** @type {number} */ tid, /** @type {number} */ place) =>
  Buffer.from(`PollOption:${tid}:0:${place}`).toString("base64url");

/** @param {string} [baseline] A build that has only plain likes. */
export async function responses(baseline) {
  const dataset = new Dataset("standard", syntheticGraph(USERS), POSTS);
  await pages(dataset);
  await rates(dataset, baseline);
  await deadlines(dataset);
}

/**
 * Every other post has three likes in up to three emoji, and every tenth is a poll with three votes.
 *
 * @param {Dataset} dataset
 */
async function pages(dataset) {
  const url = await dataset.sqliteCopy();
  const polls = [...dataset.posts()].filter(({ tid }) => tid % 10 === 0);
  /** @type {(tids: number[], cell: (n: number) => string | number) => string[]} */
  const threeEach = (tids, cell) =>
    tids.flatMap((tid) =>
      range(0, 3).map((n) => `${1 + ((tid * 3 + n) % USERS)},${tid},${cell(tid * n)}`),
    );
  await importTables(url, {
    posts: [
      POLLS,
      ...polls.map(
        ({ tid, uid, time }) =>
          `${POSTS + tid},${uid},Which?,${time},tea|coffee|豆浆|water,${fromNow(864e5)}`,
      ),
    ],
    likes: [
      "uid,tid,emoji",
      ...threeEach(
        range(0, POSTS / 2).map((n) => 2 * n + 1),
        (n) => EMOJI[n % EMOJI.length],
      ),
    ],
    votes: [
      "uid,tid,choices",
      ...threeEach(
        polls.map(({ tid }) => POSTS + tid),
        (n) => 1 + (n % 4),
      ),
    ],
  });
  const system = await tidingsAt(TIDINGS, dataset, url);
  const body = JSON.parse(HOME_BODY);
  const isNew = (/** @type {string} */ name) =>
    ["reactions", "viewerReaction", "poll"].includes(name);
  const stripped = visit(parse(body.query), {
    Field: ({ name }) => (isNew(name.value) ? null : undefined),
  });
  const isUsed = (/** @type {string} */ name) =>
    new RegExp(`\\.\\.\\.${name}\\b`).test(print(stripped));
  const query = print(
    visit(stripped, { FragmentDefinition: ({ name }) => (isUsed(name.value) ? undefined : null) }),
  );
  const without = JSON.stringify({ ...body, query });
  assert.notEqual(query, print(parse(body.query)));
  const loads = {
    With: inTurn(system, dataset.viewers, cardPage),
    Without: inTurn(system, dataset.viewers, (system, user) => cardPage(system, user, without)),
  };
  for (const load of Object.values(loads)) await warm(load);
  const statements = async () =>
    /^tidings_sql_statements_total (\d+)/m.exec(await metrics(system))?.[1];
  const before = await statements();
  await warm(loads.With);
  console.log(
    `${dataset.viewers.length} warm pages ran ${Number(await statements()) - Number(before)} statements.\n`,
  );
  const got = await alternate(loads);
  printRates("Warm card pages, with reactions and polls", Object.entries(got));
  printRatios([["A page's cost with them", rate(got.Without) / rate(got.With), { atMost: 1.15 }]]);
}

/**
 * In each round, ten thousand people answer one post that they have not answered before.
 *
 * @type {(dataset: Dataset, baseline?: string) => Promise<void>}
 */
async function rates(dataset, baseline) {
  const [users, rounds] = [range(1, RESPONDERS), range(1, 7)];
  /** @type {(binary: string, posts: string[]) => Promise<Awaited<ReturnType<typeof tidingsAt>>>} */
  const start = async (binary, posts) => {
    const url = await dataset.sqliteCopy(binary);
    const newcomers = users.slice(USERS).map((user) => `${user},user${user}`);
    await importTables(url, { users: ["uid,name", ...newcomers], posts }, binary);
    const tokens = await issueTokens(url, users, binary);
    return { ...(await tidingsAt(binary, dataset, url)), tokens };
  };
  const rows = range(POSTS + 1, 3 * rounds.length).map((tid) => `${tid},1,Which?,${Date.now()}`);
  const ours = await start(TIDINGS, [
    POLLS,
    ...rows.map((row) => `${row},a|b|c,${fromNow(864e5)}`),
  ]);
  const plain = baseline ? await start(baseline, ["tid,uid,content,timeline", ...rows]) : ours;
  /** @type {[string, typeof ours, (tid: number, user: number) => string][]} */
  const kinds = [
    [
      baseline ? "Likes, on the baseline" : "Plain likes",
      plain,
      (tid) => `likePost(input: { postId: ${tid} })`,
    ],
    [
      "Reactions",
      ours,
      (tid, user) => `likePost(input: { postId: ${tid}, emoji: "${EMOJI[user % EMOJI.length]}" })`,
    ],
    [
      "Votes",
      ours,
      (tid, user) => `vote(input: { postId: ${tid}, optionIds: "${optionId(tid, user % 3)}" })`,
    ],
  ];
  /** @type {import("./measure.mjs").Round[][]} */
  const got = kinds.map(() => []);
  for (const round of rounds) {
    for (const [at, [, system, field]] of kinds.entries()) {
      const tid = POSTS + at * rounds.length + round;
      const requests = () =>
        users.map((user) =>
          request(
            "write",
            system.tokens.get(user),
            `mutation { ${field(tid, user)} { post { likeCount } userErrors { message } } }`,
          ),
        );
      got[at].push(
        await send({ system, requests, connections: 64 }, round, "--once", "--seconds=120"),
      );
    }
  }
  const { data } = await ask(
    ours,
    request("read", undefined, `{ post(id: ${POSTS + rows.length}) { poll { voterCount } } }`),
  );
  assert.equal(data.post.poll.voterCount, RESPONDERS);
  printRates(
    "On one post, 64 clients, SQLite",
    kinds.map(([name], at) => [name, got[at]]),
  );
  printRatios([
    ["Reactions to likes", rate(got[1]) / rate(got[0]), { atLeast: 0.8 }],
    ["Votes to likes", rate(got[2]) / rate(got[0]), { atLeast: 0.8 }],
  ]);
}

/**
 * A poll with 100,000 voters closes, and a second later a thousand posts are due.
 *
 * @param {Dataset} dataset
 */
async function deadlines(dataset) {
  const [url, tid, voters] = [await dataset.sqliteCopy(), POSTS + 1, range(1, VOTERS)];
  await importTables(url, {
    users: ["uid,name", ...voters.slice(USERS).map((user) => `${user},user${user}`)],
  });
  const endsAt = Date.now() + 40_000;
  const [end, due] = [endsAt, endsAt + 1000].map((time) => new Date(time).toISOString());
  await importTables(url, {
    posts: [POLLS, `${tid},1,Which?,${Date.now()},a|b,${end}`],
    votes: ["uid,tid,choices", ...voters.map((user) => `${user},${tid},${1 + (user % 2)}`)],
  });
  const lastVoter = (await issueTokens(url, [VOTERS])).get(VOTERS);
  const system = await tidingsAt(TIDINGS, dataset, url);
  /** @type {(user: number, input: object) => Promise<number>} */
  const post = async (user, input) => {
    const { ms, error } = await attempt(
      system,
      request("write", system.tokens.get(user), POST, { input }),
    );
    assert.equal(error, undefined);
    return ms;
  };
  const [bystander, ...authors] = dataset.viewers.slice(0, SCHEDULED + 1);
  await Promise.all(authors.map((user) => post(user, { content: "on time", publishAt: due })));
  /** @type {number[][]} */
  const [quiet, busy] = [[], []];
  while (quiet.length < 1000) quiet.push(await post(bystander, { content: "hello" }));
  assert.ok(Date.now() < endsAt, "the poll ended before all was ready");
  await setTimeout(endsAt - Date.now());
  const inbox = request("read", lastVoter, "{ viewer { notifications { nodes { kind } } } }");
  while (!(await ask(system, inbox)).text.includes("POLL_CLOSED"))
    busy.push(await post(bystander, { content: "hello" }));
  console.log(
    `The last of ${VOTERS} voters was told ${figure((Date.now() - endsAt) / 1000)} s after the end.`,
  );
  const last = request(
    "read",
    undefined,
    `{ searchPosts(query: "\\"on time\\"", first: 1) { nodes { createdAt } } }`,
  );
  const [{ createdAt }] = (await ask(system, last)).data.searchPosts.nodes;
  console.log(
    `The last of ${SCHEDULED} scheduled posts was ${Date.parse(createdAt) - Date.parse(due)} ms late.\n`,
  );
  printTable(
    ["A bystander's posts, in ms", "Median", "Slowest"],
    Object.entries({ Before: quiet, Meanwhile: busy }).map(([name, times]) => [
      name,
      figure(median(times)),
      figure(Math.max(...times)),
    ]),
  );
}
