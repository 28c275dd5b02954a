// Kills the primary under load and promotes the standby, which has less than the straggler.

import assert from "node:assert/strict";

import { differences, judgeSurvivors } from "./checker.mjs";
import { HOME } from "./community.mjs";
import { logPosition, sql } from "./replica.mjs";
import { isInUse } from "./replicated.mjs";
import { now, until } from "./util.mjs";

const DOOMED_POSTS = 60;
/** Positions keep pace with the clock. With this lead, the new history stays short of the straggler's until it is moved on. */
const LEAD_MS = 600_000;

const isAhead = async (replica, other) => (await logPosition(replica.url)) > (await logPosition(other.url));

/** The standby must be cut off by now. Returns when each step happened. */
async function failOver({ nodes, database, standby, straggler, load }) {
  await until("the straggler to be ahead of the standby", () => isAhead(straggler, standby));
  await database.crash();
  const crashed = now();
  await standby.promote();
  const promoted = now();
  database.url = () => standby.url;
  await Promise.all(nodes.map((node) => until(`${node.name} to write again`, () => load.postOnce(node), 15)));
  const summary = `every node wrote again ${Math.round(now() - promoted)} ms after the promotion`;
  for (const node of nodes) {
    assert.equal(await node.metric("tidings_failovers_total"), 1, `${node.name} did not count one failover`);
  }
  // Its caches are cramped, so it is sure to try.
  await until(`${nodes[1].name} to give up the straggler`, async () => !(await isInUse(nodes[1], straggler)));
  return { crashed, promoted, summary };
}

/**
 * The first commit to wait for the standby holds up all others. If the standby's log is no shorter
 * for lack of it, as when it only renews a webhook's hold, it is let go so that a write takes its place.
 */
async function strandAWrite({ database, standby, straggler }) {
  const primary = (statement) => sql(database.url(), statement);
  const waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
  await until("a write to wait for the standby", async () => {
    const transaction = await primary(`SELECT backend_xid ${waiting} LIMIT 1`);
    if (!transaction) return false;
    await straggler.replay(await primary("SELECT pg_current_wal_flush_lsn()"));
    if (await isAhead(straggler, standby)) return true;
    await primary(`SELECT pg_cancel_backend(pid) ${waiting} AND backend_xid = '${transaction}'`);
  });
}

/** The straggler gets a commit that nobody was told of. The checker judges the rest. */
export async function failOverWithoutLoss(world) {
  const { standby, load } = world;
  await standby.cutOff();
  await strandAWrite(world);
  const { summary } = await failOver(world);
  await goOn(load);
  return { summary, complaints: [] };
}

/** Acknowledged writes are lost, so only plain writers and readers run, and they are judged here. */
export async function failOverWithLoss(world, random) {
  const { community, nodes, standby, straggler, load, truth } = world;
  const streams = nodes.map((node) => community.listen(node, HOME, null));
  for (const expect of streams) await expect((event) => event.type === "CaughtUp", "CaughtUp");
  const spared = await until("a post", () => load.postOnce(nodes[0]));
  const position = await logPosition(world.database.url());
  await until("the standby to catch up", async () => (await logPosition(standby.url)) >= position);

  const doom = async () => {
    await standby.cutOff();
    const earlier = load.writes.length;
    const doomed = () => load.writes.slice(earlier).filter((write) => write.tid);
    await until("a delete", () => community.delete(nodes[0], spared));
    const lead = await sql(world.database.url(), `WITH moved AS (UPDATE head SET clock = clock + ${LEAD_MS} RETURNING clock) SELECT clock FROM moved`);
    const { syncCursor } = await streams[0]((event) => event.type === "PostRemoved", "the removal");
    await until("posts that the standby lacks", () => doomed().length >= DOOMED_POSTS);
    // Without the lead it would only ever be behind.
    await until("the straggler to have the lead", async () => (await logPosition(straggler.url)) >= Number(lead) * 1000);
    const tids = [spared, ...doomed().slice(0, 20)].map(({ tid }) => tid);
    await Promise.all(nodes.map((node) => community.counters(node, tids)));
    const times = await failOver(world);
    const rejected = { replica: straggler.address, reason: "other_history" };
    await until(`${nodes[1].name} to meet the straggler's history`, () => nodes[1].metric("tidings_replica_failures_total", rejected));
    // The lost ids are in use again. Now the log passes the straggler's.
    await sql(world.database.url(), `UPDATE head SET clock = ${lead} + 1000`);
    await until("the new history to be the longer", () => isAhead(standby, straggler), 60);
    await goOn(load);
    return { ...times, tids, syncCursor };
  };
  load.startPosting(random);
  const { crashed, promoted, summary, tids, syncCursor } = await doom().finally(() => load.stop());

  const warm = await Promise.all(nodes.map((node) => community.view(node, tids)));
  const stored = await truth(tids);
  const { lost, complaints } = judgeSurvivors(load, stored, crashed, promoted);
  complaints.push(...warm.flatMap((view, index) => differences(nodes[index].name, view, stored)));
  if (lost.length < DOOMED_POSTS) complaints.push(`only ${lost.length} acknowledged posts were lost`);

  const isReset = (event) => event.reason === "HISTORY_CHANGED";
  const resume = (node, cursor) => community.listen(node, HOME, cursor)(isReset, "FeedReset for a lost cursor");
  let open = 0;
  for (const [index, expect] of streams.entries()) {
    // A stream that needed the database while there was none has ended as UNAVAILABLE.
    const last = await expect((event) => isReset(event) || event.type === "End", "FeedReset on an open stream");
    if (isReset(last)) open++;
    else await resume(nodes[index], last.syncCursor);
  }
  await resume(nodes[1], syncCursor);
  return { summary: `${lost.length} acknowledged posts were lost, ${open} of ${streams.length} streams were reset without ending, and ${summary}`, complaints };
}

function goOn({ reads }) {
  const earlier = reads.length;
  return until("reads on the new primary", () => reads.length > earlier + 50);
}
