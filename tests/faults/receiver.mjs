// A webhook's receiver that fails now and then, and records what it was sent. It judges nothing.

import { once } from "node:events";
import { createServer } from "node:http";

import { defer, now } from "./util.mjs";

export const WEBHOOK_TIMEOUT = 1000;

const accept = (response) => response.writeHead(204).end();
export const FAILURES = {
  "500s": (response) => response.writeHead(500).end(),
  "dropped connections": (response) => response.destroy(),
  hangs() {},
};
/** The most requests between two failures. Each holds up every later event, so they are rare. */
const LONGEST_CALM = 300;

/**
 * While `holds` is set, requests go unanswered. Whoever set it can call a delivery's `accept`, which
 * does nothing once the sender has given up.
 */
export async function startReceiver(random) {
  const receiver = { url: "", deliveries: [], holds: false };
  const deck = [];
  let calm = random.below(LONGEST_CALM / 10);
  const receive = (request, response, body) => {
    const delivery = { headers: request.headers, body, socket: request.socket, arrived: now(), clock: Date.now(), accepted: Infinity, isOpen: true };
    response.on("close", () => (delivery.isOpen = false));
    delivery.accept = () => {
      if (!delivery.isOpen) return;
      delivery.accepted = now();
      accept(response);
    };
    receiver.deliveries.push(delivery);
    if (receiver.holds) return;
    if (calm-- > 0) return delivery.accept();
    if (!deck.length) deck.push(...Object.keys(FAILURES));
    [delivery.failure] = deck.splice(random.below(deck.length), 1);
    FAILURES[delivery.failure](response);
    // Every sort comes early, so that a short run has them all.
    calm = random.below(receiver.deliveries.length < LONGEST_CALM / 5 ? LONGEST_CALM / 20 : LONGEST_CALM);
  };
  const server = createServer({ noDelay: true }, (request, response) => {
    // A sender may die in the middle of a request.
    request.toArray().then((chunks) => receive(request, response, Buffer.concat(chunks).toString()), () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(() => server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${server.address().port}/`;
  return receiver;
}
