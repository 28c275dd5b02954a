// Writes and cold pages with PostgreSQL as far away as it is in a cloud.

import { syntheticGraph } from "../community.mjs";
import { POSTGRES } from "../databases.mjs";
import { Dataset } from "../dataset.mjs";
import { rate, secondsOf } from "../measure.mjs";
import { options } from "../options.mjs";
import { BOTH_CORES, TIDINGS, pinPostgres, start, stopServers } from "../processes.mjs";
import { figure, printRatios, printTable } from "../report.mjs";
import { PAGE, page, postsBy } from "../requests.mjs";
import { issueTokens, serveCommand } from "../systems.mjs";
import { atDistance, roundTrip } from "./delay.mjs";
import { play, playAll, sum } from "./rounds.mjs";
import { comments, likes, marks } from "./writes.mjs";

/** @import { Target } from "../report.mjs" */
/** @import { System } from "../systems.mjs" */
/** @import { Counted, Counter, Row } from "./rounds.mjs" */
/** @typedef {{ url: string, binary: string, tokens: System["tokens"] }} Copy */
/** @typedef {{ url: string, nodes: System[] }} Site */

const ROUND_TRIP = 2.7;
const [USERS, POSTS] = [3000, 20_000];
const [FEW, MANY] = [96, 768];
/** More than a node takes, so that no like is sent twice. */
const LIKES_A_SECOND = 20_000;
const COLD = "--cache-memory=64KiB";

export async function distance() {
  if (!options.postgres) throw new Error("Give --postgres URL.");
  const dataset = new Dataset("standard", syntheticGraph(USERS), POSTS);
  /** @type {Copy[]} */
  const copies = [];
  // Each site has its own, since a node spends time on every write to its database.
  const copy = async (binary = TIDINGS) => {
    const url = await dataset.postgresFor(binary, `distance${copies.length}`);
    copies.push({ url, binary, tokens: await issueTokens(url, dataset.viewers, binary) });
    return copies[copies.length - 1];
  };
  const [single, shared, unwritten] = [await copy(), await copy(), await copy()];
  const old = options.baseline ? await copy(options.baseline) : undefined;

  // Each part stops its proxy along with its nodes.
  await farWrites(dataset, await atDistance(ROUND_TRIP), single, shared, old);
  await coldPages(dataset, await atDistance(ROUND_TRIP), unwritten);
  await nearPosts(dataset, unwritten);
  for (const { url } of copies) await POSTGRES.close(url);
}

/**
 * @param {Copy} copy
 * @param {string} via The URL that the nodes get.
 * @param {{ count?: number, flags?: string[], cores?: string }} [how]
 * @returns {Promise<Site>}
 */
async function open({ url, binary, tokens }, via, { count = 1, flags = [], cores } = {}) {
  const command = [...serveCommand(via, binary), ...flags];
  const servers = await Promise.all(Array.from({ length: count }, () => start(command, cores)));
  return { url, nodes: servers.map((server) => ({ ...server, tokens, pageQuery: PAGE })) };
}

/** @type {(name: string, dataset: Dataset, site: Site, clients: number) => Row} */
function posting(name, dataset, site, clients) {
  const requests = postsBy(site.nodes[0], dataset, dataset.viewers);
  return { name: `${name}, ${clients} clients`, site, clients, requests: () => requests };
}

/**
 * @param {Dataset} dataset
 * @param {(url: string) => string} far
 * @param {Copy} single
 * @param {Copy} shared
 * @param {Copy} [old]
 */
async function farWrites(dataset, far, single, shared, old) {
  const idle = await roundTrip(far(single.url));
  const one = await open(single, far(single.url));
  const three = await open(shared, far(shared.url), { count: 3 });
  const [node] = one.nodes;
  const newLikes = likes(node, dataset);
  /** @type {[string, Row["requests"]][]} */
  const kinds = [
    ["Likes", (round) => newLikes(LIKES_A_SECOND * secondsOf(round))],
    ["Comments", () => comments(node, dataset)],
    ["`markRead`", () => marks(node, dataset)],
  ];
  const others = kinds.map(([name, requests]) => ({ name, site: one, clients: FEW, requests }));
  const posts = posting("Posts", dataset, one, FEW);
  const crowded = posting("Posts", dataset, one, MANY);
  const spread = posting("Posts on three nodes", dataset, three, MANY);
  const oldSite = old && (await open(old, far(old.url)));
  const before = oldSite && posting("Posts on the baseline", dataset, oldSite, FEW);

  const got = await playAll([posts, ...others, ...(before ? [before] : []), crowded, spread]);
  const [busy] = await Promise.all([roundTrip(far(single.url)), play(posts, 1)]);
  await stopServers();

  console.log(`The round trip is ${figure(idle)} ms, and ${figure(busy)} ms beside the posts.\n`);
  printWrites(`Writes, with ${FEW} clients unless it says`, got);
  /** @type {(name: string, row: Row, to: Row, atLeast: number) => [string, number, Target]} */
  const ratio = (name, row, to, atLeast) => [
    name,
    rate(got.get(row) ?? []) / rate(got.get(to) ?? []),
    { atLeast },
  ];
  printRatios([
    ...others.map((row) => ratio(`${row.name} to posts`, row, posts, 0.6)),
    ...(before ? [ratio("Posts to the baseline's", posts, before, 1.5)] : []),
    ratio(`Three nodes to one, ${MANY} clients`, spread, crowded, 0.8),
  ]);
}

/**
 * A real replica would share this machine's cores, so the primary stands in for one. That shows
 * what it costs to check a replica's answers.
 *
 * @param {Dataset} dataset
 * @param {(url: string) => string} far
 * @param {Copy} copy
 */
async function coldPages(dataset, far, copy) {
  /** @type {(name: string, ...flags: string[]) => Promise<Row>} */
  const row = async (name, ...flags) => {
    const site = await open(copy, far(copy.url), { flags: [COLD, ...flags] });
    const pages = dataset.viewers.map((user) => page(site.nodes[0], user));
    return { name, site, clients: FEW, requests: () => pages };
  };
  const got = await playAll([
    await row("From the primary"),
    await row("Through `--replica-urls`", `--replica-urls=${far(copy.url)}`),
  ]);
  await stopServers();
  printTable(
    [`Home pages with \`${COLD}\``, "Median a second", "Range"],
    [...got].map(([{ name }, rounds]) => [name, ...rates(rounds)]),
  );
}

/**
 * @param {Dataset} dataset
 * @param {Copy} copy
 */
async function nearPosts(dataset, copy) {
  await pinPostgres(BOTH_CORES);
  const site = await open(copy, copy.url, { cores: BOTH_CORES });
  const got = await playAll([FEW, MANY].map((count) => posting("Posts", dataset, site, count)));
  await stopServers();
  await pinPostgres();
  printWrites("Without the delay, on both cores", got);
}

/** @param {Counted[]} rounds */
function rates(rounds) {
  const all = rounds.map((round) => round.rate);
  return [figure(rate(rounds)), `${figure(Math.min(...all))} to ${figure(Math.max(...all))}`];
}

/**
 * @param {string} title
 * @param {Map<Row, Counted[]>} got
 */
function printWrites(title, got) {
  printTable(
    [title, "Median a second", "Range", "Writes a batch", "Its statements", "With reads"],
    [...got].map(([{ name }, rounds]) => {
      /** @param {Counter} counter */
      const perBatch = (counter) =>
        sum(rounds.map((round) => round[counter])) / sum(rounds.map((round) => round.batches));
      const sizes = [perBatch("writes"), perBatch("inBatches"), perBatch("statements")];
      // An older build does not count a batch's statements apart.
      return [name, ...rates(rounds), ...sizes.map((size) => (size ? figure(size) : ""))];
    }),
  );
}
