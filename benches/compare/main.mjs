// Runs the sections of the comparison. `benches/run` starts this.

import { cards, engine } from "./cards.mjs";
import { noCache, stampede } from "./cold.mjs";
import { readGraph, syntheticGraph } from "./community.mjs";
import { Dataset } from "./dataset.mjs";
import { distance } from "./distance/section.mjs";
import { neighbours } from "./neighbours/section.mjs";
import { checkNames, options, willRun } from "./options.mjs";
import { overheads } from "./overheads.mjs";
import { stopServers } from "./processes.mjs";
import { cores, pages, polls } from "./peers.mjs";
import { communities } from "./communities.mjs";
import { privacy } from "./privacy.mjs";
import { variety } from "./prose.mjs";
import { follows, memory, smallCache, tenfold } from "./reads.mjs";
import { reading } from "./reading.mjs";
import { responses } from "./responses.mjs";
import { screens } from "./screens.mjs";
import { search } from "./search/section.mjs";
import { importing, sustained } from "./sustained.mjs";
import { uploads } from "./uploads.mjs";
import { videos } from "./videos.mjs";
import { mixed, posting } from "./writes.mjs";

const standard = new Dataset("standard", syntheticGraph(options.users), options.posts);

async function realGraph() {
  if (options.graph) await pages(new Dataset("real", readGraph(options.graph), options.posts));
  else console.log("Left out: there is no --graph.\n");
}

const SECTIONS = new Map([
  ["pages", () => pages(standard, options.chart)],
  ["polls", () => polls(standard)],
  ["cores", () => cores(standard)],
  ["cards", () => cards(standard, options.baseline)],
  ["engine", () => engine(standard)],
  ["real-graph", realGraph],
  ["follows", () => follows(standard)],
  ["small-cache", () => smallCache(standard)],
  ["no-cache", noCache],
  ["stampede", stampede],
  ["tenfold", () => tenfold(standard)],
  ["memory", () => memory(standard)],
  ["mix", () => mixed(standard)],
  ["posts", () => posting(standard)],
  ["variety", variety],
  ["sustained", () => sustained(options.baseline)],
  ["import", () => importing(options.baseline)],
  ["overheads", () => overheads(options.baseline)],
  ["privacy", privacy],
  ["communities", communities],
  ["responses", () => responses(options.baseline)],
  ["reading", reading],
  ["screens", () => screens(standard)],
  ["uploads", () => uploads(standard)],
  ["videos", videos],
  ["distance", distance],
  ["neighbours", () => neighbours(standard)],
  ["search", search],
]);

checkNames(options.sections, SECTIONS);

for (const [name, section] of SECTIONS) {
  if (!willRun(name)) continue;
  console.log(`## ${name}\n`);
  await section();
  await stopServers();
}
