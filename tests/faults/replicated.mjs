// A primary with two replicas, and the faults that hold one back. The standby is the one to be
// promoted. The straggler never learns of that.

import assert from "node:assert/strict";

import { CLUSTER_FAULTS } from "./faults.mjs";
import { configure, sql, startReplica } from "./replica.mjs";
import { sleep, until } from "./util.mjs";

const LEAST_SHARE = 0.9;

export async function replicate(primary, isSynchronous) {
  const [standby, straggler] = [await startReplica(primary, "standby"), await startReplica(primary, "straggler")];
  // Only now, or the standby would have the setting too, and wait for a standby once promoted.
  if (isSynchronous) {
    await configure(primary.url(), "synchronous_standby_names", "standby");
    await until("a synchronous standby", () => sql(primary.url(), "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"));
  }
  return { standby, straggler };
}

/** The first node has only the primary to fall back on. The second must look past its first host. */
export function replicaFlags({ standby, straggler }, primaryUrl, index) {
  const { host } = new URL(primaryUrl);
  const hosts = index === 1 ? [standby.address, host] : [host, standby.address];
  const replicas = index === 0 ? [standby] : [straggler, standby];
  return ["--database-url", primaryUrl.replace(host, hosts.join()), "--replica-urls", replicas.map(({ url }) => url).join()];
}

export const isInUse = async (node, { address }) => (await node.metric("tidings_replica_in_use", { replica: address })) === 1;

/** Under load, with nothing broken. One stall of a busy machine weighs much in a few seconds, so it may count on. */
export async function shareOfReads({ nodes }) {
  const reads = (source) => Promise.all(nodes.map((node) => node.metric("tidings_reads_total", { source })));
  const sum = (counts) => counts.reduce((total, count) => total + count);
  const percent = (part) => `${(100 * part).toFixed(1)}%`;
  const before = await Promise.all(["replica", "primary"].map(reads));
  for (let turn = 1; ; turn++) {
    await sleep(5000);
    const after = await Promise.all(["replica", "primary"].map(reads));
    const [left, stayed] = after.map((counts, source) => counts.map((count, index) => count - before[source][index]));
    const [share, alone] = [sum(left) / (sum(left) + sum(stayed)), left[0] / (left[0] + stayed[0])];
    const summary = `${percent(share)} of ${sum(left) + sum(stayed)} reads left the primary (${percent(alone)} on the node with one replica)`;
    if (share > LEAST_SHARE) return { summary, complaints: [] };
    if (turn === 6) return { complaints: [`only ${summary}`] };
  }
}

/** The first node must give the standby up, go on answering, and then take it back. */
const holdBack = (hold, release) => async ({ nodes: [node], standby, community }) => {
  await hold(standby);
  try {
    await until("the standby to be set aside", async () => !(await isInUse(node, standby)), 10);
    const { data } = await node.ask(community.tokens.reader, "{ viewer { timeline { nodes { content } } } }", 4000);
    assert(data, "a read failed for want of a replica");
    await sleep(1000);
  } finally {
    await release(standby);
  }
  await until("the standby to be used again", () => isInUse(node, standby));
};

const delay = (time) => ({ url }) => configure(url, "recovery_min_apply_delay", time);
const call = (name) => ({ url }) => sql(url, `SELECT ${name}()`);
const signal = (name) => (standby) => standby.signal(name);

export const REPLICA_FAULTS = {
  // So little that reads wait for it, and meet commits on the way.
  async "delay the standby a little"({ standby }) {
    await delay("20ms")(standby);
    await sleep(2000);
    await delay("0")(standby);
  },
  "delay the standby": holdBack(delay("500ms"), delay("0")),
  "pause the standby's replay": holdBack(call("pg_wal_replay_pause"), call("pg_wal_replay_resume")),
  "freeze the standby": holdBack(signal("SIGSTOP"), signal("SIGCONT")),
  "cut before COMMIT": CLUSTER_FAULTS["cut before COMMIT"],
};
