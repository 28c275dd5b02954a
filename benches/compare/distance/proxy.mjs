// Makes a server seem far away: node proxy.mjs HOST PORT MILLISECONDS
//
// It holds each chunk of a reply for the whole delay, whatever else it is holding. Neither end can
// tell that from half each way, and it needs half the wake-ups.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Worker, isMainThread, parentPort } from "node:worker_threads";

/** @import { AddressInfo, Socket } from "node:net" */

/** In milliseconds, and the same in every thread. */
const now = () => Number(process.hrtime.bigint()) / 1e6;

/** Timers have whole milliseconds, and fire sooner in a busy process. A thread sleeps exactly. */
function beAlarm() {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  parentPort?.on("message", (due) => {
    Atomics.wait(cell, 0, 0, due - now());
    parentPort?.postMessage(null);
  });
}

/**
 * @param {string} host
 * @param {number} port
 * @param {number} delay
 */
async function beProxy(host, port, delay) {
  /** @type {{ due: number, client: Socket, chunk?: Buffer }[]} Soonest first. No chunk is the end. */
  const held = [];
  const alarm = new Worker(new URL(import.meta.url));
  await once(alarm, "online");
  alarm.on("message", () => {
    const time = now();
    const waiting = held.findIndex(({ due }) => due > time);
    for (const { client, chunk } of held.splice(0, waiting < 0 ? held.length : waiting))
      if (chunk) client.write(chunk);
      else client.end();
    if (held.length) alarm.postMessage(held[0].due);
  });

  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ host, port, noDelay: true });
    /** @param {Buffer} [chunk] */
    const hold = (chunk) => {
      if (held.push({ due: now() + delay, client, chunk }) === 1) alarm.postMessage(held[0].due);
    };
    server.on("data", hold).on("close", () => hold());
    client.on("data", (chunk) => server.write(chunk)).on("close", () => server.end());
    // A close follows.
    for (const socket of [client, server]) socket.on("error", () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const address = /** @type {AddressInfo} */ (proxy.address());
  console.log(`The proxy is listening on tcp://127.0.0.1:${address.port}`);
}

const [host, port, delay] = process.argv.slice(2);
if (isMainThread) await beProxy(host, Number(port), Number(delay));
else beAlarm();
