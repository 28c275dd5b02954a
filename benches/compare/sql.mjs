// Each database's own client. They return the rows, without headings.

import { run } from "./processes.mjs";

/**
 * @param {string} url
 * @param {string} work
 * @param {string} [folder]
 */
export function psql(url, work, folder) {
  return run(["psql", "-XAt", "--set=ON_ERROR_STOP=1", work, url], folder);
}

/**
 * @param {string} url
 * @param {string} statements
 */
export function mariadb(url, statements) {
  const { hostname, port, username, password, pathname } = new URL(url);
  const server = [`--host=${hostname}`, `--port=${port || 3306}`, `--user=${username}`];
  if (password) server.push(`--password=${decodeURIComponent(password)}`);
  return run(["mariadb", "--no-defaults", "-BN", ...server, "-e", statements, pathname.slice(1)]);
}

/** @param {string} url */
export const sqliteFile = (url) => url.slice("sqlite://".length);

/**
 * @param {string} url
 * @param {string} statements
 */
export function sqlite3(url, statements) {
  return run(["sqlite3", "-bail", "-cmd", ".timeout 10000", sqliteFile(url), statements]);
}
