// Puts cases to the server, and keeps count of what was tried and of where it disagreed.

import { compare } from "./compare.mjs";
import { createOracle, Unanswered } from "./oracle.mjs";
import { runReference } from "./reference.mjs";

const show = JSON.stringify;

export async function createTrial(world) {
  const counts = {};
  const disagreements = [];
  const count = (name, applies = true) => (counts[name] = (counts[name] ?? 0) + Number(applies));
  const disagree = (item, kind, details) => disagreements.push({ ...item, kind, details });
  const oracles = new Map();

  // A request that accepts only JSON cannot carry a stream. A valid subscription is told so.
  const { errors } = await world.ask(null, { query: "subscription { notificationsChanged { id } }" });
  const isWrongTransport = (answer) => answer.errors?.[0].message === errors[0].message;

  /** Returns the answer, if both sides hold the request valid. */
  async function send(item) {
    const { faults, kind } = item.verdict;
    const answer = await world.ask(item.viewer, item.request);
    const isAccepted = "data" in answer || isWrongTransport(answer);
    if (faults) {
      const reasons = Object.keys(faults);
      for (const name of ["invalid", ...reasons]) count(name);
      if (isAccepted) {
        disagree(item, `accepted despite ${reasons.join(", ")}`, show(faults));
      } else if (answer.errors?.[0]?.extensions?.code !== "BAD_USER_INPUT") {
        disagree(item, "refused, but not as bad input", show(answer));
      }
      return undefined;
    }
    count(`valid ${kind}`);
    if (isAccepted) return answer;
    const gist = answer.errors[0].message.split("\n").at(-1).trim().replace(/`.*?`|".*?"|\d+/g, "_");
    disagree(item, `refused though valid: ${gist}`, show(answer));
  }

  async function check(item, answer, learn) {
    let reference;
    try {
      reference = await runReference(learn, item.verdict);
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      return disagree(item, "a plain query got no answer", error.message);
    }
    const { errors, possible, nullable } = reference;
    const paths = errors.map(({ path }) => path ?? []);
    const underLists = paths.filter((path) => path.some(Number.isInteger));
    count(`compared ${item.verdict.kind}`);
    count("without errors", errors.length === 0);
    count("with errors", errors.length > 0);
    count("nullable error under a list", underLists.some((path) => nullable.has(path.join("."))));
    count("non-null error under a list", underLists.some((path) => !nullable.has(path.join("."))));
    count("errors that may be dropped", possible.length > errors.length);
    const difference = compare(item.request.query, answer, reference);
    if (difference) disagree(item, ...difference);
  }

  /** For cases that store nothing. Any number may run at once. */
  async function read(item) {
    const answer = await send(item);
    if (!answer || item.verdict.kind === "subscription") return;
    if (!oracles.has(item.viewer)) oracles.set(item.viewer, createOracle(world, item.viewer));
    await check(item, answer, oracles.get(item.viewer));
  }

  /**
   * For cases that may store something, one at a time. The reference runs a mutation once for each
   * field that it learns, so only an answer that changed nothing is compared. Most mutations give
   * one the second time.
   */
  async function write(item) {
    let answer = await send(item);
    let hasStored = await world.hasChanged();
    if (item.verdict.kind !== "mutation") {
      count("invalid mutation", "faults" in item.verdict);
      if (hasStored) disagree(item, "stored something, though not a valid mutation", "");
    } else if (answer && hasStored) {
      count("mutation that stored");
      answer = await world.ask(item.viewer, item.request);
      hasStored = await world.hasChanged();
    }
    if (!answer || hasStored) return;
    await check(item, answer, createOracle(world, item.viewer));
    if (await world.hasChanged()) disagree(item, "stored nothing, but the reference did", show(answer));
  }

  return { read, write, counts, disagreements };
}
