// The client package's feeds and lists.

import assert from "node:assert/strict";
import { test } from "node:test";

import { gql } from "@apollo/client";

import { CARD, connected, contents, core, watch } from "./client/connected.mjs";
import { holdAnswer, startNetwork } from "./client/network.mjs";
import { BOUNDED } from "./server.mjs";
import { startWorld } from "./world.mjs";

const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}`);

async function asAnn(t, options) {
  const world = await startWorld(t);
  const network = await startNetwork(t, world.server);
  return {
    ...world,
    network,
    tidings: connected(t, { origin: network.origin, as: world.ann, ...options }),
  };
}

test("a late answer takes back no count, edit or deletion", BOUNDED, async (t) => {
  const { bob, network, tidings } = await asAnn(t);
  const [postId, doomed] = await bob.post("first words", "doomed");
  const home = watch(t, core.feed(tidings, CARD));
  await home.until((it) => it.isLoaded);
  const slow = holdAnswer(network, "Everyone");
  const query = gql`
    query Everyone {
      publicTimeline {
        nodes {
          id
          unavailable
          content
          likeCount
        }
      }
    }
  `;
  const everyone = watch(t, core.list(tidings, query));
  await slow.read;

  await bob.act("likePost", { postId });
  await bob.act("editPost", { postId, content: "better words" });
  await bob.act("deletePost", { postId: doomed });
  await home.until(
    ({ items }) => items.length === 1 && items[0].likeCount && items[0].content === "better words",
  );
  slow.release();
  for (const { items } of [await everyone.until((it) => it.isLoaded), home.get()])
    assert.deepEqual(
      items.map((it) => [it.content, it.likeCount]),
      [["better words", 1]],
    );
});

test("a post that is made while a reset is read waits too", BOUNDED, async (t) => {
  const { ann, bob, register, network, tidings } = await asAnn(t);
  const cyd = await register("cyd");
  await cyd.post("oldest");
  await bob.post("old");
  const home = watch(t, core.feed(tidings, CARD));
  await home.until((it) => it.isLoaded);

  const newer = holdAnswer(network, "Home");
  await ann.act("followUser", { userId: cyd.id });
  await newer.read;
  await bob.post("fresh");
  newer.release();
  await home.until((it) => contents(it).includes("oldest"));
  assert.deepEqual(contents(home.get()), ["old", "oldest"]);
  await home.until((it) => it.newCount === 1);
});

test("no post is shown above those that a reset skipped", BOUNDED, async (t) => {
  const { ann, bob, register, network, tidings } = await asAnn(t);
  const cyd = await register("cyd");
  const home = watch(t, core.feed(tidings, CARD));
  await home.until((it) => it.isLoaded);
  await bob.post("old");
  await (await home.until((it) => it.newCount)).showNew();

  const poll = holdAnswer(network, "Home");
  network.cutSockets();
  await poll.read;
  await bob.post("skipped");
  await ann.act("followUser", { userId: cyd.id });
  const afterReset = holdAnswer(network, "Home");
  poll.release();
  await afterReset.read;
  await bob.post("later");
  await ann.post("own");
  await (await home.until((it) => contents(it).includes("own"))).showNew();
  assert.deepEqual(contents(home.get()), ["own", "old"]);

  afterReset.release();
  await (await home.until((it) => it.newCount === 2)).showNew();
  assert.deepEqual(contents(home.get()), ["own", "later", "skipped", "old"]);
});

test("a feed that cannot be read after a reset is stale, and counts on", BOUNDED, async (t) => {
  const { ann, bob, register, network, tidings } = await asAnn(t);
  const cyd = await register("cyd");
  await cyd.post("older");
  const home = watch(t, core.feed(tidings, CARD));
  await home.until((it) => it.isLoaded);

  network.onRequest = () => ({ status: 500, text: "Internal Server Error" });
  await ann.act("followUser", { userId: cyd.id });
  await home.until((it) => it.isStale && it.problem);
  network.onRequest = (_, send) => send();
  await bob.post("fresh");
  await (await home.until((it) => it.newCount === 1)).showNew();
  assert.deepEqual(contents(home.get()), ["fresh", "older"]);
});

test("a follow fills in older posts in place, and newer ones wait", BOUNDED, async (t) => {
  const { ann, bob, register, tidings } = await asAnn(t);
  const cyd = await register("cyd");
  await cyd.post("older");
  await bob.post("top");
  await cyd.post("newer");
  const home = watch(t, core.feed(tidings, CARD));
  await home.until((it) => it.isLoaded);
  await ann.act("followUser", { userId: cyd.id });
  assert.deepEqual(contents(await home.until((it) => it.newCount === 1)), ["top", "older"]);
  await home.get().showNew();
  assert.deepEqual(contents(home.get()), ["newer", "top", "older"]);
});

test(
  "with no socket, posts, counts and deletions are polled, but not in the background",
  BOUNDED,
  async (t) => {
    let onChange;
    const appState = {
      currentState: "active",
      addEventListener: (_, listener) => ((onChange = listener), { remove() {} }),
    };
    const { ann, bob, tidings } = await asAnn(t, { WebSocket: null, appState });
    const [liked, doomed] = await bob.post("@ann liked", "@ann doomed");
    const mentions = watch(t, core.feed(tidings, CARD, { source: "mentions", marksRead: true }));
    const badges = watch(t, core.badges(tidings));
    await mentions.until((it) => it.isLoaded);
    await bob.act("likePost", { postId: liked });
    await bob.act("deletePost", { postId: doomed });
    await bob.post("@ann fresh");
    await mentions.until(
      ({ items, newCount }) => newCount === 1 && items.length === 1 && items[0].likeCount === 1,
    );
    await badges.until((it) => it.mentions === 1);

    appState.currentState = "background";
    await mentions.get().showNew();
    assert.equal(tidings.status.get().writes, 0);
    assert.equal(
      (await ann.ask("{ viewer { unread { mentions { count } } } }")).data.viewer.unread.mentions
        .count,
      1,
    );
    appState.currentState = "active";
    onChange();
    await badges.until((it) => it.mentions === 0);
  },
);

test(
  "more new posts than are worth holding start the feed afresh, with no gap",
  BOUNDED,
  async (t) => {
    const { bob, tidings } = await asAnn(t);
    await bob.post("old");
    const home = watch(t, core.feed(tidings, CARD));
    await home.until((it) => it.isLoaded);
    await Promise.all(numbered(52, "batch").map((word) => bob.post(...numbered(10, word))));
    await bob.post("last");
    await (await home.until((it) => it.isStale)).showNew();
    while (home.get().hasMore) await home.get().loadMore();
    assert.equal(new Set(contents(home.get())).size, 522);
  },
);

test("two selections of one post both stay whole and current", BOUNDED, async (t) => {
  const { bob, server, tidings } = await asAnn(t);
  const attachments = [{ url: `${server.origin}/a.png`, alt: "words" }];
  const { post } = await bob.act("createPost", { attachments }, "post { id }");
  const home = watch(
    t,
    core.feed(
      tidings,
      gql`
        fragment Small on Post {
          attachments {
            alt
          }
        }
      `,
    ),
  );
  await home.until((it) => it.isLoaded);
  const page = watch(
    t,
    core.post(
      tidings,
      gql`
        fragment Large on Post {
          attachments {
            url
          }
        }
      `,
      post.id,
    ),
  );
  await page.until((it) => it.isLoaded);

  const liking = core.setLiked(tidings, page.get().post, true);
  const [small, large] = [home.get().items[0], page.get().post];
  assert.deepEqual([small.likeCount, small.attachments[0].alt], [1, "words"]);
  assert.deepEqual([large.likeCount, large.attachments[0].url], [1, attachments[0].url]);
  await liking;
});

test(
  "a mention lights one badge, and unread notifications stand out on every page",
  BOUNDED,
  async (t) => {
    const { ann, bob, tidings } = await asAnn(t);
    await bob.post("@ann seen");
    for (const list of ["NOTIFICATIONS", "MENTIONS"])
      await ann.ask(`mutation { markRead(input: { list: ${list} }) { __typename } }`);
    const [own] = await ann.post("mine");
    await bob.post(...numbered(30, "@ann"));
    await bob.act("repost", { postId: own, content: "@ann look" });
    await bob.comment(own, "@ann in a comment");
    const badges = watch(t, core.badges(tidings));
    const { mentions, notifications } = await badges.until((it) => it.isLoaded);
    assert.deepEqual([mentions, notifications], [31, 1]);

    const inbox = watch(
      t,
      core.notifications(
        tidings,
        gql`
          fragment Notice on NotificationGroup {
            post {
              id
              content
            }
          }
        `,
      ),
    );
    await badges.until((it) => it.mentions + it.notifications === 0);
    while (inbox.get().hasMore) await inbox.get().loadMore();
    const { items, isNew } = inbox.get();
    assert.equal(items.length, 33);
    assert.deepEqual(
      items.filter((it) => !isNew(it)).map((it) => it.post.content),
      ["@ann seen"],
    );
  },
);

test("a mistake in a document is named", BOUNDED, async (t) => {
  const { tidings } = await asAnn(t);
  assert.throws(
    () =>
      core.feed(
        tidings,
        gql`
          fragment Who on User {
            name
          }
        `,
      ),
    /fragment on Post/,
  );
  assert.throws(
    () =>
      core.list(
        tidings,
        gql`
          {
            topics {
              edges {
                cursor
              }
            }
          }
        `,
      ),
    /must ask for `nodes`/,
  );
  const { problem } = await watch(
    t,
    core.feed(
      tidings,
      gql`
        fragment Wrong on Post {
          colour
        }
      `,
    ),
  ).until((it) => it.problem);
  assert.match(`${problem.code} ${problem.message}`, /^BAD_USER_INPUT.*colour/);
});
