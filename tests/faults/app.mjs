// An app's back end, which pages through events with a key and is sent them by a webhook. It judges nothing.

import { ENVIRONMENT } from "../clients/server.mjs";
import { startReceiver } from "./receiver.mjs";
import { runProgram, sleep, until } from "./util.mjs";

export class App {
  /** What the resuming reader got, and how often it changed nodes or had no answer. */
  paged = [];
  resumptions = 0;
  /** For each kill of the node that was sending, the milliseconds until another sent. */
  takeovers = [];
  #cursor = null;

  /** Before the first write, since events are recorded only from then on. */
  static async create(binary, database, random) {
    const command = async (...words) => (await runProgram(binary, [...words, "--database-url", database.url()], { env: ENVIRONMENT })).stdout.trim();
    const receiver = await startReceiver(random.fork());
    const key = await command("key", "issue", "app");
    const secret = await command("webhook", "add", receiver.url);
    return Object.assign(new App(), { receiver, key, secret, command });
  }

  async #page(node, first, after, patience) {
    const query = `{ events(first: ${first}, after: ${JSON.stringify(after)}) { syncCursor pageInfo { hasNextPage }
      nodes { id kind createdAt actorId userId postId communityId notificationKind actor { name } user { name } } } }`;
    return (await node.ask(this.key, query, patience)).data?.events;
  }

  /** Resumes on a random node each time, until it has caught up with a load that has settled. */
  async follow(nodes, random, isSettled) {
    let previous;
    const step = async () => {
      const node = random.pick(nodes);
      const page = await this.#page(node, 1 + random.below(60), this.#cursor);
      if (page && node !== previous) this.resumptions++;
      previous = page && node;
      if (!page) return false;
      this.paged.push(...page.nodes);
      this.#cursor = page.syncCursor;
      return !page.pageInfo.hasNextPage;
    };
    for (; !isSettled(); await sleep(20 + random.below(120))) await step();
    await until("the reader of events to catch up", step);
  }

  async everyEvent(node) {
    const events = [];
    for (let page = { syncCursor: null, pageInfo: { hasNextPage: true } }; page.pageInfo.hasNextPage; events.push(...page.nodes)) {
      const after = page.syncCursor;
      page = await until(`events from ${node.name}`, () => this.#page(node, 100, after, 10_000));
    }
    return events;
  }

  /** Gives up without a word, since the checker names what is missing. */
  async awaitDelivery({ id }) {
    const isDone = () => this.receiver.deliveries.some(({ headers, accepted }) => headers["webhook-id"] === id && accepted < Infinity);
    await until("the last event to be delivered", isDone, 60).catch(() => {});
  }
}
