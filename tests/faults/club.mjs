// People apart from the others, who use each feature in turn. Every write is repeated until it is
// acknowledged, and must then show, once, through whichever node is asked.

import assert from "node:assert/strict";
import { sleep, until } from "./util.mjs";

/** Longer than any fault, so that no request lands after its sender has moved on. */
const PATIENCE = 30_000;

export class Club {
  /** How often each mutation was acknowledged. */
  done = new Map();
  repeats = 0;
  userIds = new Set();
  #names = 0;

  constructor(nodes, key, random) {
    Object.assign(this, { nodes, key, random });
  }

  unique(prefix) {
    return `${prefix}${++this.#names}x`;
  }

  /** Its events are of its own people, or of no one's. */
  caused({ actorId, userId }) {
    return (!actorId && !userId) || this.userIds.has(actorId) || this.userIds.has(userId);
  }

  async person() {
    const name = this.unique("club");
    const { user } = await this.write(this.key, "upsertUser", `externalId: "${name}", name: "${name}"`, "user { id }");
    this.userIds.add(user.id);
    const { token } = await this.write(this.key, "issueToken", `externalId: "${name}"`, "token");
    return [token, user.id, name];
  }

  /** Only a repeat may be refused, since the first try may have landed. */
  async write(token, mutation, input, fields) {
    const payload = await this.attempt(token, mutation, input, fields);
    if (payload.tries === 1) assert.deepEqual(payload.userErrors, [], `${mutation} was refused: ${payload.userErrors[0]?.message}`);
    return payload;
  }

  /** Gives the first payload that comes, and the number of `tries` that it took. */
  async attempt(token, mutation, input, fields = "") {
    let tries = 0;
    const query = `mutation { payload: ${mutation}(input: { ${input} }) { ${fields} userErrors { message } } }`;
    const { payload } = await until(mutation, () => (tries++, this.#ask(token, query)), 90);
    this.repeats += tries - 1;
    this.done.set(mutation, (this.done.get(mutation) ?? 0) + 1);
    return { ...payload, tries };
  }

  /** The value at the end of a path such as `viewer { postCount }`. */
  async read(token, path) {
    const innermost = (value) => {
      if (Array.isArray(value)) return value.map(innermost);
      return value && typeof value === "object" ? innermost(Object.values(value)[0]) : value;
    };
    return innermost(await until(path, () => this.#ask(token, `{ ${path} }`), 90));
  }

  async expect(token, path, expected) {
    const found = await this.read(token, path);
    assert.deepEqual(found, expected, `wrong read: ${path} gave ${JSON.stringify(found)}, not ${JSON.stringify(expected)}`);
    await sleep(this.random.below(200));
  }

  /** The status and the body, from a node that was up. */
  http(path, options) {
    return until(path, async () => {
      const origin = this.random.pick(this.nodes).server?.origin;
      const response = await fetch(origin + path, { ...options, signal: AbortSignal.timeout(PATIENCE) }).catch(() => null);
      const body = response?.status !== 503 && (await response?.text().catch(() => null));
      return typeof body === "string" && [response.status, body];
    }, 90);
  }

  async #ask(token, query) {
    return (await this.random.pick(this.nodes).ask(token, query, PATIENCE)).data;
  }
}
