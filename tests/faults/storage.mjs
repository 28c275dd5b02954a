// Throwaway databases and memcached servers that can be broken and mended.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";

import { REPOSITORY } from "../clients/server.mjs";
import { defer, freePort, runProgram, until } from "./util.mjs";

const remove = (path) => fs.rmSync(path, { recursive: true, force: true, maxRetries: 5 });

const LAUNCH = `set -e; source scripts/lib/databases.sh; DATABASE_DURABLE=1 start_database "$0" >&2
  echo "$DATABASE_PIDS $DATABASE_SERVER_URL $DATABASE_FOLDERS"; wait 2>/dev/null`;

export async function startDatabase(kind) {
  const stdio = ["ignore", "pipe", "inherit"];
  let child = spawn("bash", ["-c", LAUNCH, kind], { cwd: REPOSITORY, stdio });
  let exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error(`${kind} did not start`);
  const [, first, url, folder] = /^(\d+) (\S+) (.+)$/.exec(line);
  let pid = Number(first);
  // Both are crashes. PostgreSQL's children would outlive a SIGKILL.
  const signal = kind === "postgres" ? "SIGQUIT" : "SIGKILL";
  defer(() => remove(folder));
  defer(() => pid && process.kill(pid, signal));

  const [program, ...flags] = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").filter(Boolean);
  const executable = fs.readlinkSync(`/proc/${pid}/exe`);
  const { uid, gid } = fs.statSync(folder);
  const { port, username } = new URL(url);
  if (kind === "mariadb") {
    await runProgram("mariadb-admin", ["--no-defaults", `--socket=${folder}/socket`, "-uroot", "create", "tidings"]);
  }
  return {
    port: Number(port),
    executable,
    folder,
    url: (via = port) =>
      kind === "postgres"
        ? `postgres://${username}@127.0.0.1:${via}/postgres?sslmode=disable`
        : `mysql://${username}@127.0.0.1:${via}/tidings?ssl-mode=DISABLED`,
    async crash() {
      process.kill(pid, signal);
      pid = null;
      await exited;
    },
    start() {
      child = spawn(executable, flags, { argv0: program, cwd: folder, uid, gid, stdio: "ignore" });
      exited = once(child, "exit");
      pid = child.pid;
    },
    backUp: () => runProgram("cp", ["-a", `${folder}/data`, `${folder}/backup`]),
    restore() {
      remove(`${folder}/data`);
      fs.renameSync(`${folder}/backup`, `${folder}/data`);
    },
  };
}

/** A SQLite file on a disk that can fill: a tmpfs or, without the right to mount, a size limit. */
export function startSqlite(binary, megabytes) {
  const folder = fs.mkdtempSync(`${tmpdir()}/tidings-sqlite.`);
  defer(() => remove(folder));
  const disk = `${folder}/disk`;
  fs.mkdirSync(disk);
  const url = () => `sqlite://${disk}/t.db`;
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "tmpfs", disk]).status === 0) {
    defer(() => execFileSync("umount", ["--lazy", disk]));
    // It is meant to fail, for want of space.
    const fill = () => spawnSync("dd", ["if=/dev/zero", `of=${disk}/ballast`, "bs=1M", `count=${megabytes}`]);
    return { url, folder, binary, fill, free: () => remove(`${disk}/ballast`) };
  }
  const wrapper = `${folder}/tidings`;
  fs.writeFileSync(wrapper, `#!/bin/sh\ntrap '' XFSZ\nexec "${binary}" "$@"\n`, { mode: 0o755 });
  const limit = (size) => (pid) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${size}:`]);
  return { url, folder, binary: wrapper, fill: limit(4096), free: limit("unlimited") };
}

export async function startMemcached() {
  const port = await freePort();
  let child;
  defer(() => child.kill("SIGKILL"));
  const memcached = {
    address: `127.0.0.1:${port}`,
    signal: (name) => child.kill(name),
    async start() {
      child = spawn("memcached", ["-l", "127.0.0.1", "-p", port, "-t", "1", "-u", "nobody"], { stdio: "ignore" });
      await until("memcached to start", () => memcached.ask("version").catch(() => false));
    },
    async ask(command) {
      const socket = connect(port, "127.0.0.1");
      socket.write(`${command}\r\nquit\r\n`);
      return (await socket.toArray()).join("");
    },
    hits: async () => Number(/get_hits (\d+)/.exec(await memcached.ask("stats"))[1]),
  };
  await memcached.start();
  return memcached;
}
