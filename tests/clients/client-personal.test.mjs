// The client package's "for you", muted words, collapsed reposts and notification choices.

import assert from "node:assert/strict";
import { test } from "node:test";

import { gql } from "@apollo/client";

import * as personal from "../../client/dist/personal/index.js";
import { fromNow } from "./app/polls.mjs";
import { CARD, connected, contents, core, watch } from "./client/connected.mjs";
import { loseAnswer, startNetwork } from "./client/network.mjs";
import { BOUNDED } from "./server.mjs";
import { startWorld } from "./world.mjs";

const GROUP = gql`
  fragment Group on NotificationGroup {
    kind
    unreadCount
  }
`;
const PUBLIC = gql`
  query Everyone {
    publicTimeline {
      nodes {
        id
        content
      }
    }
  }
`;

async function asAnn(t, options) {
  const world = await startWorld(t);
  const network = await startNetwork(t, world.server);
  const tidings = connected(t, { origin: network.origin, as: world.ann, ...options });
  return { ...world, network, tidings };
}

const isLoaded = (it) => it.isLoaded;
const has = (count) => (it) => it.isLoaded && it.items.length === count;

test("for you pages through one ranking, and each post keeps its reason", BOUNDED, async (t) => {
  const { bob, register, tidings } = await asAnn(t);
  const [postId] = await (await register("cyd")).post("liked");
  await bob.act("likePost", { postId });
  await bob.post(...Array.from({ length: 24 }, (_, n) => `post ${n}`));
  const list = watch(t, personal.forYou(tidings, CARD));
  const first = await list.until(has(20));
  await bob.post("late");
  await first.loadMore();
  assert.equal(list.get().items.length, 25);
  assert.deepEqual(list.get().keys.slice(0, 20), first.keys);

  await bob.act("deletePost", { postId: first.items.find((it) => it.id !== postId).id });
  const { items, reasons, reload } = await list.until(has(24));
  assert.deepEqual(
    reasons,
    items.map(({ id }) => (id === postId ? "LIKED_BY_FOLLOWED" : "FOLLOWED_AUTHOR")),
  );
  assert.ok(!contents({ items }).includes("late"));
  await reload();
  assert.ok(contents(list.get()).includes("late"));
});

test("a muted word leaves every list, on screen or not, and comes back", BOUNDED, async (t) => {
  const { bob, network, tidings } = await asAnn(t);
  // The older of the two: a newer post would come back behind `showNew`.
  await bob.post("@ann spoiler news", "@ann good news");
  const everyone = () => watch(t, core.list(tidings, PUBLIC, {}, { isSnapshot: true }));
  const lists = [core.feed, personal.forYou].map((make) => watch(t, make(tidings, CARD)));
  lists.push(watch(t, core.notifications(tidings, GROUP)));
  const [left, preferences] = [everyone(), watch(t, personal.preferences(tidings))];
  await Promise.all([...lists, left].map((it) => it.until(has(2))));
  left.stop();

  const until = fromNow(3600);
  loseAnswer(network, "MuteWord");
  await personal.muteWord(tidings, "Spoiler", until);
  const [word, ...rest] = (await preferences.until(isLoaded)).data.viewer.mutedWords;
  assert.deepEqual([word.text, Date.parse(word.until), rest], ["Spoiler", Date.parse(until), []]);
  lists.push(everyone());
  assert.deepEqual(contents(await lists[3].until(isLoaded)), ["@ann good news"]);
  await Promise.all(lists.map((it) => it.until(has(1))));

  await personal.unmuteWord(tidings, "spoiler");
  assert.deepEqual(preferences.get().data.viewer.mutedWords, []);
  await Promise.all(lists.map((it) => it.until(has(2))));
  await assert.rejects(
    personal.muteWord(tidings, "past", fromNow(-60)),
    (error) => core.problemOf(error).field === "until",
  );
});

for (const [how, options] of Object.entries({ streamed: {}, polled: { WebSocket: null } })) {
  test(`a ${how} feed collapses reposts, apart from one that does not`, BOUNDED, async (t) => {
    const { bob, tidings } = await asAnn(t, options);
    const [old] = await bob.post("old");
    await bob.act("repost", { postId: old, content: "" });
    const all = watch(t, core.feed(tidings, CARD));
    const collapsed = watch(t, core.feed(tidings, CARD, { filter: { collapseReposts: true } }));
    assert.deepEqual(contents(await all.until(isLoaded)), ["", "old"]);
    assert.deepEqual(contents(await collapsed.until(isLoaded)), ["old"]);

    const [postId] = await bob.post("new");
    await bob.act("repost", { postId, content: "" });
    await bob.post("last");
    await all.until((it) => it.newCount === 3);
    await (await collapsed.until((it) => it.newCount >= 2)).showNew();
    assert.deepEqual(contents(collapsed.get()), ["last", "new", "old"]);
  });
}

test("a kind of notification is narrowed, and one group is marked read", BOUNDED, async (t) => {
  const { ann, bob, register, tidings } = await asAnn(t);
  const [cyd, [postId]] = [await register("cyd"), await ann.post("mine")];
  const groups = watch(t, personal.notificationGroups(tidings, GROUP));
  const badges = watch(t, core.badges(tidings));
  await personal.setNotificationPreference(tidings, "COMMENT", "FOLLOWED");
  const { data } = await watch(t, personal.preferences(tidings)).until(isLoaded);
  const narrowed = data.viewer.notificationPreferences.filter((it) => it.from !== "EVERYONE");
  assert.deepEqual(
    narrowed.map(({ kind, from }) => [kind, from]),
    [["COMMENT", "FOLLOWED"]],
  );

  for (const user of [bob, cyd]) await user.comment(postId, "hello");
  for (const user of [bob, cyd]) await user.act("likePost", { postId });
  const shows = (wanted) => (it) =>
    it.items.map(({ kind, unreadCount }) => `${kind} ${unreadCount}`).join() === wanted;
  const { items } = await groups.until(shows("LIKE 2,COMMENT 1"));
  await badges.until((it) => it.notifications === 3);
  await personal.markGroupRead(tidings, items[0]);
  await groups.until(shows("LIKE 0,COMMENT 1"));
  await badges.until((it) => it.notifications === 1);
});
