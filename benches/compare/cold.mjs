// Reads that the caches cannot answer: one at a time, and in a stampede.

import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { syntheticGraph } from "./community.mjs";
import { Dataset } from "./dataset.mjs";
import { alternate, rate, send, warm } from "./measure.mjs";
import { tally } from "./neighbours/outcomes.mjs";
import { options } from "./options.mjs";
import { BOTH_CORES, TIDINGS, run, stopServers } from "./processes.mjs";
import { duration, figure, printRates, printRatios, printTable } from "./report.mjs";
import { attempt, cardPage, inTurn } from "./requests.mjs";
import { tidings, tidingsOn } from "./systems.mjs";
import { webClientBody } from "./web-client.mjs";

/** @import { System } from "./systems.mjs" */

const READERS = 1000;
const LONGEST_HOME = webClientBody("Home", { first: 100 });

const smallCommunity = () => new Dataset("small", syntheticGraph(5001), 60_000);

/** @type {typeof cardPage} */
const longestPage = (system, user) => cardPage(system, user, LONGEST_HOME);

export async function noCache() {
  const dataset = smallCommunity();
  const readers = dataset.viewers.slice(0, 200);
  const cached = await tidings(dataset, await dataset.sqlite());
  const bare = await tidings(dataset, await dataset.sqliteCopy(), "--cache-memory=0");
  const alone = (/** @type {System} */ system) => ({ ...inTurn(system, readers), connections: 1 });
  await warm(alone(cached));
  const got = await alternate({ Warm: alone(cached), "No cache": alone(bare) });
  printRates("Plain pages, one at a time", Object.entries(got));
  printRatios([["Cost with no cache, to warm", rate(got.Warm) / rate(got["No cache"]), { atMost: 8 }]]);
}

/**
 * Watches `/healthz` during `load`, and times a page just after it.
 *
 * @template T
 * @param {System} system
 * @param {number} reader
 * @param {Promise<T>} load
 * @returns {Promise<[T, string, string]>}
 */
async function watched(system, reader, load) {
  let [isOver, slowest] = [false, 0];
  const watch = async () => {
    for (; !isOver; await sleep(100)) {
      const start = performance.now();
      await (await fetch(`${system.origin}/healthz`)).text();
      slowest = Math.max(slowest, performance.now() - start);
    }
  };
  const [outcome] = await Promise.all([load.finally(() => (isOver = true)), watch()]);
  const after = await attempt(system, longestPage(system, reader));
  return [outcome, duration(slowest), after.error ?? duration(after.ms)];
}

/** @type {(name: string, system: System, readers: number[]) => Promise<string[]>} */
async function burst(name, system, readers) {
  const asks = Promise.all(readers.map((user) => attempt(system, longestPage(system, user))));
  const [answers, ...health] = await watched(system, readers[0], asks);
  const refusals = answers.flatMap(({ error }) => error ?? []);
  const counts = [figure(readers.length - refusals.length), tally(refusals) || "0"];
  return [name, ...counts, duration(Math.max(...answers.map(({ ms }) => ms))), ...health];
}

export async function stampede() {
  const dataset = smallCommunity();
  const readers = dataset.viewers.slice(0, READERS);
  const latecomer = join(await mkdtemp(join(options.scratch, "import-")), "users.csv");
  await writeFile(latecomer, "uid,name\n99999,latecomer\n");
  /** @type {Record<string, () => Promise<string>>} */
  const copies = { sqlite: () => dataset.sqliteCopy(), postgres: () => dataset.postgresCopy() };
  for (const name of options.databases.filter((it) => it in copies)) {
    const url = await copies[name]();
    const system = await tidingsOn(BOTH_CORES, TIDINGS, dataset, url);
    const rows = [await burst("A new node", system, readers)];
    rows.push(await burst("Warm", system, readers));
    await run([TIDINGS, "import", latecomer, `--database-url=${url}`]);
    rows.push(await burst("After an import", system, readers));
    rows.push(await burst("Twice as many", system, dataset.viewers));
    const heads = ["Pages", "Refusals", "Last answer", "Slowest `/healthz`", "The next page"];
    printTable([`${figure(READERS)} readers at once, on ${name}`, ...heads], rows);

    const steady = inTurn(system, readers, longestPage);
    const crowd = { ...steady, connections: READERS };
    const got = await alternate({ "32 connections": steady, "1,000": crowd });
    printRates("Pages of 100 cards, without a pause", Object.entries(got));
    const [{ latency }, ...health] = await watched(system, readers[0], send(crowd, 0, "--seconds=5"));
    printTable(["p99 with 1,000", ...heads.slice(-2)], [[duration(latency.all.p99), ...health]]);
    printRatios([["1,000 to 32", rate(got["1,000"]) / rate(got["32 connections"]), { atLeast: 0.5 }]]);
    await stopServers();
  }
}
