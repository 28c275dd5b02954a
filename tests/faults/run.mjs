// Runs the fault suite on each database named. Start it with scripts/test-faults.

import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { ENVIRONMENT } from "../clients/server.mjs";
import { App } from "./app.mjs";
import { counts, differences, enough, judge } from "./checker.mjs";
import { Community } from "./community.mjs";
import { storedDeeds } from "./deeds.mjs";
import { eventCounts, judgeEvents } from "./event-checker.mjs";
import { failOverWithLoss, failOverWithoutLoss } from "./failover.mjs";
import { CLUSTER_FAULTS, SQLITE_FAULTS } from "./faults.mjs";
import { Load } from "./load.mjs";
import { METRICS_TOKEN, Node } from "./node.mjs";
import { failOverBehindOneName } from "./one-name.mjs";
import { startProxy } from "./proxy.mjs";
import { WEBHOOK_TIMEOUT } from "./receiver.mjs";
import { REPLICA_FAULTS, replicaFlags, replicate, shareOfReads } from "./replicated.mjs";
import { restore } from "./restore.mjs";
import { upheavals } from "./scenes.mjs";
import { stampede } from "./stampede.mjs";
import { startDatabase, startMemcached, startSqlite } from "./storage.mjs";
import { cleanUp, now, seeded, sleep } from "./util.mjs";

/** How long each kind's faults go on. */
const SECONDS = { postgres: 25, mariadb: 25, sqlite: 8, "sync-replica": 15, "async-replica": 12 };
const KINDS = [...Object.keys(SECONDS), "stampede"];
const USAGE = `Usage: scripts/test-faults [${KINDS.join("|")}]... [--seed N] [--seconds N]`;
const BINARY = resolve(process.env.TIDINGS_BIN);
// So that fills happen all the time.
const CRAMPED = ["--window-size", "4", "--cache-memory", "64KiB"];
const IMPATIENT = ["--webhook-timeout", `${WEBHOOK_TIMEOUT / 1000}s`];
const VIDEO = ["--ffmpeg", "ffmpeg"];
const OVERTIME = 60_000;
const tally = { passed: 0, failed: 0 };

function options() {
  try {
    const options = { seed: { type: "string", default: "1" }, seconds: { type: "string" }, help: { type: "boolean", short: "h" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      process.exit();
    }
    const wrong = positionals.find((kind) => !KINDS.includes(kind)) ?? [values.seed, values.seconds].find((text) => text && !/^\d+$/.test(text));
    if (wrong) throw new Error(`Not understood: ${wrong}`);
    return { kinds: positionals.length ? positionals : KINDS, seed: Number(values.seed), seconds: values.seconds && Number(values.seconds) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

async function setUp(kind, random, seconds) {
  if (kind === "sqlite") {
    const database = startSqlite(BINARY, 32 + Math.ceil(seconds / 4));
    const node = await Node.start("the node", database.binary, ["--database-url", database.url(), ...CRAMPED, ...IMPATIENT, ...VIDEO]);
    const truth = async () => {
      // One server owns the file, so a restart stands in for a second node.
      await node.kill();
      await node.start();
      return community.view(node);
    };
    const app = await App.create(BINARY, database, random);
    const community = await Community.create(node);
    return { app, database, nodes: [node], memcacheds: [], community, truth, faults: SQLITE_FAULTS };
  }
  const isReplicated = kind.endsWith("-replica");
  const database = await startDatabase(isReplicated ? "postgres" : kind);
  const replicas = isReplicated && (await replicate(database, kind === "sync-replica"));
  const memcacheds = [await startMemcached(), await startMemcached()];
  const startNode = async (name, caches = [], index) => {
    const proxy = await startProxy(database.port, random.fork());
    const url = database.url(proxy.port);
    const storage = replicas ? replicaFlags(replicas, url, index) : ["--database-url", url];
    const flags = [...storage, "--memcached", memcacheds.map(({ address }) => address).join(), "--metrics-token", METRICS_TOKEN];
    flags.push("--media-url", `${database.folder}/pictures`);
    return Node.start(name, BINARY, [...flags, ...caches, ...IMPATIENT, ...VIDEO], proxy);
  };
  // Together, so that they race to migrate.
  const nodes = await Promise.all([CRAMPED, CRAMPED, []].map((caches, index) => startNode(`node ${index + 1}`, caches, index)));
  const app = await App.create(BINARY, database, random);
  const community = await Community.create(nodes[0]);
  const truth = async (tids) => {
    const node = await Node.start("a node without memcached", BINARY, ["--database-url", database.url(), ...IMPATIENT]);
    return community.view(node, tids).finally(() => node.kill());
  };
  return { app, database, ...replicas, nodes, memcacheds, community, truth, startNode, faults: replicas ? REPLICA_FAULTS : CLUSTER_FAULTS };
}

const listed = (counts) => counts.map(([what, count]) => `${count} ${what}`).join(", ");

function report(kind, check, complaints) {
  tally[complaints.length ? "failed" : "passed"]++;
  if (!complaints.length) return;
  console.log(`FAILED ${kind}: ${check} (${complaints.length} complaints)`);
  const shown = {};
  for (const complaint of complaints) {
    const [sort] = complaint.split(":");
    shown[sort] = (shown[sort] ?? 0) + 1;
    if (shown[sort] <= 3) console.log(`  ${complaint}`);
  }
}

/** Deals the faults in seeded order, until each has had a turn and the time is up. A slow machine gets longer. */
async function torment(kind, world, random, seconds) {
  const complaints = new Map();
  const deck = [];
  let [dealt, hits] = [0, 0];
  const end = now() + seconds * 1000;
  const hasTime = () => now() < end + (enough(world.load).length ? OVERTIME : 0);
  for (; hasTime() || dealt < Object.keys(world.faults).length; dealt++) {
    await sleep(400 + random.below(400));
    if (!deck.length) deck.push(...Object.keys(world.faults));
    const [name] = deck.splice(random.below(deck.length), 1);
    if (!complaints.has(name)) complaints.set(name, []);
    await world.faults[name](world, random).catch((error) => complaints.get(name).push(error.message));
    for (const node of world.nodes) await node.ready();
    for (const memcached of world.memcacheds) hits = Math.max(hits, await memcached.hits());
  }
  for (const [name, found] of complaints) report(kind, name, found);
  if (world.memcacheds.length) report(kind, "memcached is used", hits ? [] : ["it never had a hit"]);
  return dealt;
}

async function runStampede(kind, seed) {
  for await (const { name, complaints, summary } of stampede(BINARY, seeded(seed))) {
    report(kind, name, complaints);
    console.log(`${kind}, ${name}: ${summary}`);
  }
}

async function run(kind, seed, seconds) {
  if (kind === "stampede") return runStampede(kind, seed);
  const random = seeded(seed);
  const world = await setUp(kind, random, seconds);
  const { app, community, database, nodes } = world;
  const load = new Load(community, nodes, app);
  await load.start(random);
  const began = now();
  const stage = async (check, action) => {
    const { summary, complaints } = await action({ ...world, load }, random).catch((error) => ({ complaints: [error.message] }));
    report(kind, check, complaints);
    if (summary) console.log(`${kind}: ${summary}`);
  };
  const underLoad = async () => {
    if (world.standby) await stage("reads leave the primary", shareOfReads);
    const dealt = await torment(kind, { ...world, load }, random, seconds);
    if (kind === "sync-replica") await stage("failover", failOverWithoutLoss);
    return dealt;
  };
  const faults = await underLoad().finally(() => load.stop());
  const took = Math.round((now() - began) / 1000);

  const warm = await Promise.all(nodes.map((node) => community.view(node)));
  const events = await app.everyEvent(nodes.at(-1));
  await app.awaitDelivery(events.at(-1));
  const truth = await world.truth();
  for (const [check, complaints] of Object.entries(judge(load, truth))) report(kind, check, complaints);
  report(kind, "caches agree with the database", warm.flatMap((view, index) => differences(nodes[index].name, view, truth)));
  const deeds = await storedDeeds(load, truth, nodes.at(-1));
  for (const [check, complaints] of Object.entries(judgeEvents(app, deeds, events, load.club))) report(kind, check, complaints);
  console.log(`${kind}: ${listed(eventCounts(app, deeds, events))}`);
  await stage("removals, polls and videos", upheavals);
  if (kind === "async-replica") await stage("nothing stale after a failover", failOverWithLoss);
  const audit = spawnSync(BINARY, ["check", "--database-url", database.url()], { env: ENVIRONMENT, encoding: "utf8" });
  report(kind, "tidings check", audit.status === 0 ? [] : [audit.stdout + audit.stderr]);
  if (world.faults === CLUSTER_FAULTS) report(kind, "restore", await restore(world).catch((error) => [error.message]));
  if (world.faults === CLUSTER_FAULTS) report(kind, "one host name", await failOverBehindOneName(kind, BINARY, random).catch((error) => [error.message]));
  report(kind, "every error is UNAVAILABLE", [...load.errors, ...nodes.flatMap((node) => node.surprises)]);
  console.log(`${kind}, seed ${seed}, ${took} s: ${faults} faults, ${listed(counts(load))}`);
}

const { kinds, seed, seconds } = options();
for (const kind of kinds) {
  await run(kind, seed, seconds ?? SECONDS[kind]).catch((error) => report(kind, "the run", [error.stack]));
  cleanUp();
}
console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exit(tally.failed ? 1 : 0);
