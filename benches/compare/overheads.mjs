// What each feature that every write passes through costs a post, when it is off and when it is on.

import { syntheticGraph } from "./community.mjs";
import { Dataset } from "./dataset.mjs";
import { alternate, rate } from "./measure.mjs";
import { run, stopServers, TIDINGS } from "./processes.mjs";
import { printRates, printRatios } from "./report.mjs";
import { postsBy } from "./requests.mjs";
import { tidingsAt } from "./systems.mjs";

/** @import { Load } from "./measure.mjs" */

const [PLAIN, BASELINE] = ["Plain", "The baseline"];

/** @type {{ name: string, turnOn: () => Promise<string[]>, atMost: number }[]} */
const FEATURES = [{ name: "With events", turnOn: async () => ["key", "issue", "k"], atMost: 1.2 }];

/** @param {string} [baseline] */
export async function overheads(baseline) {
  const dataset = new Dataset("standard", syntheticGraph(3000), 20_000);
  /** @type {Record<string, (binary: string, name: string) => Promise<string>>} */
  const databases = {
    SQLite: (binary) => (binary === TIDINGS ? dataset.sqliteCopy() : dataset.sqliteCopy(binary)),
    PostgreSQL: (binary, name) => dataset.postgresFor(binary, name),
  };
  for (const [backEnd, database] of Object.entries(databases)) {
    /** @type {Record<string, Load>} */
    const loads = {};
    /** @type {(name: string, binary: string, command?: string[]) => Promise<void>} */
    const add = async (name, binary, command) => {
      const url = await database(binary, `overhead${Object.keys(loads).length}`);
      if (command) await run([binary, ...command, `--database-url=${url}`]);
      const system = await tidingsAt(binary, dataset, url);
      const requests = () => postsBy(system, dataset, dataset.viewers);
      loads[name] = { system, connections: 64, requests };
    };
    await add(PLAIN, TIDINGS);
    if (baseline) await add(BASELINE, baseline);
    for (const { name, turnOn } of FEATURES) await add(name, TIDINGS, await turnOn());

    const got = await alternate(loads);
    printRates(`Durable posts on ${backEnd}, 64 clients`, Object.entries(got));
    /** @type {Parameters<typeof printRatios>[0]} */
    const costs = FEATURES.map(({ name, atMost }) => [
      `${name}, cost to plain`,
      rate(got[PLAIN]) / rate(got[name]),
      { atMost },
    ]);
    if (baseline)
      costs.push(["Plain, cost to the baseline", rate(got[BASELINE]) / rate(got[PLAIN]), { atMost: 1 }]);
    printRatios(costs);
    await stopServers();
  }
}
