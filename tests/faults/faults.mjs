// Each fault breaks something under load, checks what must hold meanwhile, and mends it.

import assert from "node:assert/strict";

import { killSender } from "./takeover.mjs";
import { now, sleep, until } from "./util.mjs";

async function killNode({ nodes }, random) {
  const node = random.pick(nodes);
  await node.kill();
  await sleep(300);
  await node.start();
}

async function pause(target) {
  target.signal("SIGSTOP");
  await sleep(1200);
  target.signal("SIGCONT");
}

/** Resolves once the node's next COMMIT is in the hands of `handler`. */
function atCommit({ name, proxy }, handler) {
  proxy.atCommit = handler;
  return until(`a COMMIT from ${name}`, () => !proxy.atCommit);
}

const cutCommits = (action) => async ({ nodes }) => {
  for (const node of [...nodes, ...nodes]) await atCommit(node, () => action);
};

/** The node wakes with the post in its caches, a request waiting, and another post yet to be sent. */
const behindPausedNode = (how) => async ({ nodes, load: { circle }, startNode }, random) => {
  const paused = random.pick(nodes);
  const awake = () => random.pick(nodes.filter((node) => node !== paused));
  const fan = await circle.admit(awake);
  assert(fan.streams.every((stream) => stream.isOpen), "a stream did not open");
  const cached = await circle.post(fan, awake);
  await fan.look(nodes, 10_000);
  paused.signal("SIGSTOP");
  let waiting;
  try {
    const held = await circle.post(fan, awake, paused.name);
    if (how === "remove") await circle.remove(fan, awake);
    else for (const post of [held, cached]) await circle.restrict(post, awake);
    waiting = fan.look([paused], 10_000);
    await fan.look(nodes.filter((node) => node !== paused), 10_000);
  } finally {
    paused.signal("SIGCONT");
  }
  await waiting;
  await fan.drain(awake);
  // All that a new node knows comes from memcached, or else the database.
  const fresh = await startNode("a new node");
  await until("an answer from a new node", async () => (await fan.look([fresh], 10_000)).length).finally(() => fresh.kill());
  fan.close();
};

export const CLUSTER_FAULTS = {
  "kill a node": killNode,
  "kill the webhook's sender": killSender,
  "pause a node": ({ nodes }, random) => pause(random.pick(nodes)),
  "remove a follower behind a paused node": behindPausedNode("remove"),
  "narrow a post behind a paused node": behindPausedNode("restrict"),
  "cut before COMMIT": cutCommits("cut request"),
  "cut after COMMIT": cutCommits("cut reply"),

  async "freeze the holder of the head row"({ nodes, load }, random) {
    const frozen = random.pick(nodes);
    let release;
    await atCommit(frozen, () => {
      frozen.signal("SIGSTOP");
      return new Promise((resolve) => (release = resolve));
    });
    const began = now();
    try {
      const others = nodes.filter((node) => node !== frozen);
      await Promise.all(others.map((node) => until(`${node.name} to write again`, () => load.postOnce(node), 10)));
      assert(now() - began > 2000, "the frozen node held nobody up, so it cannot have had the head row");
    } finally {
      frozen.signal("SIGCONT");
      release();
    }
  },

  async "restart the database"({ nodes, database, community }) {
    await database.crash();
    const refuses = async (node) => {
      const began = now();
      const { error } = await node.ask(community.tokens.reader, "{ viewer { postCount } }", 4000);
      assert.equal(error?.code, "UNAVAILABLE", `${node.name} gave ${error?.code ?? "no error"} in ${Math.round(now() - began)} ms`);
      const { status, text } = await node.readiness();
      assert.match(`${status} ${text}`, /^503 .*database/, `/readyz on ${node.name} gave ${status} ${text}`);
    };
    try {
      await Promise.all(nodes.map(refuses));
      await sleep(500);
    } finally {
      database.start();
    }
  },

  // Commits then land between a request's read of the log and its fills.
  async "slow the reads"({ nodes }) {
    for (const { proxy } of nodes) proxy.maxDelay = 30;
    await sleep(3000);
    for (const { proxy } of nodes) proxy.maxDelay = 0;
  },

  async "kill memcached"({ memcacheds }, random) {
    const memcached = random.pick(memcacheds);
    memcached.signal("SIGKILL");
    await sleep(700);
    await memcached.start();
  },
  "pause memcached": ({ memcacheds }, random) => pause(random.pick(memcacheds)),
  "flush memcached": async ({ memcacheds }, random) => assert.match(await random.pick(memcacheds).ask("flush_all"), /^OK/),
};

export const SQLITE_FAULTS = {
  "kill the node": killNode,

  async "fill the disk"({ nodes: [node], database, load }) {
    const earlier = load.writes.length;
    const failed = () => load.writes.slice(earlier).filter((write) => write.error?.code === "UNAVAILABLE");
    database.fill(node.server.pid);
    try {
      await until("writes to fail as UNAVAILABLE", () => failed().length >= 5);
    } finally {
      database.free(node.server.pid);
    }
    assert(await load.postOnce(node), "a write failed after the space came back");
  },
};
