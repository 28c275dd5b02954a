// The web client's own page beside the plain one, and both beside another build of Tidings.

import { CHECKED_VIEWERS, checkSameAnswers } from "./agreement.mjs";
import { HOME_BODY, homeBodyWithin } from "./home.mjs";
import { alternate, rate, warm } from "./measure.mjs";
import { run } from "./processes.mjs";
import { figure, printRates, printRatios } from "./report.mjs";
import { cardPage, inTurn, page } from "./requests.mjs";
import { tidings, tidingsAt } from "./systems.mjs";

/** @import { Dataset } from "./dataset.mjs" */
/** @import { Load } from "./measure.mjs" */

/** @param {string} name */
const onBaseline = (name) => `${name}, baseline`;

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
  const cardBody = baselineBinary ? homeBodyWithin(await run([baselineBinary, "schema"])) : HOME_BODY;
  /** @type {Map<string, typeof page>} */
  const pages = new Map([
    ["Plain page", page],
    ["Card page", (system, user) => cardPage(system, user, cardBody)],
  ]);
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
  printRates(`Warm pages of ${sizes.join(" and ")} bytes, on SQLite`, Object.entries(got));
  if (!baseline) return;
  printRatios(
    [...pages.keys()].map((name) => [
      `${name} to the baseline's`,
      rate(got[name]) / rate(got[onBaseline(name)]),
      { atLeast: 1 },
    ]),
  );
}
