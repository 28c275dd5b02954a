// One community, loaded into each kind of storage when it is first needed there.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Feeds } from "../peers/feeds.mjs";
import { MOST_FOLLOWED, posts, writeCommunity } from "./community.mjs";
import { options } from "./options.mjs";
import { TIDINGS, run } from "./processes.mjs";
import { Random, range } from "./random.mjs";
import { mariadb, psql } from "./sql.mjs";

const VIEWERS = 2000;
const PEER_TABLES = fileURLToPath(new URL("../peers/tables.sql", import.meta.url));

export class Dataset {
  /**
   * @param {string} graphName
   * @param {import("./community.mjs").Graph} graph
   * @param {number} postCount
   * @param {typeof posts} [generate]
   */
  constructor(graphName, graph, postCount, generate = posts) {
    this.graphName = graphName;
    this.graph = graph;
    this.userCount = graph.length - 1;
    this.postCount = postCount;
    this.generate = generate;
    this.name = `${graphName}_${this.userCount}_${postCount}`;
    this.redisUrl = `${options.redis}/${graphName === "real" ? 1 : 0}`;
    const ordinary = range(MOST_FOLLOWED + 1, this.userCount - MOST_FOLLOWED);
    const readers = ordinary.filter((user) => graph[user].length > 0);
    this.viewers = new Random(3).shuffled(readers).slice(0, VIEWERS);
  }

  /** The same users and follows, with ten times the posts. */
  tenfold() {
    return new Dataset(this.graphName, this.graph, 10 * this.postCount, this.generate);
  }

  posts() {
    return this.generate(this.userCount, this.postCount);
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

  /**
   * For a second server, or one that writes.
   *
   * @param {string} [binary] Another build.
   */
  async sqliteCopy(binary) {
    const url = await (binary ? this.sqliteFor(binary) : this.sqlite());
    const copy = join(await mkdtemp(join(options.scratch, "copy-")), "tidings.db");
    await copyFile(url.slice("sqlite://".length), copy);
    await run(["sync", copy]);
    return `sqlite://${copy}`;
  }

  postgres() {
    return this.#database("tidings", (url) => this.#importAndAnalyze(url));
  }

  /** It replaces the last copy, so that an interrupted run leaves at most one behind. */
  async postgresCopy() {
    const original = new URL(await this.postgres()).pathname.slice(1);
    const name = `copy_${this.name}`;
    await psql(options.postgres, `--command=DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    const create = `CREATE DATABASE ${name} TEMPLATE ${original} STRATEGY FILE_COPY`;
    await psql(options.postgres, `--command=${create}`);
    const url = new URL(name, options.postgres).href;
    await forgetPictures(url);
    await run([TIDINGS, "media", "claim", `--media-url=${picturesOf(url)}`, `--database-url=${url}`]);
    return url;
  }

  /**
   * A new import by this build. It replaces the last one of that name.
   *
   * @param {string} binary
   * @param {string} name
   */
  async postgresFor(binary, name) {
    const drop = `DROP DATABASE IF EXISTS ${name}_${this.name} WITH (FORCE)`;
    await psql(options.postgres, `--command=${drop}`);
    return this.#database(name, (url) => this.#importAndAnalyze(url, binary));
  }

  /** MariaDB cannot rename a database, so a comment says that it is whole. */
  async mariadb() {
    const name = `tidings_${this.name}`;
    const url = new URL(name, options.mariadb).href;
    const isWhole = `SELECT 1 FROM information_schema.schemata
      WHERE schema_name = '${name}' AND schema_comment = 'whole'`;
    if (await mariadb(options.mariadb, isWhole)) return url;
    console.error(`Loading ${name} into MariaDB`);
    await mariadb(options.mariadb, `CREATE OR REPLACE DATABASE ${name}`);
    await this.#import(url);
    await mariadb(url, `ANALYZE TABLE posts; ALTER DATABASE ${name} COMMENT 'whole'`);
    return url;
  }

  peerPostgres() {
    return this.#database("peer", async (url) =>
      psql(url, `--file=${PEER_TABLES}`, await this.files()),
    );
  }

  /** The caller closes it. */
  async feeds() {
    const feeds = new Feeds(this.redisUrl);
    if ((await feeds.redis.dbsize()) === 0) {
      console.error(`Fanning out ${this.name}`);
      await feeds.fill(this.graph, [...this.posts()]);
    }
    return feeds;
  }

  files() {
    return this.#folder("csv", (folder) => writeCommunity(folder, this.graph, this.posts()));
  }

  async #sqliteFile(binary = TIDINGS, kind = "sqlite") {
    const fill = (/** @type {string} */ folder) =>
      this.#import(`sqlite://${folder}/tidings.db`, binary);
    return join(await this.#folder(kind, fill), "tidings.db");
  }

  /** @param {string} url */
  async #import(url, binary = TIDINGS) {
    await forgetPictures(url.replace(/_partial$/, ""));
    await run([binary, "import", await this.files(), `--database-url=${url}`]);
  }

  /** @param {string} url */
  async #importAndAnalyze(url, binary = TIDINGS) {
    await this.#import(url, binary);
    await psql(url, "--command=VACUUM ANALYZE");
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
   * Like a folder, it gets its name once it is whole, since a server may outlive a run.
   *
   * @param {string} owner
   * @param {(url: string) => Promise<unknown>} fill
   */
  async #database(owner, fill) {
    const name = `${owner}_${this.name}`;
    const url = new URL(name, options.postgres).href;
    const exists = `--command=SELECT 1 FROM pg_database WHERE datname = '${name}'`;
    if (await psql(options.postgres, exists)) return url;
    console.error(`Loading ${name} into PostgreSQL`);
    const partial = `${name}_partial`;
    await psql(options.postgres, `--command=DROP DATABASE IF EXISTS ${partial} WITH (FORCE)`);
    await psql(options.postgres, `--command=CREATE DATABASE ${partial}`);
    await fill(new URL(partial, options.postgres).href);
    await psql(options.postgres, `--command=ALTER DATABASE ${partial} RENAME TO ${name}`);
    await psql(url, "--command=CHECKPOINT");
    return url;
  }
}

/** @param {string} url */
export const picturesOf = (url) => join(options.data, "pictures", url.split("/").at(-1) ?? "");

/**
 * A new database is refused the store that an earlier one of its name has marked.
 *
 * @param {string} url
 */
const forgetPictures = (url) => rm(picturesOf(url), { recursive: true, force: true });

/**
 * Each table is its header and its rows.
 *
 * @type {(url: string, tables: Record<string, string[]>, binary?: string) => Promise<void>}
 */
export async function importTables(url, tables, binary = TIDINGS) {
  const folder = await mkdtemp(join(options.scratch, "tables-"));
  for (const [name, rows] of Object.entries(tables)) await writeFile(join(folder, `${name}.csv`), rows.join("\n"));
  await run([binary, "import", folder, `--database-url=${url}`]);
}
