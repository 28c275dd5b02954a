// Puts the database back to an earlier state under running nodes.

import assert from "node:assert/strict";

import { differences } from "./checker.mjs";
import { AUTHORS, HOME } from "./community.mjs";
import { until } from "./util.mjs";

export async function restore({ community, database, nodes, startNode, truth }) {
  const whileDown = async (action, awake) => {
    await database.crash();
    await action();
    database.start();
    for (const node of awake) await node.ready();
  };
  const write = async (word, authors) => {
    const tids = [];
    for (const [index, author] of [...authors, ...authors].entries()) {
      const post = async () => (await community.post(nodes[0], `${author} ${word}${index} #storm# @reader`, word + index)).tid;
      tids.push(await until("a write", post));
    }
    return tids;
  };
  const complaints = [];
  const compare = async (when, nodes, expected) => {
    for (const node of nodes) complaints.push(...differences(`${when}, ${node.name}`, await community.view(node, tids), expected));
  };

  const [newest] = (await truth()).publicList;
  const tids = Array.from({ length: 2 * AUTHORS.length + 1 }, (_, index) => newest.tid + index);
  const backedUp = await truth(tids);
  await whileDown(database.backUp, nodes);

  const streams = nodes.map((node) => community.listen(node, HOME, null));
  for (const expect of streams) await expect((event) => event.type === "CaughtUp", "CaughtUp");
  const lost = await write("lost", AUTHORS);
  await until("a delete", () => community.delete(nodes[0], newest));
  const { syncCursor } = await streams[0]((event) => event.type === "PostRemoved", "the removal");
  // A new node has to fill everything, and so leaves the doomed history in memcached.
  const cached = [...nodes, await startNode("a node started before the restore")];
  await compare("before the restore", cached, await truth(tids));

  // One node sleeps until the lost ids are in use again, so it never sees the log go back.
  const [sleeper, awake] = [nodes.at(-1), nodes.slice(0, -1)];
  sleeper.signal("SIGSTOP");
  await whileDown(database.restore, awake);
  awake.push(await startNode("a node started after the restore"));
  await compare("after the restore", awake, backedUp);

  assert.deepEqual(await write("kept", AUTHORS.toReversed()), lost, "the new posts did not reuse the lost ids");
  sleeper.signal("SIGCONT");
  const everyone = [sleeper, ...awake, cached.at(-1), await startNode("a node started last")];
  await compare("after new writes", everyone, await truth(tids));

  for (const expect of streams) await expect((event) => event.reason === "HISTORY_CHANGED", "FeedReset on an open stream");
  await community.listen(nodes[0], HOME, syncCursor)((event) => event.type === "FeedReset", "FeedReset for a lost cursor");
  return complaints;
}
