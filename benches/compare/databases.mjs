// A community that a section may add to, in each of the databases that `--databases` chooses.

import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";

import { writePosts } from "./community.mjs";
import { checkNames, options } from "./options.mjs";
import { TIDINGS, run } from "./processes.mjs";
import { mariadb, psql, sqlite3, sqliteFile } from "./sql.mjs";

/**
 * @typedef {object} Database
 * @property {string} name
 * @property {(dataset: import("./dataset.mjs").Dataset) => Promise<string>} open Gives the URL.
 * @property {(url: string, statements: string) => Promise<string>} sql
 * @property {(url: string) => Promise<unknown>} settle Does now what writes have left for later.
 * @property {(url: string) => Promise<unknown>} close
 */

/** @type {Database} */
export const SQLITE = {
  name: "SQLite",
  open: (dataset) => dataset.sqliteCopy(),
  sql: sqlite3,
  settle: (url) => run(["sync", sqliteFile(url)]),
  close: (url) => rm(dirname(sqliteFile(url)), { recursive: true }),
};

/** @type {Database} */
export const POSTGRES = {
  name: "PostgreSQL",
  open: (dataset) => dataset.postgresCopy(),
  sql: (url, statements) => psql(url, `--command=${statements}`),
  async settle(url) {
    await psql(url, "--command=VACUUM ANALYZE");
    await psql(url, "--command=CHECKPOINT");
  },
  close: (url) =>
    psql(options.postgres, `--command=DROP DATABASE ${url.split("/").at(-1)} WITH (FORCE)`),
};

/**
 * It has no quick way to copy a database, so what is added stays. Only `search` uses it, and that
 * adds the same posts each time.
 *
 * @type {Database}
 */
export const MARIADB = {
  name: "MariaDB",
  open: (dataset) => dataset.mariadb(),
  sql: mariadb,
  settle: async () => {},
  close: async () => {},
};

const ALL = new Map([
  ["sqlite", SQLITE],
  ["postgres", POSTGRES],
  ["mariadb", MARIADB],
]);
checkNames(options.databases, ALL);

/** @param {Database[]} supported */
export function chosen(supported) {
  const wanted = [...ALL].filter(
    ([name, database]) => options.databases.includes(name) && supported.includes(database),
  );
  for (const [name] of wanted)
    if ((name === "postgres" || name === "mariadb") && !options[name])
      throw new Error(`Give --${name} URL, or leave ${name} out of --databases.`);
  return wanted.map(([, database]) => database);
}

/**
 * @param {string} url
 * @param {Iterable<import("./community.mjs").Post>} posts
 */
export async function importPosts(url, posts) {
  const file = join(options.scratch, "more-posts.csv");
  await writePosts(file, posts);
  await run([TIDINGS, "import", file, `--database-url=${url}`]);
}
