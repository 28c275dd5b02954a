// What one rude caller costs a bystander.

import { setTimeout as sleep } from "node:timers/promises";

import { POSTGRES, SQLITE, chosen } from "../databases.mjs";
import { median } from "../measure.mjs";
import { checkNames, options } from "../options.mjs";
import { BOTH_CORES, pinPostgres, start, stopServers } from "../processes.mjs";
import { MIB, figure, judged, printTable } from "../report.mjs";
import { serveCommand } from "../systems.mjs";
import { RUN_MS } from "./acts.mjs";
import { standBy } from "./bystander.mjs";
import { tally } from "./outcomes.mjs";
import { ROWS } from "./rows.mjs";
import { Stage } from "./stage.mjs";
import { Streams } from "./streams.mjs";

/** @import { Experience } from "./bystander.mjs" */

const CACHE_MEMORY = 256 * MIB;
const ALLOWED = { medianRatio: 3, extraMs: 250, memory: CACHE_MEMORY + 256 * MIB };

const HEADS = [
  "The caller got",
  "Bystander's errors",
  "Median page, ms: quiet, during",
  "Median post, ms: quiet, during",
  "Slowest, ms: quiet, during",
  "Peak memory",
];

const rows = new Map(Object.entries(ROWS));
checkNames(options.rows ?? [], rows);

/** @param {import("../dataset.mjs").Dataset} dataset */
export async function neighbours(dataset) {
  await pinPostgres(BOTH_CORES);
  for (const database of chosen([SQLITE, POSTGRES])) {
    const lines = [];
    /** @type {Stage | undefined} */
    let stage;
    for (const [name, row] of rows) {
      if (options.rows && !options.rows.includes(name)) continue;
      console.error(`Playing ${name} on ${database.name}`);
      if (stage?.isSpoilt) await stage.close();
      if (!stage || stage.isSpoilt) stage = await Stage.open(database, dataset);
      lines.push([row.title, ...(await play(stage, await row.prepare(stage)))]);
    }
    await stage?.close();
    printTable([`On ${database.name}`, ...HEADS], lines);
  }
  await pinPostgres();
}

/**
 * Each run has a new server, or the quiet one would warm the caches for the other.
 *
 * @param {Stage} stage
 * @param {import("./acts.mjs").Act} act
 */
async function play(stage, act) {
  await stage.settle();
  const serve = () =>
    start(
      [...serveCommand(stage.url), `--cache-memory=${CACHE_MEMORY}`, ...(act.flags ?? [])],
      BOTH_CORES,
    );
  const [quiet] = await standBy(await serve(), stage.viewerTokens, () => sleep(RUN_MS));
  await stopServers();

  const server = await serve();
  const streams = new Streams(server);
  await act.before?.(streams);
  // From the other end, since the database itself remembers what the quiet run read.
  const tokens = [...stage.viewerTokens].reverse();
  const [during, outcome] = await standBy(server, tokens, () => act.play(server, streams));
  const memory = server.peakMemory();
  streams.close();
  await stopServers();
  return [
    outcome,
    ...compare(quiet, during),
    judged(`${figure(memory / MIB)} MiB`, memory <= ALLOWED.memory),
  ];
}

/**
 * @param {Experience} quiet
 * @param {Experience} during
 */
function compare(quiet, during) {
  const errors = [...quiet.errors, ...during.errors];
  /** @type {(measure: (run: Experience) => number, bound: (quiet: number) => number) => string} */
  const cell = (measure, bound) => {
    const [before, after] = [measure(quiet), measure(during)];
    return judged(`${figure(before)}, ${figure(after)}`, after <= bound(before));
  };
  const ratio = (/** @type {number} */ ms) => ms * ALLOWED.medianRatio;
  return [
    judged(tally(errors) || "0", errors.length === 0),
    cell(({ pages }) => median(pages), ratio),
    cell(({ posts }) => median(posts), ratio),
    cell(
      ({ pages, posts }) => Math.max(...pages, ...posts),
      (ms) => ms + ALLOWED.extraMs,
    ),
  ];
}
