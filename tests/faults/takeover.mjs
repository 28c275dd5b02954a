// Kills the node that is sending to the webhook, in the middle of a delivery.

import { now, until } from "./util.mjs";

const delivered = (nodes) => Promise.all(nodes.map((node) => node.metric("tidings_webhook_deliveries_total")));

/**
 * The sender can change at any moment, so the receiver holds it still. The node whose count rises for
 * one delivery is also the one that waits for the next, if that came over the same connection.
 */
async function catchSender(nodes, { deliveries }) {
  const held = () => until("a delivery to hold", () => deliveries.findLast(({ isOpen, accepted, failure }) => isOpen && accepted === Infinity && !failure));
  const first = await held();
  const before = await delivered(nodes);
  first.accept();
  const second = await held();
  const after = await delivered(nodes);
  const senders = nodes.filter((_, index) => after[index] > before[index]);
  return senders.length === 1 && second.socket === first.socket && second.isOpen && senders[0];
}

export async function killSender({ nodes, app: { receiver, takeovers } }) {
  receiver.holds = true;
  let sender;
  try {
    sender = await until("the sender to be known", () => catchSender(nodes, receiver));
  } finally {
    receiver.holds = false;
  }
  const killed = now();
  await sender.kill();
  try {
    const others = nodes.filter((node) => node !== sender);
    const before = await delivered(others);
    const next = await until("another node to send", () => receiver.deliveries.find(({ arrived }) => arrived > killed));
    await until("another node to count a delivery", async () => (await delivered(others)).some((count, index) => count > before[index]));
    // Only reported, since a busy machine can stretch it.
    takeovers.push(Math.round(next.arrived - killed));
  } finally {
    await sender.start();
  }
}
