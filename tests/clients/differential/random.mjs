// Seeded choices, so that a failure can be had again.

import { createHash } from "node:crypto";

/** Each case has a stream of its own, so it does not depend on how many came before. */
export function seeded(seed, index) {
  let state = createHash("sha256").update(`${seed} ${index}`).digest().readInt32LE();
  // Mulberry32.
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (odds) => next() < odds,
    pick: (items) => items[between(0, items.length - 1)],
    some: (least, most, make) => Array.from({ length: between(least, most) }, make),
    shuffle: (items) =>
      items.map((item) => [next(), item]).sort(([a], [b]) => a - b).map(([, item]) => item),
  };
}
