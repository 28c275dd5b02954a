// What communities cost their members' home pages, and what a large one costs to post in and to close.

import assert from "node:assert/strict";

import { syntheticGraph } from "./community.mjs";
import { Dataset, importTables } from "./dataset.mjs";
import { alternate, median, rate, warm } from "./measure.mjs";

import { TIDINGS } from "./processes.mjs";
import { range } from "./random.mjs";
import { figure, printRates, printRatios } from "./report.mjs";
import { attempt, cardPage, globalId, inTurn, page, request } from "./requests.mjs";
import { issueTokens, tidingsAt } from "./systems.mjs";

const [JOINED, MEMBERS, POSTS_EACH] = [50, 100_000, 400];
const LARGE = 2 * JOINED + 1;
const LONG_AGO = Date.UTC(2010, 0);
const POST = `mutation ($id: ID) { createPost(input: { communityId: $id, content: "hello" }) { userErrors { message } } }`;
const JOIN = `mutation ($id: ID!) { joinCommunity(input: { communityId: $id }) { userErrors { message } } }`;
const CLOSE = `mutation ($id: ID!) { deleteCommunity(input: { communityId: $id }) { userErrors { message } } }`;

export async function communities() {
  const dataset = new Dataset("standard", syntheticGraph(3000), 20_000);
  const { viewers, userCount } = dataset;
  const [owner, bystander] = viewers;
  const [url, now] = [await dataset.sqliteCopy(), Date.now()];
  // Busy communities take turns to fill the page, which is the most merging. Quiet ones have only old posts,
  // and leave the page as it was, so that the same cards are compared. Half of each are private.
  const readers = {
    busy: viewers.slice(0, viewers.length / 2),
    quiet: viewers.slice(viewers.length / 2),
  };
  const isQuiet = (/** @type {number} */ id) => id > JOINED && id < LARGE;
  const tables = {
    users: ["uid,name", ...range(userCount + 1, MEMBERS).map((user) => `${user},user${user}`)],
    communities: [
      "community_id,name,is_private",
      ...range(1, LARGE).map((id) => `${id},Club ${id},${id % 2}`),
    ],
    community_members: [
      "community_id,uid,role",
      ...range(1, 2 * JOINED).flatMap((id) =>
        readers[isQuiet(id) ? "quiet" : "busy"].map((user) => `${id},${user},member`),
      ),
      ...range(1, MEMBERS).map((user) => `${LARGE},${user},${user === owner ? "owner" : "member"}`),
    ],
    posts: [
      "post_external_id,uid,community_id,content,timeline",
      ...range(1, LARGE * POSTS_EACH).map((n) => {
        const id = 1 + (n % LARGE);
        // No one follows a busy community's authors, so their posts reach only its members.
        const [firstAuthor, newest] = id > JOINED ? [1, LONG_AGO] : [userCount + 1, now];
        return `p${n},${firstAuthor + (n % userCount)},${id},a post for the club,${newest - n * 1000}`;
      }),
    ],
  };
  await importTables(url, tables);
  const newcomers = range(1, userCount)
    .filter((user) => !viewers.includes(user))
    .slice(0, 1000);
  const tokens = await issueTokens(url, [owner, bystander, ...newcomers]);
  const [without, within] = [
    await tidingsAt(TIDINGS, dataset, await dataset.sqliteCopy()),
    await tidingsAt(TIDINGS, dataset, url),
  ];

  const shown = async (/** @type {typeof within} */ system) =>
    JSON.stringify((await attempt(system, page(system, readers.quiet[0]))).data);
  assert.equal(await shown(within), await shown(without));
  const loads = Object.fromEntries(
    Object.entries(readers).flatMap(([kind, users]) => [
      [`In 50 ${kind} communities`, inTurn(within, users, cardPage)],
      [`Not in the ${kind} ones`, inTurn(without, users, cardPage)],
    ]),
  );
  for (const load of Object.values(loads)) await warm(load);
  const got = await alternate(loads);
  printRates("Warm card pages on SQLite", Object.entries(got));

  const [open, large] = [2, LARGE].map((id) => globalId("Community", id));
  /** @type {(user: number, query: string, id?: string) => Promise<number>} */
  const time = async (user, query, id) => {
    const { ms, error } = await attempt(within, request("write", tokens.get(user), query, { id }));
    assert.equal(error, undefined);
    return ms;
  };
  const joins = await Promise.all(newcomers.map((user) => time(user, JOIN, open)));
  console.log(
    `Of ${joins.length} who joined at once, the last was answered in ${figure(Math.max(...joins))} ms.`,
  );
  /** @type {number[][]} */
  const [plain, inLarge, closing] = [[], [], []];
  while (plain.length < 300) {
    plain.push(await time(owner, POST));
    inLarge.push(await time(owner, POST, large));
  }
  const answered = await time(owner, CLOSE, large);
  while (closing.length < 300) closing.push(await time(bystander, POST));
  console.log(
    `Closing was answered in ${figure(answered)} ms. Of the next 300 posts by another, the median took ${figure(median(closing))} ms`,
  );
  console.log(
    `and the slowest ${figure(Math.max(...closing))} ms. Before, those were ${figure(median(plain))} and ${figure(Math.max(...plain))} ms.\n`,
  );
  const cost = (/** @type {string} */ kind) =>
    rate(got[`Not in the ${kind} ones`]) / rate(got[`In 50 ${kind} communities`]);
  printRatios([
    ["A home page's cost in 50 busy communities", cost("busy"), { atMost: 1.3 }],
    ["A home page's cost in 50 quiet communities", cost("quiet"), { atMost: 1.3 }],
    ["A post to 100,000 members, to any other", median(inLarge) / median(plain), { atMost: 1.15 }],
  ]);
}
