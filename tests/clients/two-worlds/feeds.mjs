// The streams of lists, live and resumed.

import assert from "node:assert/strict";

import { OLD_TOPICS } from "./history.mjs";
import { OBSERVERS, PUBLIC, SENTRY, VIEWER } from "./model.mjs";
import { ROOTS, schema, selection } from "./selections.mjs";
import { Stream } from "./socket.mjs";

const FEEDS = [
  ["timelineChanged", {}],
  ["timelineChanged", { filter: { includeReposts: false } }],
  ["mentionsChanged", {}],
  ...OLD_TOPICS.map((_, index) => ["topicChanged", { topicId: String(index + 1) }]),
];
const SENTINEL = `@${VIEWER} ${OLD_TOPICS.map((topic) => `#${topic}#`).join(" ")}`;

const eachFeed = (make) => OBSERVERS.flatMap((observer) => FEEDS.map(([name, values]) => make(observer, name, values)));
const titleOf = (name, values) => `${name}(${JSON.stringify(values)})`;
const isCaughtUp = (events) => events.some((event) => event.__typename === "CaughtUp");

/** What followed each of `marks`, which has a cursor from each world. */
export async function resume(pair, when, marks) {
  for (const [mark, cursors] of Object.entries(marks)) {
    await Promise.all(eachFeed((observer, name, values) =>
      pair.compare(`${when}, ${titleOf(name, values)} since ${mark}`, observer, async (world, index) => {
        const since = cursors[index];
        const stream = new Stream(world, observer, name, { ...values, since }, selection(ROOTS.subscription[name].type, "brief"));
        await stream.until("CaughtUp", isCaughtUp).finally(() => stream.close());
        return stream.take();
      })));
  }
}

export class LiveFeeds {
  static async open(t, pair, steps) {
    // No users or topics: a sentinel changes their counters, perhaps before an event is rendered.
    const brief = selection(schema.getType("FeedEvent"), "brief");
    const feeds = eachFeed((observer, name, values) => ({
      observer, name, values, streams: pair.worlds.map((world) => new Stream(world, observer, name, values, brief)),
    }));
    const all = feeds.flatMap(({ streams }) => streams);
    t.after(() => Promise.allSettled(all.map((stream) => stream.close())));
    await Promise.all(all.map((stream) => stream.until("CaughtUp", isCaughtUp)));
    const open = feeds.filter(({ streams }) => isCaughtUp(streams[0].events));
    assert.equal(open.length, FEEDS.length + OLD_TOPICS.length, "only topics are open to no one");
    return Object.assign(new LiveFeeds(), { pair, steps, feeds: open });
  }

  /** Waits until every stream has sent all that it will for the steps so far, and compares that. */
  async settle(when) {
    const { pair, steps, feeds } = this;
    for (let isSettled = false; !isSettled; ) {
      const step = steps.post(SENTRY, PUBLIC, SENTINEL);
      pair.model.posts.pop();
      step.made.isSentinel = true;
      const waits = feeds.flatMap(({ streams }) => streams.map((stream, index) => [stream, pair.worlds[index]]));
      const earlier = this.#resets;
      await pair.perform(step);
      const arrivals = await Promise.all(waits.map(async ([stream, world]) => {
        const hasArrived = (events) => events.some(({ edge }) => edge && world.items.get(edge.node.id) === step.made);
        // A reset may skip the sentinel, so another is sent.
        await stream.until("a sentinel", (events) => hasArrived(events) || resetsIn(events) > (earlier.get(stream) ?? 0));
        assert.deepEqual(stream.results.filter(({ errors }) => errors), [], `${when}: ${stream.name} failed`);
        earlier.set(stream, resetsIn(stream.events));
        return hasArrived(stream.events);
      }));
      await pair.perform(steps.erase(SENTRY, "deletePost", step.made));
      isSettled = arrivals.every(Boolean);
    }
    this.#resets.clear();
    for (const { observer, name, values, streams } of feeds) {
      await pair.compare(`${when}, live ${titleOf(name, values)}`, observer, (world, index) =>
        streams[index].take().filter(({ [name]: { edge, post } }) => !world.items.get((edge?.node ?? post)?.id)?.isSentinel));
    }
  }

  /** How many resets each stream had sent when it was last waited for. */
  #resets = new Map();
}

const resetsIn = (events) => events.filter((event) => event.__typename === "FeedReset").length;
