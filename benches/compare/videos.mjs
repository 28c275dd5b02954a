// What a phone's video costs to convert, and what that does to memory and to a bystander. It needs ffmpeg.

import assert from "node:assert/strict";
import { openAsBlob } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { syntheticGraph } from "./community.mjs";
import { Dataset } from "./dataset.mjs";
import { median } from "./measure.mjs";
import { standBy } from "./neighbours/bystander.mjs";
import { options } from "./options.mjs";
import { BOTH_CORES, run, start } from "./processes.mjs";
import { MIB, duration, figure, judged, printTable } from "./report.mjs";
import { issueTokens, serveCommand } from "./systems.mjs";

const HDR = "-color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc";
/** A second of each is made, and then repeated this many times. */
export const FILMS = /** @type {const} */ ([
  ["H.264, 1080p, 100 s", 100, "-c:v libx264 -b:v 15M -maxrate 15M -bufsize 5M -pix_fmt yuv420p"],
  ["HEVC, 1080p, 10 s", 10, "-c:v libx265 -b:v 8M -pix_fmt yuv420p"],
  ["HEVC, 1080p, HDR, 10 s", 10, `-c:v libx265 -b:v 8M -pix_fmt yuv420p10le ${HDR}`],
]);

/** @type {(seconds: number, encoding: string) => Promise<Blob>} */
export async function film(seconds, encoding) {
  const [second, whole] = ["second.mov", `${seconds}.mov`].map((it) => join(options.scratch, it));
  const scene = "-f lavfi -i testsrc2=s=1920x1080:r=30,noise=alls=12:allf=t -f lavfi -i sine -t 1";
  await run([
    ..."ffmpeg -y".split(" "),
    ...`${scene} ${encoding} -preset ultrafast`.split(" "),
    second,
  ]);
  await run(["ffmpeg", "-y", "-stream_loop", `${seconds - 1}`, "-i", second, "-c", "copy", whole]);
  return openAsBlob(whole);
}

/** @type {(origin: string, token: string, body: Blob) => Promise<number>} */
export async function convert(origin, token, body) {
  const [headers, began] = [{ authorization: `Bearer ${token}` }, performance.now()];
  let response = await fetch(`${origin}/media`, { method: "POST", headers, body });
  while (response.status === 202) {
    const [{ id }] = await Promise.all([response.json(), setTimeout(200)]);
    response = await fetch(`${origin}/media/uploads/${id}`, { headers });
  }
  assert.equal(response.status, 200, await response.text());
  return performance.now() - began;
}

export async function videos() {
  const dataset = new Dataset("standard", syntheticGraph(3000), 20_000);
  /** @type {string[][]} */
  const rows = [];
  for (const [name, seconds, encoding] of FILMS) {
    const [file, url] = [await film(seconds, encoding), await dataset.sqliteCopy()];
    const tokens = [...(await issueTokens(url, dataset.viewers)).values()];
    const server = await start([...serveCommand(url), "--ffmpeg=ffmpeg"], BOTH_CORES);
    await standBy(server, tokens.slice(0, 100), () => setTimeout(2000));
    const [quiet] = await standBy(server, tokens.slice(100, 200), () => setTimeout(3000));
    const before = server.peakMemory();
    const [busy, ms] = await standBy(server, tokens.slice(200), () =>
      convert(server.origin, tokens[0], file),
    );
    const ratio = median(busy.pages) / median(quiet.pages);
    assert.deepEqual(busy.errors, []);
    rows.push([
      `${name}, ${figure(file.size / MIB)} MiB`,
      duration(ms),
      `${figure((server.peakMemory() - before) / MIB)} MiB`,
      judged(figure(ratio), ratio <= 3),
      duration(Math.max(...busy.pages)),
      duration(Math.max(...busy.posts)),
    ]);
  }
  printTable(
    [
      "Sent",
      "Done after",
      "Growth of peak memory",
      "Median page, to quiet",
      "Slowest page",
      "Slowest post",
    ],
    rows,
  );
}
