// One community, loaded into each kind of storage when it is first needed there.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Feeds } from "../peers/feeds.mjs";
import { MOST_FOLLOWED, posts, writeCommunity } from "./community.mjs";
import { options } from "./options.mjs";
import { TIDINGS, run } from "./processes.mjs";
import { Random, range } from "./random.mjs";

const VIEWERS = 2000;
const PEER_TABLES = fileURLToPath(new URL("../peers/tables.sql", import.meta.url));

export class Dataset {
  /**
   * @param {"standard" | "real"} graphName
   * @param {import("./community.mjs").Graph} graph
   * @param {number} postCount
   */
  constructor(graphName, graph, postCount) {
    this.graphName = graphName;
    this.graph = graph;
    this.userCount = graph.length - 1;
    this.postCount = postCount;
    this.name = `${graphName}_${this.userCount}_${postCount}`;
    this.redisUrl = `${options.redis}/${graphName === "real" ? 1 : 0}`;
    const ordinary = range(MOST_FOLLOWED + 1, this.userCount - MOST_FOLLOWED);
    const readers = ordinary.filter((user) => graph[user].length > 0);
    this.viewers = new Random(3).shuffled(readers).slice(0, VIEWERS);
  }

  /** The same users and follows, with ten times the posts. */
  tenfold() {
    return new Dataset(this.graphName, this.graph, 10 * this.postCount);
  }

  async sqlite() {
    return `sqlite://${await this.#sqliteFile()}`;
  }

  /**
   * Another build imports its own, since it may not read what this one has written or migrated.
   *
   * @param {string} binary
   */
  async sqliteFor(binary) {
    const digest = createHash("sha256").update(await readFile(binary));
    const kind = `sqlite_${digest.digest("hex").slice(0, 12)}`;
    return `sqlite://${await this.#sqliteFile(binary, kind)}`;
  }

  /** For a second server, or one that writes. */
  async sqliteCopy() {
    const copy = join(await mkdtemp(join(options.scratch, "copy-")), "tidings.db");
    await copyFile(await this.#sqliteFile(), copy);
    await run(["sync", copy]);
    return `sqlite://${copy}`;
  }

  postgres() {
    return this.#database("tidings", async (url) => {
      await this.#import(url);
      await psql(url, "--command=VACUUM ANALYZE");
    });
  }

  peerPostgres() {
    return this.#database("peer", async (url) =>
      psql(url, `--file=${PEER_TABLES}`, await this.#files()),
    );
  }

  /** The caller closes it. */
  async feeds() {
    const feeds = new Feeds(this.redisUrl);
    if ((await feeds.redis.dbsize()) === 0) {
      console.error(`Fanning out ${this.name}`);
      await feeds.fill(this.graph, [...posts(this.userCount, this.postCount)]);
    }
    return feeds;
  }

  #files() {
    return this.#folder("csv", (folder) => writeCommunity(folder, this.graph, this.postCount));
  }

  async #sqliteFile(binary = TIDINGS, kind = "sqlite") {
    const fill = (/** @type {string} */ folder) =>
      this.#import(`sqlite://${folder}/tidings.db`, binary);
    return join(await this.#folder(kind, fill), "tidings.db");
  }

  /** @param {string} url */
  async #import(url, binary = TIDINGS) {
    await run([binary, "import", await this.#files(), `--database-url=${url}`]);
  }

  /**
   * It gets its name once it is whole, so `--data` never reuses half of one.
   *
   * @param {string} kind
   * @param {(folder: string) => Promise<void>} fill
   */
  async #folder(kind, fill) {
    const folder = join(options.data, `${this.name}_${kind}`);
    if (existsSync(folder)) return folder;
    console.error(`Writing ${this.name} as ${kind}`);
    const partial = `${folder}.partial`;
    await rm(partial, { recursive: true, force: true });
    await mkdir(partial, { recursive: true });
    await fill(partial);
    await rename(partial, folder);
    return folder;
  }

  /**
   * @param {string} owner
   * @param {(url: string) => Promise<unknown>} fill
   */
  async #database(owner, fill) {
    const name = `${owner}_${this.name}`;
    const url = new URL(name, options.postgres).href;
    const exists = `--command=SELECT 1 FROM pg_database WHERE datname = '${name}'`;
    if (await psql(options.postgres, exists)) return url;
    console.error(`Loading ${name} into PostgreSQL`);
    await psql(options.postgres, `--command=CREATE DATABASE ${name}`);
    await fill(url);
    await psql(url, "--command=CHECKPOINT");
    return url;
  }
}

/**
 * @param {string} url
 * @param {string} work
 * @param {string} [folder]
 */
function psql(url, work, folder) {
  return run(["psql", "-XAt", "--set=ON_ERROR_STOP=1", work, url], folder);
}
