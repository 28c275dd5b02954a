// A failover behind one host name: the old host turns read-only and keeps its connections, and the
// name leads to another.

import assert from "node:assert/strict";

import { signIn } from "../clients/server.mjs";
import { Node } from "./node.mjs";
import { startProxy } from "./proxy.mjs";
import { startDatabase } from "./storage.mjs";
import { runProgram, until } from "./util.mjs";

const shell = async (script) => (await runProgram("bash", ["-eo", "pipefail", "-c", script])).stdout.trim();
const mariadb = (program, { port }) => `${program} --no-defaults -uroot -h127.0.0.1 -P${port} tidings`;

const TOOLS = {
  postgres: {
    dump: (host) => `pg_dump '${host.url()}'`,
    client: (host) => `psql -XqAt '${host.url()}'`,
    demote: "ALTER SYSTEM SET default_transaction_read_only = on; SELECT pg_reload_conf();",
  },
  mariadb: {
    dump: (host) => mariadb("mariadb-dump", host),
    client: (host) => `${mariadb("mariadb", host)} --skip-column-names`,
    demote: "SET GLOBAL read_only = 1;",
  },
};

export async function failOverBehindOneName(kind, binary, random) {
  const [old, promoted] = await Promise.all([startDatabase(kind), startDatabase(kind)]);
  const { dump, client, demote } = TOOLS[kind];
  const sql = (host, statements) => shell(`echo "${statements}" | ${client(host)}`);
  const name = await startProxy(old.port, random.fork());
  const node = await Node.start("the node", binary, ["--database-url", old.url(name.port), "--media-url", `${old.folder}/pictures`]);
  const token = await signIn(node.server, "register", "ann");

  await shell(`${dump(old)} | ${client(promoted)}`);
  await sql(old, demote);
  name.target = promoted.port;

  const post = async () => (await node.ask(token, 'mutation { createPost(input: { content: "hi" }) { post { tid } } }', 10_000)).data;
  await until("a write on the new host", async () => (await post()) && (await sql(promoted, "SELECT COUNT(*) FROM posts")) !== "0");

  // The node has followed the database there, so it is no copy, and keeps its store.
  await until("another node to start", async () => {
    const other = await Node.start("another node", binary, node.flags).catch(() => null);
    await other?.kill();
    return other;
  });
  assert.ok(await post());
  return [];
}
