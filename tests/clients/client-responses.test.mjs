// The client package's reactions, polls and scheduled posts.

import assert from "node:assert/strict";
import { test } from "node:test";

import { gql } from "@apollo/client";

import { setReaction, vote } from "../../client/dist/responses/index.js";
import { ask, fromNow } from "./app/polls.mjs";
import { connected, core, memoryStorage, watch } from "./client/connected.mjs";
import { holdAnswer, loseAnswer, startNetwork } from "./client/network.mjs";
import { BOUNDED } from "./server.mjs";
import { startWorld } from "./world.mjs";

const CARD = gql`
  fragment Responses on Post {
    viewerReaction
    reactions {
      emoji
      count
    }
    poll {
      id
      voterCount
      options {
        id
        voteCount
      }
    }
  }
`;

async function asAnn(t) {
  const world = await startWorld(t);
  const [network, storage] = [await startNetwork(t, world.server), memoryStorage()];
  const launch = () => connected(t, { origin: network.origin, as: world.ann, storage });
  return { ...world, network, launch, tidings: launch() };
}

test(
  "a reaction shows at once with its counts, and the last stays though an answer is lost",
  BOUNDED,
  async (t) => {
    const { bob, network, tidings } = await asAnn(t);
    const [postId] = await bob.post("hello");
    await bob.act("likePost", { postId, emoji: "😂" });
    const page = watch(t, core.post(tidings, CARD, postId));
    const { post } = await page.until((it) => it.isLoaded);
    function shown() {
      const { viewerHasLiked, viewerReaction, likeCount, reactions } = page.get().post;
      return [
        viewerHasLiked,
        viewerReaction,
        likeCount,
        reactions.map((it) => it.emoji + it.count).join(),
      ];
    }

    loseAnswer(network, "React");
    const steps = [
      [true, "😮", 2, "😂1,😮1"],
      [false, null, 1, "😂1"],
      [true, "😂", 2, "😂2"],
    ];
    const taps = steps.map((step) => {
      const settled = setReaction(tidings, post, step[1]);
      assert.deepEqual(shown(), step);
      return settled;
    });
    await Promise.all(taps);
    assert.deepEqual(shown(), steps[2]);

    await assert.rejects(
      setReaction(tidings, post, "🦀"),
      ({ problem }) => problem.field === "emoji",
    );
    assert.deepEqual(shown(), steps[2]);
  },
);

test(
  "a vote counts once, and its late answer does not put the tallies back",
  BOUNDED,
  async (t) => {
    const { bob, network, tidings } = await asAnn(t);
    const post = await ask(bob, "tea?", ["yes", "no"]);
    const optionIds = [post.poll.options[0].id];
    const page = watch(t, core.post(tidings, CARD, post.id));
    await page.until((it) => it.isLoaded);
    const slow = holdAnswer(network, "Vote");
    loseAnswer(network, "Vote");
    const voting = vote(tidings, post, optionIds);
    await slow.read;
    await bob.act("vote", { postId: post.id, optionIds });
    await page.until((it) => it.post.poll.voterCount === 2);
    slow.release();
    await voting;
    const { voterCount, options } = page.get().post.poll;
    assert.deepEqual([voterCount, ...options.map((it) => it.voteCount)], [2, 2, 0]);
  },
);

test("a poll that is sent again after a restart is the same one", BOUNDED, async (t) => {
  const { ann, network, launch, tidings } = await asAnn(t);
  const composer = watch(t, core.composer(tidings));
  composer.get().revise({ content: "tea?", poll: { options: ["yes", "no"], seconds: 600 } });
  const lost = holdAnswer(network, "CreatePost");
  const earliest = Date.now();
  void composer.get().send();
  await lost.read;
  const latest = Date.now();
  tidings.close();
  lost.release("lose");

  const { outcome } = await new Promise(watch(t, core.outbox(launch())).get().onOutcome);
  assert.equal(outcome, "sent");
  const { data } = await ann.ask("{ viewer { posts { nodes { poll { endsAt } } } } }");
  const [{ poll }, ...others] = data.viewer.posts.nodes;
  const start = Date.parse(poll.endsAt) - 600_000;
  assert.ok(earliest <= start && start <= latest, poll.endsAt);
  assert.deepEqual(others, []);
});

test(
  "a scheduled post settles unpublished, and a cancelled one is withdrawn",
  BOUNDED,
  async (t) => {
    const { ann, network, tidings } = await asAnn(t);
    const [composer, publishAt] = [watch(t, core.composer(tidings)), fromNow(7200)];
    composer
      .get()
      .revise({ content: "kept", publishAt, poll: { options: ["a", "b"], seconds: 300 } });
    assert.equal(await composer.get().send(), "scheduled");
    assert.deepEqual([composer.get().poll, composer.get().publishAt], [undefined, undefined]);

    composer.get().revise({ content: "regretted", publishAt });
    const slow = holdAnswer(network, "CreatePost");
    void composer.get().send();
    await slow.read;
    const settled = new Promise(core.outbox(tidings).get().onOutcome);
    composer.get().cancel();
    slow.release();
    assert.equal((await settled).outcome, "cancelled");

    const { data } = await ann.ask("{ viewer { submissions { nodes { content pollEndsAt } } } }");
    const left = data.viewer.submissions.nodes.map((it) => [it.content, Date.parse(it.pollEndsAt)]);
    assert.deepEqual(left, [["kept", Date.parse(publishAt) + 300_000]]);
    assert.deepEqual(await ann.published(), []);
  },
);
