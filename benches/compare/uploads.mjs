// What one large photo costs, and what fifty at once do to memory and to a bystander.

import { readFile } from "node:fs/promises";

import { median } from "./measure.mjs";
import { standBy } from "./neighbours/bystander.mjs";
import { options } from "./options.mjs";
import { BOTH_CORES, start } from "./processes.mjs";
import { MIB, duration, figure, judged, printTable } from "./report.mjs";
import { issueTokens, serveCommand } from "./systems.mjs";

/** @import { Dataset } from "./dataset.mjs" */

const [AT_ONCE, UPLOADERS] = [50, 10];

/** @type {(origin: string, token: string, body: BodyInit) => Promise<number>} */
async function upload(origin, token, body) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${origin}/media`, { method: "POST", headers, body });
  await response.text();
  return response.status;
}

/** @param {Dataset} dataset */
export async function uploads(dataset) {
  if (!options.photo) return console.log("Left out: there is no --photo.\n");
  const photo = new Blob([await readFile(options.photo)]);
  const url = await dataset.sqliteCopy();
  const tokens = [...(await issueTokens(url, dataset.viewers)).values()];
  const server = await start(serveCommand(url), BOTH_CORES);
  const rows = [];
  for (const count of [1, AT_ONCE]) {
    const [{ pages, posts, errors }, [statuses, ms]] = await standBy(server, tokens, async () => {
      const began = performance.now();
      const sent = Array.from({ length: count }, (_, n) =>
        upload(server.origin, tokens[n % UPLOADERS], photo),
      );
      return /** @type {const} */ ([await Promise.all(sent), performance.now() - began]);
    });
    const peak = server.peakMemory() / MIB;
    rows.push([
      String(count),
      `${statuses.filter((status) => status === 200).length} in ${duration(ms)}`,
      judged(`${figure(peak)} MiB`, peak < 1024),
      `${duration(median(pages))}, ${duration(median(posts))}`,
      duration(Math.max(...pages, ...posts)),
      judged(String(errors.length), errors.length === 0),
    ]);
  }
  printTable(["At once", "Stored", "Peak memory", "Median page, post", "Slowest", "Errors"], rows);
}
