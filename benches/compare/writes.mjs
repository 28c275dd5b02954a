// The sections that write. They come last, since the systems then hold different posts.

import { MOST_FOLLOWED } from "./community.mjs";
import { alternate, median, rate, secondsOf, warm } from "./measure.mjs";
import { figure, printRates, printRatios, printTable } from "./report.mjs";
import { inTurn, mix, page, poll, postsBy } from "./requests.mjs";
import { overRedis, tidings } from "./systems.mjs";

/** @import { Dataset } from "./dataset.mjs" */
/** @import { Load, Round } from "./measure.mjs" */
/** @import { System } from "./systems.mjs" */

/** More than any system answers, so that no follow is sent twice. */
const REQUESTS_A_SECOND = 40_000;

/** @param {Dataset} dataset */
export async function mixed(dataset) {
  const systems = [
    await tidings(dataset, await dataset.sqliteCopy()),
    await tidings(dataset, await dataset.postgres()),
    await overRedis("mercurius", dataset),
  ];
  for (const system of systems)
    for (const ask of [page, poll]) await warm(inTurn(system, dataset.viewers, ask));
  /** @type {(system: System, firstSeed: number) => Load} */
  const load = (system, firstSeed) => ({
    system,
    requests: (round) =>
      mix(system, dataset, firstSeed + round, REQUESTS_A_SECOND * secondsOf(round)),
  });
  const [sqlite, postgres, redis] = systems;
  const full = await alternate({
    sqlite: load(sqlite, 1000),
    postgres: load(postgres, 1000),
    mercurius: load(redis, 1000),
  });
  const half = await alternate({
    sqlite: { ...load(sqlite, 2000), rate: rate(full.sqlite) / 2 },
    postgres: { ...load(postgres, 2000), rate: rate(full.postgres) / 2 },
    mercurius: { ...load(redis, 2000), rate: rate(full.mercurius) / 2 },
  });
  /** @type {(got: typeof full) => [string, Round[]][]} */
  const named = (got) => [
    ["Tidings on SQLite", got.sqlite],
    ["Tidings on PostgreSQL", got.postgres],
    ["Mercurius", got.mercurius],
  ];
  printRates("Mixed requests", named(full));
  const kinds = ["read", "write"];
  printTable(
    ["Median and p99 in ms, at half of that load", "Reads", "Writes"],
    named(half).map(([name, rounds]) => [
      name,
      ...kinds.map((kind) => latency(rounds, kind).map(figure).join(", ")),
    ]),
  );
  printRatios([
    ["SQLite to Mercurius", rate(full.sqlite) / rate(full.mercurius), { atLeast: 3 }],
    ["PostgreSQL to Mercurius", rate(full.postgres) / rate(full.mercurius), { atLeast: 3 }],
    ["p99 of reads in ms, SQLite", latency(half.sqlite, "read")[1], { atMost: 5 }],
    ["p99 of reads in ms, PostgreSQL", latency(half.postgres, "read")[1], { atMost: 5 }],
  ]);
}

/** @type {(rounds: Round[], kind: string) => [number, number]} */
const latency = (rounds, kind) => [
  median(rounds.map((round) => round.latency[kind].median)),
  median(rounds.map((round) => round.latency[kind].p99)),
];

/** @param {Dataset} dataset */
export async function posting(dataset) {
  const [postgres, redis] = [
    await tidings(dataset, await dataset.postgres()),
    await overRedis("mercurius", dataset),
  ];
  /** @type {(system: System, authors: number[], connections: number) => Load} */
  const load = (system, authors, connections) => ({
    system,
    connections,
    requests: () => postsBy(system, dataset, authors),
  });
  const got = await alternate({
    postgres: load(postgres, dataset.viewers, 64),
    mercurius: load(redis, dataset.viewers, 64),
    anyone: load(postgres, dataset.viewers, 1),
    famous: load(postgres, [MOST_FOLLOWED], 1),
  });
  printRates("Durable posts", [
    ["Tidings on PostgreSQL, 64 clients", got.postgres],
    ["Mercurius, 64 clients", got.mercurius],
    ["Tidings, one client, any author", got.anyone],
    ["Tidings, one client, the most followed author", got.famous],
  ]);
  printRatios([
    ["Tidings to Mercurius", rate(got.postgres) / rate(got.mercurius), { atLeast: 5 }],
    ["Cost for the most followed to anyone", rate(got.anyone) / rate(got.famous), { atMost: 1.2 }],
  ]);
}
