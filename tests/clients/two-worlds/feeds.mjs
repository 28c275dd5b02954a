// The streams of lists, live and resumed.

import assert from "node:assert/strict";

import { OBSERVERS, SENTRY, VIEWER } from "./model.mjs";
import { ROOTS, schema, selection } from "./selections.mjs";
import { Stream } from "./socket.mjs";
import { kid, OLD_TOPICS, OUTSIDE_PICTURE } from "./words.mjs";

const feedsOf = ({ list, garden }) => [
  ["timelineChanged", {}],
  ["timelineChanged", { filter: { includeReposts: false } }],
  ["timelineChanged", { filter: { hasMedia: true } }],
  ["timelineChanged", { filter: { collapseReposts: true } }],
  ["mentionsChanged", {}],
  ["listChanged", { listId: list }],
  ["communityChanged", { communityId: garden }],
  ...OLD_TOPICS.map((title) => ["topicChanged", { topicId: kid(title) }]),
];
const SENTINEL = `@${VIEWER} ${OLD_TOPICS.map((topic) => `#${topic}#`).join(" ")}`;

const eachFeed = (history, make, more = []) =>
  OBSERVERS.flatMap((observer) => [...feedsOf(history), ...more].map(([name, values]) => make(observer, name, values)));
const titleOf = (name, values) => `${name}(${JSON.stringify(values, (_, value) => value?.label ?? value)})`;
const isCaughtUp = (events) => events.some((event) => event.__typename === "CaughtUp");

/** What followed each of `marks`, which has a cursor from each world. */
export async function resume(pair, when, marks, history) {
  for (const [mark, cursors] of Object.entries(marks)) {
    await Promise.all(eachFeed(history, (observer, name, values) =>
      pair.compare(`${when}, ${titleOf(name, values)} since ${mark}`, observer, async (world, index) => {
        const since = cursors[index];
        const stream = new Stream(world, observer, name, { ...values, since }, selection(ROOTS.subscription[name].type, "brief"));
        await stream.until("CaughtUp", isCaughtUp).finally(() => stream.close());
        return stream.take();
      }), [["communityChanged", { communityId: history.cellar }]]));
  }
}

/** Someone else's list must fare as one that nothing has. */
export async function probeLists(pair, when) {
  const { model } = pair;
  const aim = async (listId) => {
    const results = await pair.compare(`${when}, listChanged of ${listId.label}`, VIEWER, async (world) => {
      const stream = new Stream(world, VIEWER, "listChanged", { listId }, "{ __typename }");
      await stream.until("a refusal", (events) => events.length).finally(() => stream.close());
      return stream.take();
    });
    return JSON.stringify(results).replaceAll(listId.label, "N");
  };
  const missing = await aim(model.item("UserList"));
  assert.match(missing, /BAD_USER_INPUT/, "listChanged of nothing");
  for (const list of model.lists.filter((list) => model.isSecret(list)).slice(-2)) {
    pair.expect(`${when}, listChanged of nothing and of ${list.label}`, missing, await aim(list));
  }
}

export class LiveFeeds {
  static async open(t, pair, history) {
    // No users or topics: a sentinel changes their counters, perhaps before an event is rendered.
    const brief = selection(schema.getType("FeedEvent"), "brief");
    const feeds = eachFeed(history, (observer, name, values) => ({
      observer, name, values, streams: pair.worlds.map((world) => new Stream(world, observer, name, values, brief)),
    }));
    const all = feeds.flatMap(({ streams }) => streams);
    t.after(() => Promise.allSettled(all.map((stream) => stream.close())));
    await Promise.all(all.map((stream) => stream.until("CaughtUp", isCaughtUp)));
    const open = feeds.filter(({ streams }) => isCaughtUp(streams[0].events));
    assert.equal(open.length, feedsOf(history).length + OLD_TOPICS.length + 1, "only topics and the open community are for no one");
    return Object.assign(new LiveFeeds(), { pair, history, feeds: open });
  }

  /** Waits until every stream has sent all that it will for the steps so far, and compares that. */
  async settle(when) {
    const { pair, feeds } = this;
    const { steps, inCommunity, garden } = this.history;
    for (let isSettled = false; !isSettled; ) {
      const step = inCommunity.post(SENTRY, garden, SENTINEL, OUTSIDE_PICTURE);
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
