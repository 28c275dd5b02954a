// What muted words, collapsed reposts and "for you" cost their reader, and at their worst a bystander.

import assert from "node:assert/strict";

import { posts, syntheticGraph } from "./community.mjs";
import { Dataset, importTables } from "./dataset.mjs";
import { alternate, median, rate, warm } from "./measure.mjs";
import { options } from "./options.mjs";
import { TIDINGS } from "./processes.mjs";
import { prose } from "./prose.mjs";
import { Random, range } from "./random.mjs";
import { figure, printRates, printRatios, printTable } from "./report.mjs";
import { attempt, cardPage, inTurn, request } from "./requests.mjs";
import { tidingsAt } from "./systems.mjs";
import { webClientBody } from "./web-client.mjs";

const { users: USERS, posts: POSTS } = options;
const [READERS, WORDS, RELAYS, VIRAL] = [200, 200, 4000, 100_000];
/** The community's posts are older than the usual windows. */
const FLAGS = ["--for-you-window=3650d", "--hot-window=3650d"];
const MUTE =
  "mutation ($text: String!) { muteWord(input: { text: $text }) { userErrors { message } } }";
/** In every post but the reposts that have no text. */
const EVERYWHERE = "everywhere";

const PLAIN = webClientBody("Home");
const COLLAPSED = webClientBody("Home", { filter: { collapseReposts: true } });
/** The same cards. */
const FOR_YOU = JSON.stringify({
  query: JSON.parse(PLAIN).query.replace(
    /^query Home\(.*?\)(.*?)timeline\(.*?\)/s,
    "query$1forYou",
  ),
});

export async function reading() {
  const random = new Random(5);
  const dataset = new Dataset("reading", syntheticGraph(USERS), POSTS, (users, count) =>
    posts(users, count, () => `${prose(random)} ${EVERYWHERE}`),
  );
  const originals = [...dataset.posts()]
    .filter(({ source }) => !source)
    .slice(-500)
    .map(({ tid, time }) => ({ tid, time: Date.parse(time) }));
  const newest = originals[originals.length - 1];
  /** @type {(n: number, tid: number, time: number) => string} */
  const repost = (n, tid, time) => `${POSTS + n},${1 + random.below(USERS)},${tid},,${time}`;
  /** @type {(rows: string[]) => ReturnType<typeof tidingsAt>} */
  const start = async (rows) => {
    const url = await dataset.sqliteCopy();
    const likes = range(1, USERS).flatMap((user) =>
      range(0, 4).map((n) => `${user},${originals[(user * 7 + n * 31) % 500].tid}`),
    );
    await importTables(url, {
      posts: ["tid,uid,src_tid,content,timeline", ...rows],
      likes: ["uid,tid", ...likes],
    });
    return tidingsAt(TIDINGS, dataset, url, ...FLAGS);
  };
  /** @type {(system: Awaited<ReturnType<typeof start>>, sent: import("./requests.mjs").Request) => Promise<number>} */
  const time = async (system, sent) => {
    const { ms, error } = await attempt(system, sent);
    assert.equal(error, undefined);
    return ms;
  };

  // Reposts with no text, of the newest originals and just after them.
  const relays = range(1, RELAYS).map((n) => {
    const { tid, time } = originals[random.below(originals.length)];
    return repost(n, tid, time + 1 + random.below(newest.time - time + 1));
  });
  const [plain, muting] = [await start(relays), await start(relays)];
  const readers = dataset.viewers.slice(0, READERS);
  /** @type {number[]} */
  const cold = [];
  for (const user of readers) cold.push(await time(plain, cardPage(plain, user, FOR_YOU)));
  console.log(
    `A first "for you" page on a server just started took ${figure(cold[0])} ms. Over ${READERS} new readers the median was ${figure(median(cold))} ms.\n`,
  );
  for (const word of range(0, WORDS)) {
    const text = word % 2 ? `spoiler${word}` : `剧透${word}号`;
    await Promise.all(
      readers.map((user) =>
        time(muting, request("write", muting.tokens.get(user), MUTE, { text })),
      ),
    );
  }
  /** @type {(system: typeof plain, body: string) => import("./measure.mjs").Load} */
  const load = (system, body) =>
    inTurn(system, readers, (system, user) => cardPage(system, user, body));
  const loads = {
    Plain: load(plain, PLAIN),
    "200 muted words": load(muting, PLAIN),
    Collapsed: load(plain, COLLAPSED),
    "For you": load(plain, FOR_YOU),
  };
  for (const each of Object.values(loads)) await warm(each);
  const got = await alternate(loads);
  printRates("Warm card pages on SQLite", Object.entries(got));
  printRatios([
    ["Cost with muted words", rate(got.Plain) / rate(got["200 muted words"]), { atMost: 1.3 }],
    ["Cost collapsed", rate(got.Plain) / rate(got.Collapsed), { atMost: 1.3 }],
    ['Cost of "for you"', rate(got.Plain) / rate(got["For you"]), { atMost: 10 }],
  ]);

  const viral = await start(range(1, VIRAL).map((n) => repost(n, newest.tid, newest.time + n)));
  const [bystander, muter, collapser] = readers;
  await time(viral, request("write", viral.tokens.get(muter), MUTE, { text: EVERYWHERE }));
  /** @type {[string, number, string][]} */
  const heavy = [
    ["Quiet", bystander, PLAIN],
    ["Every post is muted", muter, PLAIN],
    [`A post has ${VIRAL} reposts`, collapser, COLLAPSED],
  ];
  /** @type {string[][]} */
  const rows = [];
  for (const [name, user, body] of heavy) {
    /** @type {number[][]} */
    const [own, others] = [[], []];
    const pages = async () => {
      while (own.length < 20) own.push(await time(viral, cardPage(viral, user, body)));
    };
    const watch = async () => {
      while (own.length < 20) others.push(await time(viral, cardPage(viral, bystander, PLAIN)));
    };
    await time(viral, cardPage(viral, bystander, PLAIN));
    await Promise.all([pages(), watch()]);
    rows.push([name, ...[median(own), median(others), Math.max(...others)].map(figure)]);
  }
  printTable(["In ms", "The reader's page", "A bystander's median", "Their slowest"], rows);
}
