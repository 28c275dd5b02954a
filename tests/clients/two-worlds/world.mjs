// One server, and the ids that it gave to the model's items.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

import { BINARY, ENVIRONMENT, serve, signIn } from "../server.mjs";
import { BACK_END, PUBLIC, USERS, VIEWER } from "./model.mjs";
import { call, ROOTS } from "./selections.mjs";

const LIMITS = { tokens: 1e6, depth: 50, fields: 1e7, aliases: 1e6, cost: 1e15 };
const FLAGS = [...Object.entries(LIMITS).map(([name, limit]) => `--max-${name}=${limit}`), "--request-timeout=60s"];
const UNUSED_IDS = 1_000_000;
/** Everyone uploads the same bytes, which must not tie one upload to another. */
const PNG = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==", "base64");

export const globalId = (type, number) => Buffer.from(`${type}:${number}`).toString("base64url");
const rowNumber = (id) => Number(Buffer.from(id, "base64url").toString().split(":")[1]);

export class World {
  tokens = {};
  /** By global id, posts also by their time, and pictures by their names. */
  items = new Map();
  highestPost = 0;
  /** By type, for those that share their sequence with many other rows. */
  rowNumbers = { Comment: [], UserList: [], Community: [] };
  #numbers = new Map();
  #times = new Map();
  #addresses = new Map();
  #agent = new Agent({ keepAlive: true });

  static async start(t, flags, admins, hasSecrets) {
    const world = Object.assign(new World(), { hasSecrets });
    const folder = await mkdtemp(join(tmpdir(), "tidings-two-worlds-"));
    const database = `--database-url=sqlite://${folder}/t.db`;
    const started = serve(BINARY, [database, ...FLAGS, ...flags], t.signal);
    t.after(async () => {
      world.#agent.destroy();
      await Promise.allSettled([started.then((server) => server.stop())]);
      await rm(folder, { recursive: true });
    });
    world.server = await started;
    for (const name of USERS) world.tokens[name] = await signIn(world.server, "register", name);
    const command = (...words) => promisify(execFile)(BINARY, [...words, database], { env: ENVIRONMENT });
    world.tokens[BACK_END] = (await command("key", "issue", BACK_END, "--scopes=users,act")).stdout.trim();
    for (const name of admins) {
      await command("admin", "grant", name);
      while (!(await world.read(name, "{ viewer { isAdmin } }")).viewer.isAdmin);
    }
    return world;
  }

  /** What this world never had gets a row number that nothing has. */
  numberOf = (item) => {
    if (!this.#numbers.has(item)) this.#learn(item, UNUSED_IDS + this.#numbers.size);
    return this.#numbers.get(item);
  };

  /** What stands in an argument for an item, for `{ timeOf: post }`, or for a poll's option. */
  spell(value) {
    if (value?.timeOf) return this.#times.get(value.timeOf);
    if (value?.places) return globalId("PollOption", `${this.numberOf(value.poll)}:0:${value.places[+this.hasSecrets]}`);
    if (value?.type === "Picture") return this.#addresses.get(value) ?? `${this.server.origin}/media/${"0".repeat(32)}_full.png`;
    if (value?.type === "Community") return this.globalIdOf(value);
    return value?.label ? String(this.numberOf(value)) : value;
  }

  globalIdOf(item) {
    return globalId(item.type, this.numberOf(item));
  }

  #learn(item, number) {
    this.#numbers.set(item, number);
    this.items.set(globalId(item.type, number), item);
  }

  /** `name` is null for no one. */
  ask(name, query) {
    const headers = { "content-type": "application/json", ...(name && { authorization: `Bearer ${this.tokens[name]}` }) };
    return new Promise((resolve, reject) => {
      request(this.server.url, { method: "POST", agent: this.#agent, headers }, (reply) => resolve(json(reply)))
        .on("error", reject)
        .end(JSON.stringify({ query }));
    });
  }

  async read(name, query) {
    const { data, errors } = await this.ask(name, query);
    assert.equal(errors, undefined, `${query.slice(0, 200)} as ${name}: ${JSON.stringify(errors)}`);
    return data;
  }

  async perform({ actor, name, input, made, next }) {
    if (name === "upload") return this.#upload(actor, made);
    const field = call(ROOTS.mutation[name], { input }, this);
    const selection = made ? (made.type === "UserList" ? "made: list { id }" : `made: ${made.type.toLowerCase()} { id createdAt }`) : "";
    const { payload } = await this.read(actor, `mutation { payload: ${field} { ${selection} userErrors { code message } } }`);
    const expected = made?.type === "Submission" && !input.publishAt ? ["HELD_FOR_REVIEW"] : [];
    assert.deepEqual(payload.userErrors.map(({ code }) => code), expected, `${field} as ${actor}: ${JSON.stringify(payload.userErrors)}`);
    if (made) this.#made(made, payload.made);
    if (next) await this.perform(next);
  }

  async #upload(actor, picture) {
    const headers = { authorization: `Bearer ${this.tokens[actor]}` };
    const answer = await (await fetch(`${this.server.origin}/media`, { method: "POST", headers, body: PNG })).json();
    assert.ok(answer.url, JSON.stringify(answer));
    this.#addresses.set(picture, answer.url);
    this.items.set(answer.id, picture);
  }

  /** Labels what a mutation made outside the model. */
  adopt(payload, label) {
    for (const object of [payload?.post, payload?.comment, payload?.list, payload?.community, payload?.submission, payload?.submission?.post]) {
      if (object && !this.items.has(object.id)) this.#made({ type: object.__typename, label, audience: PUBLIC, author: VIEWER, owner: VIEWER }, object);
    }
  }

  #made(item, { id, createdAt }) {
    this.#learn(item, rowNumber(id));
    if (item.type === "Submission") return;
    if (item.type !== "Post") return void this.rowNumbers[item.type].push(rowNumber(id));
    this.highestPost = rowNumber(id);
    this.items.set(createdAt, item);
    this.#times.set(item, createdAt);
  }

  async syncCursor() {
    return (await this.read(null, "{ publicTimeline(first: 1) { syncCursor } }")).publicTimeline.syncCursor;
  }
}
