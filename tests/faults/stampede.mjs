// A thousand readers at once ask for their longest home page: of a node that has just started, and
// again after an import has dropped its caches.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";

import { HOME_BODY } from "../../benches/compare/web-client.mjs";
import { ENVIRONMENT } from "../clients/server.mjs";
import { Node } from "./node.mjs";
import { defer, now, runProgram, sleep } from "./util.mjs";

const [READERS, FOLLOWS, POSTS] = [1000, 50, 60_000];
/** Far beyond `--request-timeout`, since the machine may be busy. A node that is wedged never answers. */
const PATIENCE = 60_000;
const PAGE = JSON.parse(HOME_BODY).query.replace("$first: Int", "$first: Int = 100");

const range = (length) => Array.from({ length }, (_, index) => index + 1);

function writeTables(folder, tables) {
  mkdirSync(folder);
  for (const [name, rows] of Object.entries(tables)) writeFileSync(`${folder}/${name}.csv`, rows.join("\n"));
  return folder;
}

async function burst(node, tokens) {
  const [began, complaints] = [now(), []];
  let isOver = false;
  const watchHealth = async () => {
    for (; !isOver; await sleep(500)) {
      const response = await fetch(`${node.server.origin}/healthz`, { signal: AbortSignal.timeout(PATIENCE / 2) }).catch(() => null);
      if (!response?.ok) return complaints.push("unhealthy: /healthz gave no answer");
    }
  };
  const health = watchHealth();
  const answers = await Promise.all(tokens.map((token) => node.ask(token, PAGE, PATIENCE)));
  const seconds = (now() - began) / 1000;
  isOver = true;
  await health;

  const [pages, refusals] = ["data", "error"].map((part) => answers.filter((answer) => answer[part]).length);
  if (pages + refusals < READERS) complaints.push(`no answer: for ${READERS - pages - refusals} readers`);
  if (answers.some(({ data }) => data && data.viewer.timeline.edges.length < 100)) complaints.push("short page");
  if (!(await node.ask(tokens[0], PAGE, PATIENCE / 2)).data) complaints.push("still wedged: no page after the burst");
  return { complaints: [...complaints, ...node.surprises], summary: `${pages} pages and ${refusals} refusals in ${seconds.toFixed(1)} s` };
}

/** Gives each burst's name, complaints and summary. */
export async function* stampede(binary, random) {
  const folder = mkdtempSync(`${tmpdir()}/tidings-stampede.`);
  defer(() => rmSync(folder, { recursive: true, force: true }));
  const database = ["--database-url", `sqlite://${folder}/t.db`];
  const command = async (...words) => (await runProgram(binary, [...words, ...database], { env: ENVIRONMENT })).stdout;
  const someone = () => 1 + random.below(READERS);
  const source = (tid) => (tid % 3 ? 0 : 1 + random.below(tid - 1));
  await command("import", writeTables(`${folder}/community`, {
    users: ["uid,name", ...range(READERS).map((uid) => `${uid},user${uid}`)],
    follows: ["uid,follow_uid", ...range(READERS).flatMap((uid) => range(FOLLOWS).map((step) => `${uid},${1 + ((uid + step * 17) % READERS)}`))],
    posts: ["tid,uid,src_tid,content,timeline", ...range(POSTS).map((tid) => `${tid},${someone()},${source(tid)},hi,${1_700_000_000 + tid}`)],
  }));
  const tokens = (await command("token", "issue", ...range(READERS).map((uid) => `user${uid}`))).trim().split("\n");
  // The readers share an address, which real ones would not.
  const node = await Node.start("the node", binary, [...database, "--max-unsent-per-address", "256MiB"]);

  yield { name: "a cold node", ...(await burst(node, tokens)) };
  await command("import", writeTables(`${folder}/more`, { users: ["uid,name", `${READERS + 1},latecomer`] }));
  yield { name: "after an import", ...(await burst(node, tokens)) };
}
