// Seeded choice, bounded waiting, and cleaning up.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export { sleep };
export const runProgram = promisify(execFile);
export const now = () => performance.now();

/** Mulberry32. A seed fixes the choices, though not how the processes interleave. */
export function seeded(seed) {
  const below = (limit) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)], fork: () => seeded(below(2 ** 32)) };
}

/** Returns the probe's first truthy answer. */
export async function until(what, probe, seconds = 30) {
  for (const deadline = now() + seconds * 1000; now() < deadline; await sleep(20)) {
    const answer = await probe();
    if (answer) return answer;
  }
  throw new Error(`waited ${seconds} s for ${what}`);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const cleanups = [];

/** Cleanups are synchronous, so that they also run when this process exits. */
export const defer = (cleanup) => cleanups.push(cleanup);

export function cleanUp() {
  while (cleanups.length) {
    try {
      cleanups.pop()();
    } catch (error) {
      console.error(`Could not clean up: ${error.message}`);
    }
  }
}

process.on("exit", cleanUp);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
