// Warm reads, beside the alternatives and beside axum doing nothing.

import { readFile, writeFile } from "node:fs/promises";

import { CHECKED_VIEWERS, checkAgreement, checkSameAnswers } from "./agreement.mjs";
import { GROUPS } from "./community.mjs";
import { alternate, rate, warm } from "./measure.mjs";
import { BOTH_CORES, TIDINGS } from "./processes.mjs";
import { chart, figure, printRates, printRatios } from "./report.mjs";
import { ask, cardPage, inTurn, poll } from "./requests.mjs";
import { BUN, ceiling, overRedis, postgraphile, tidings, tidingsOn } from "./systems.mjs";
import { homeBodyWithin } from "./web-client.mjs";

/** @import { Dataset } from "./dataset.mjs" */
/** @import { Load } from "./measure.mjs" */

/** What Chrome and Firefox accept over HTTPS. */
const BROWSER = "gzip, deflate, br, zstd";
/** Each system makes these in its own way. */
const OPAQUE = /(\.id|[cC]ursor|\.createdAt)$/;

const SHARED_BODY = homeBodyWithin(
  await readFile(new URL("../peers/schema.graphql", import.meta.url), "utf8"),
);
/** @type {typeof cardPage} Less `followedReposters`, which the alternatives lack. */
const sharedCardPage = (system, user) => cardPage(system, user, SHARED_BODY);

/**
 * @template {string} Name
 * @param {Record<Name, Load>} loads
 */
async function measure(loads) {
  for (const load of Object.values(loads)) await warm(load);
  return alternate(loads);
}

/**
 * @param {Dataset} dataset
 * @param {string} [chartFile]
 */
export async function pages(dataset, chartFile) {
  const { viewers } = dataset;
  const sqlite = await tidings(dataset, await dataset.sqlite());
  const postgres = await tidings(dataset, await dataset.postgres());
  const mercurius = await overRedis("mercurius", dataset);
  const bun = await overRedis("mercurius", dataset, BUN);
  const apollo = await overRedis("apollo", dataset);
  const sql = await postgraphile(dataset);
  const checked = viewers.slice(0, CHECKED_VIEWERS);
  const plain = await checkAgreement([sqlite, postgres, bun, mercurius, apollo, sql], checked);
  const card = await checkSameAnswers(
    [sqlite, bun, mercurius, apollo],
    checked,
    sharedCardPage,
    OPAQUE,
  );
  const cards = inTurn(sqlite, viewers, sharedCardPage);
  const got = await measure({
    cards,
    bunCards: inTurn(bun, viewers, sharedCardPage),
    browser: { ...cards, encodings: BROWSER },
    gzip: { ...cards, encodings: "gzip" },
    postgresCards: inTurn(postgres, viewers, sharedCardPage),
    mercuriusCards: inTurn(mercurius, viewers, sharedCardPage),
    apolloCards: inTurn(apollo, viewers, sharedCardPage),
    sqlite: inTurn(sqlite, viewers),
    bun: inTurn(bun, viewers),
    postgres: inTurn(postgres, viewers),
    mercurius: inTurn(mercurius, viewers),
    apollo: inTurn(apollo, viewers),
    postgraphile: inTurn(sql, viewers),
    ceiling: inTurn(await ceiling(sqlite, plain), viewers),
  });
  /** @type {Parameters<typeof chart>[1]} */
  const headline = [
    ["Tidings on SQLite", got.cards],
    ["Tidings on PostgreSQL", got.postgresCards],
    ["Mercurius on Bun", got.bunCards],
    ["Mercurius on Node", got.mercuriusCards],
    ["Apollo on Node", got.apolloCards],
  ];
  if (chartFile) await writeFile(chartFile, chart("Card pages a second, on one core", headline));
  printRates(`Card pages of ${figure(Buffer.byteLength(card))} bytes`, [
    ...headline,
    ["Tidings on SQLite, compressed as a browser asks", got.browser],
    ["The same, with gzip alone", got.gzip],
  ]);
  printRates(`Plain pages of ${figure(Buffer.byteLength(plain))} bytes`, [
    ["Tidings on SQLite", got.sqlite],
    ["Tidings on PostgreSQL", got.postgres],
    ["Mercurius on Bun", got.bun],
    ["Mercurius on Node", got.mercurius],
    ["Apollo on Node", got.apollo],
    ["PostGraphile", got.postgraphile],
    ["The ceiling", got.ceiling],
  ]);
  printRatios([
    ["Card page to Mercurius on Bun", rate(got.cards) / rate(got.bunCards), { atLeast: 4 }],
    ["Plain page to Mercurius on Bun", rate(got.sqlite) / rate(got.bun), { atLeast: 4 }],
    ["Compressed as a browser asks, to not", rate(got.browser) / rate(got.cards), { atLeast: 0.8 }],
    ["With gzip alone, to not", rate(got.gzip) / rate(got.cards), { atLeast: 0.8 }],
    ["Plain page to Apollo", rate(got.sqlite) / rate(got.apollo), { atLeast: 8 }],
    ["Plain page to PostGraphile", rate(got.sqlite) / rate(got.postgraphile), { atLeast: 15 }],
    ["Plain page on PostgreSQL to SQLite", rate(got.postgres) / rate(got.sqlite), { atLeast: 0.8 }],
  ]);
}

/** @param {Dataset} dataset */
export async function polls(dataset) {
  const { viewers } = dataset;
  const sqlite = await tidings(dataset, await dataset.sqlite());
  const mercurius = await overRedis("mercurius", dataset, BUN);
  await checkAgreement([sqlite, mercurius], viewers.slice(0, CHECKED_VIEWERS));
  const { text } = await ask(sqlite, poll(sqlite, viewers[0]));
  const following = (/** @type {number} */ count) => inTurn(sqlite, GROUPS.get(count) ?? [], poll);
  const got = await measure({
    Tidings: inTurn(sqlite, viewers, poll),
    "The ceiling": inTurn(await ceiling(sqlite, text), viewers, poll),
    "Mercurius on Bun": inTurn(mercurius, viewers, poll),
    "100 follows": following(100),
    "5,000 follows": following(5000),
  });
  printRates("Polls", Object.entries(got));
  printRatios([
    ["To the ceiling", rate(got.Tidings) / rate(got["The ceiling"]), { atLeast: 0.5 }],
    [
      "Cost at 5,000 follows to 100",
      rate(got["100 follows"]) / rate(got["5,000 follows"]),
      { atMost: 2 },
    ],
  ]);
}

/** @param {Dataset} dataset */
export async function cores(dataset) {
  const one = await tidings(dataset, await dataset.sqlite());
  const two = await tidingsOn(BOTH_CORES, TIDINGS, dataset, await dataset.sqliteCopy());
  const got = await measure({
    "One core": inTurn(one, dataset.viewers, cardPage),
    "Two, shared with the load generator": {
      ...inTurn(two, dataset.viewers, cardPage),
      sharesCore: true,
    },
  });
  const rows = Object.entries(got);
  printRates("Card pages", rows);
  printRatios([["Two cores to one", rate(rows[1][1]) / rate(rows[0][1]), { atLeast: 1 }]]);
}
