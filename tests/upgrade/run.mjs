// Upgrades a running installation of release 0.1.0, on each database named. Start it with
// scripts/test-upgrade.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";

import { startDatabase, startMemcached } from "../faults/storage.mjs";
import { cleanUp, defer } from "../faults/util.mjs";
import { upgrade } from "./upgrade.mjs";

const tally = { passed: 0, failed: 0 };

async function run(kind, check) {
  const folder = mkdtempSync(`${tmpdir()}/tidings-upgrade.`);
  defer(() => rmSync(folder, { recursive: true, force: true }));
  const memcached = await startMemcached();
  if (kind === "sqlite") {
    const [url, spareUrl] = ["t", "spare"].map((name) => `sqlite://${folder}/${name}.db`);
    return upgrade({ isShared: false, folder, memcached, url, spareUrl: async () => spareUrl }, check);
  }
  const spareUrl = async () => (await startDatabase(kind)).url();
  return upgrade({ isShared: true, folder, memcached, url: (await startDatabase(kind)).url(), spareUrl }, check);
}

for (const kind of process.argv.slice(2)) {
  const fail = (name, error) => {
    tally.failed++;
    console.log(`FAILED ${kind}: ${name}\n${error.stack.replace(/^/gm, "  ")}`);
  };
  /** One failed check does not stop the rest. What `body` returns is printed. */
  const check = async (name, body) => {
    try {
      const note = await body();
      tally.passed++;
      console.log(`ok ${kind}: ${name}${note ? ` (${note})` : ""}`);
    } catch (error) {
      fail(name, error);
    }
  };
  await run(kind, check).catch((error) => fail("the run", error));
  cleanUp();
}
console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exit(tally.failed ? 1 : 0);
