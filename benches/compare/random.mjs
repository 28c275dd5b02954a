// Seeded draws, so that the same options give the same community and the same requests.

export class Random {
  #state;

  /** @param {number} seed */
  constructor(seed) {
    this.#state = seed;
  }

  /** Above 0 and below 1: a Weyl sequence through MurmurHash3's finaliser. */
  fraction() {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }

  /** @param {number} bound */
  below(bound) {
    return Math.floor(this.fraction() * bound);
  }

  /**
   * @param {number} mean Of the logarithm, whose deviation is 1.
   */
  logNormal(mean) {
    const radius = Math.sqrt(-2 * Math.log(this.fraction()));
    return Math.exp(mean + radius * Math.cos(2 * Math.PI * this.fraction()));
  }

  /** @param {number[]} items */
  shuffled(items) {
    const keyed = items.map((item) => ({ item, key: this.fraction() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }

  /**
   * Makes a draw in which the item of rank r has the weight r to the power of minus `skew`.
   *
   * @param {number[]} ranked
   * @param {number} skew
   * @returns {() => number}
   */
  zipf(ranked, skew) {
    let total = 0;
    const reach = Float64Array.from(ranked, (_, index) => (total += (index + 1) ** -skew));
    return () => {
      const point = this.fraction() * total;
      let [low, high] = [0, reach.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (reach[middle] < point) low = middle + 1;
        else high = middle;
      }
      return ranked[low];
    };
  }
}

/**
 * @param {number} first
 * @param {number} count
 */
export function range(first, count) {
  return Array.from({ length: count }, (_, index) => first + index);
}
