// A streaming replica of a throwaway PostgreSQL, which can be held back and promoted.

import { spawn } from "node:child_process";
import fs from "node:fs";
import { dirname } from "node:path";

import { defer, freePort, runProgram, until } from "./util.mjs";

/** Runs each statement apart, and returns the rows as text. */
export async function sql(url, ...statements) {
  const commands = statements.map((statement) => `--command=${statement}`);
  return (await runProgram("psql", ["-XAtq", "--set=ON_ERROR_STOP=1", ...commands, url], { timeout: 30_000 })).stdout.trim();
}

export const configure = (url, setting, value) => sql(url, `ALTER SYSTEM SET ${setting} = '${value}'`, "SELECT pg_reload_conf()");

export const logPosition = async (url) => Number(await sql(url, "SELECT position FROM head"));

/** The primary knows it by `name`. */
export async function startReplica(primary, name) {
  const { executable, folder } = primary;
  const { uid, gid } = fs.statSync(folder);
  const owner = { cwd: folder, uid, gid };
  const [data, port] = [`${folder}/${name}`, await freePort()];
  const source = `--dbname=${primary.url()}&application_name=${name}`;
  await runProgram(`${dirname(executable)}/pg_basebackup`, [source, `--pgdata=${data}`, "--write-recovery-conf", "--checkpoint=fast", "--no-sync"], owner);
  const flags = ["-D", data, "-h", "127.0.0.1", "-p", port, "-k", folder, "-c", "max_connections=500"];
  const { pid } = spawn(executable, flags, { ...owner, stdio: "ignore" });

  const signal = (signalName) => {
    process.kill(pid, signalName);
    for (const child of fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? []) {
      try {
        process.kill(Number(child), signalName);
      } catch {
        // It has ended since.
      }
    }
  };
  defer(() => {
    signal("SIGCONT");
    process.kill(pid, "SIGQUIT");
  });

  const url = primary.url(port);
  const receiving = () => sql(url, "SELECT status FROM pg_stat_wal_receiver");
  await until(`the ${name} to stream`, async () => (await receiving().catch(() => "")) === "streaming");
  return {
    address: `127.0.0.1:${port}`,
    url,
    signal,
    /** It goes on answering, and hears no more from the primary. */
    async cutOff() {
      await configure(url, "primary_conninfo", "");
      await until(`the ${name} to stop streaming`, async () => !(await receiving()));
    },
    /** Waits until it has applied the primary's write-ahead log that far. */
    replay: (lsn) => until(`the ${name} to replay ${lsn}`, () => sql(url, `SELECT 1 WHERE pg_last_wal_replay_lsn() >= '${lsn}'`)),
    promote: () => sql(url, "SELECT pg_promote()"),
  };
}
