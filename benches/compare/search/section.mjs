// What the first page of a search costs, for each kind of word.

import assert from "node:assert/strict";

import { MARIADB, POSTGRES, SQLITE, chosen, importPosts } from "../databases.mjs";
import { median } from "../measure.mjs";
import { options } from "../options.mjs";
import { start, stopServers } from "../processes.mjs";
import { figure, judged, printTable } from "../report.mjs";
import { ask, attempt, request } from "../requests.mjs";
import { serveCommand } from "../systems.mjs";
import { realTexts } from "./texts.mjs";
import { KINDS, PAGE_SIZE, generatedWords, scan } from "./words.mjs";

/** @import { Dataset } from "../dataset.mjs" */
/** @import { Words } from "./words.mjs" */

const REPEATS = 7;
const LIMITS_MS = new Map([
  [SQLITE, 50],
  [POSTGRES, 50],
  [MARIADB, 150],
]);

const UNRELATED = '{ user(name: "user1") { name } }';
const SEARCH = `query ($word: String!) { searchPosts(query: $word, first: ${PAGE_SIZE}) {
  nodes { tid content createdAt author { name } } pageInfo { hasNextPage } } }`;

/** @param {Dataset} dataset */
export async function search(dataset) {
  await measure("generated", dataset, generatedWords(dataset), 1);
  if (options.tenfold) {
    const large = dataset.tenfold();
    await measure("generated", large, generatedWords(large), 2);
  } else console.log("Ten times the posts are left out: there is no --tenfold.\n");
  if (options.texts) {
    const real = realTexts(options.texts, dataset.postCount);
    await measure("real-text", real.dataset, real.words, 1);
  } else console.log("Real text is left out: there is no --texts.\n");
}

/**
 * @param {string} sort
 * @param {Dataset} dataset
 * @param {Words} words
 * @param {number} allowance How many times the usual limits apply.
 */
async function measure(sort, dataset, words, allowance) {
  const databases = chosen([...LIMITS_MS.keys()]);
  const { newer, matches } = scan(dataset, words);
  const lines = Object.entries(KINDS).map(([kind, title]) => {
    const word = words[/** @type {keyof Words} */ (kind)];
    const tids = matches.get(word) ?? [];
    return { word, tids, cells: [`${title}: ${word}`, tids.length.toLocaleString("en")] };
  });
  const heads = [`Word, in ${figure(dataset.postCount)} ${sort} posts`, "Matches"];
  for (const database of databases) {
    const limit = allowance * (LIMITS_MS.get(database) ?? 0);
    heads.push(`${database.name}, ms: first, median (under ${limit})`);
    const url = await database.open(dataset);
    // Not settled afterwards, since a live server's index has entries that wait to be merged.
    await importPosts(url, newer);
    for (const { word, tids, cells } of lines) {
      // The first try brings the index into the database's memory, so that the disk is not measured.
      await time(url, word, tids, limit);
      await stopServers();
      cells.push(await time(url, word, tids, limit));
      await stopServers();
    }
    await database.close(url);
  }
  printTable(
    heads,
    lines.map(({ cells }) => cells),
  );
}

/**
 * Each word has a new server, so that no other has filled the caches for it.
 *
 * @param {string} url
 * @param {string} word
 * @param {number[]} tids Every match, oldest first.
 * @param {number} limit
 */
async function time(url, word, tids, limit) {
  const server = await start(serveCommand(url));
  await ask(server, request("user", undefined, UNRELATED));
  const expected = { tids: tids.slice(-PAGE_SIZE).reverse(), hasNextPage: tids.length > PAGE_SIZE };
  const times = [];
  while (times.length <= REPEATS) {
    const { ms, data, error } = await attempt(server, request("search", undefined, SEARCH, { word }));
    if (error) return judged(`\`${error}\` after ${figure(ms)}`, false);
    /** @type {{ nodes: { tid: string }[], pageInfo: { hasNextPage: boolean } }} */
    const { nodes, pageInfo } = data.searchPosts;
    assert.deepEqual({ tids: nodes.map(({ tid }) => Number(tid)), ...pageInfo }, expected);
    times.push(ms);
  }
  const [first, typical] = [times[0], median(times.slice(1))];
  return judged(`${figure(first)}, ${figure(typical)}`, Math.max(first, typical) < limit);
}
