// The web client's own screens beside the plain page, and all of them beside another build of Tidings.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";

import { CHECKED_VIEWERS, checkSameAnswers } from "./agreement.mjs";
import { HOME_BODY, homeBodyWithin, webClientBody } from "./web-client.mjs";
import { alternate, median, rate, warm } from "./measure.mjs";
import { options } from "./options.mjs";
import { SERVER_CORE, run, stopServers } from "./processes.mjs";
import { figure, printRates, printRatios, printTable } from "./report.mjs";
import { cardPage, globalId, inTurn, page, poll } from "./requests.mjs";
import { serveCommand, tidings, tidingsAt } from "./systems.mjs";

/** @import { Dataset } from "./dataset.mjs" */
/** @import { Load } from "./measure.mjs" */

/** @param {string} name */
const onBaseline = (name) => `${name}, baseline`;

/** @type {(operation: string, idFor: (user: number) => string) => typeof page} */
const screen = (operation, idFor) => (system, user) =>
  cardPage(system, user, webClientBody(operation, { id: idFor(user) }));

/** @type {(cardBody: string) => Map<string, typeof page>} */
const screens = (cardBody) =>
  new Map([
    ["Plain page", page],
    ["Card page", (system, user) => cardPage(system, user, cardBody)],
    ["Poll", poll],
    ["A profile's posts", screen("UserPosts", (user) => globalId("User", user))],
    ["A topic's posts", screen("TopicPosts", (user) => globalId("Topic", 1 + (user % 500)))],
    ["Whom a user follows", screen("Following", (user) => globalId("User", user))],
  ]);

/**
 * @param {Dataset} dataset
 * @param {string} [baselineBinary]
 */
export async function cards(dataset, baselineBinary) {
  const { viewers } = dataset;
  const current = await tidings(dataset, await dataset.sqlite());
  const baseline = baselineBinary
    ? await tidingsAt(baselineBinary, dataset, await dataset.sqliteFor(baselineBinary))
    : undefined;
  const systems = baseline ? [current, baseline] : [current];
  const cardBody = baselineBinary
    ? homeBodyWithin(await run([baselineBinary, "schema"]))
    : HOME_BODY;
  const pages = screens(cardBody);
  /** @type {Record<string, Load>} */
  const loads = {};
  const sizes = [];
  for (const [name, request] of pages) {
    const typical = await checkSameAnswers(systems, viewers.slice(0, CHECKED_VIEWERS), request);
    sizes.push(figure(Buffer.byteLength(typical)));
    loads[name] = inTurn(current, viewers, request);
    if (baseline) loads[onBaseline(name)] = inTurn(baseline, viewers, request);
  }
  for (const load of Object.values(loads)) await warm(load);
  const got = await alternate(loads);
  printRates(`Warm pages of ${sizes.join("; ")} bytes, on SQLite`, Object.entries(got));
  if (!baseline) return;
  printRatios(
    [...pages.keys()].map((name) => [
      `${name} to the baseline's`,
      rate(got[name]) / rate(got[onBaseline(name)]),
      { atLeast: 1 },
    ]),
  );
}

/**
 * The same requests with no HTTP: from a request's JSON to its answer's, in the server's process.
 *
 * @param {Dataset} dataset
 */
export async function engine(dataset) {
  const url = await dataset.sqlite();
  const system = await tidings(dataset, url);
  await stopServers();
  const lines = [...screens(HOME_BODY)].flatMap(([name, request]) =>
    dataset.viewers
      .map((user) => request(system, user))
      .map((it) => `${name}\t${it.token}\t${it.body}\n`),
  );
  const file = join(options.scratch, "replay.tsv");
  await writeFile(file, lines.join(""));
  const replay = ["taskset", "-c", SERVER_CORE, ...serveCommand(url), `--replay=${file}`];
  /** @type {Record<string, number[]>} */
  const rates = JSON.parse(await run(replay));
  printTable(
    ["Without HTTP", "Median microseconds"],
    Object.entries(rates).map(([name, passes]) => [name, figure(1e6 / median(passes))]),
  );
}
