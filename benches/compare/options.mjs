import { resolve } from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    // These six come from `benches/run`.
    binaries: { type: "string", default: "" },
    scratch: { type: "string", default: "" },
    postgres: { type: "string", default: "" },
    "postgres-pid": { type: "string" },
    mariadb: { type: "string", default: "" },
    redis: { type: "string", default: "" },
    data: { type: "string" },
    baseline: { type: "string" },
    graph: { type: "string" },
    chart: { type: "string" },
    photo: { type: "string" },
    texts: { type: "string" },
    tenfold: { type: "boolean", default: false },
    databases: { type: "string", default: "sqlite,postgres,mariadb" },
    rows: { type: "string" },
    users: { type: "string", default: "50000" },
    posts: { type: "string", default: "1000000" },
    rounds: { type: "string", default: "9" },
    seconds: { type: "string", default: "1" },
  },
});

/**
 * @param {"users" | "posts" | "rounds" | "seconds"} name
 * @param {number} least
 */
function count(name, least) {
  const number = Number(values[name]);
  if (Number.isInteger(number) && number >= least) return number;
  throw new Error(`--${name} must be a whole number, and at least ${least}.`);
}

export const options = {
  ...values,
  data: resolve(values.data ?? values.scratch),
  baseline: values.baseline && resolve(values.baseline),
  users: count("users", 5001),
  posts: count("posts", 2000),
  rounds: count("rounds", 1),
  seconds: count("seconds", 1),
  databases: values.databases.split(","),
  rows: values.rows?.split(","),
  sections: positionals,
};

/** @param {string} section */
export const willRun = (section) => positionals.length === 0 || positionals.includes(section);

/**
 * @param {string[]} chosen
 * @param {Map<string, unknown>} known
 */
export function checkNames(chosen, known) {
  const unknown = chosen.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new Error(`"${unknown}" is not one of ${[...known.keys()].join(", ")}.`);
}
