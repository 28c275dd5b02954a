// The client package's writes: what shows at once, and what is found out after a lost answer.

import assert from "node:assert/strict";
import { test } from "node:test";

import { gql } from "@apollo/client";

import { picture } from "./app/pictures.mjs";
import { CARD, connected, core, memoryStorage, watch } from "./client/connected.mjs";
import { holdAnswer, loseAnswer, startNetwork } from "./client/network.mjs";
import { BOUNDED } from "./server.mjs";
import { PASSWORD, startWorld } from "./world.mjs";

async function asAnn(t) {
  const world = await startWorld(t);
  const [network, storage] = [await startNetwork(t, world.server), memoryStorage()];
  const launch = (as = world.ann) => connected(t, { origin: network.origin, as, storage });
  return { ...world, network, storage, launch, tidings: launch() };
}

const ready = async (t, tidings, ...options) => {
  await watch(t, core.outbox(tidings)).until((it) => it.isReady);
  return watch(t, core.composer(tidings, ...options));
};

test("a like shows at once, and the last of several taps stays", BOUNDED, async (t) => {
  const { ann, bob, network, tidings } = await asAnn(t);
  const [id] = await bob.post("hello");
  const page = watch(t, core.post(tidings, CARD, id));
  await page.until((it) => it.isLoaded);
  const slow = holdAnswer(network, "Like");
  const taps = [true, false, true, false].map((isLiked) => {
    const settled = core.setLiked(tidings, page.get().post, isLiked);
    assert.deepEqual(
      [page.get().post.viewerHasLiked, page.get().post.likeCount],
      [isLiked, Number(isLiked)],
    );
    return settled;
  });
  slow.release();
  await Promise.all(taps);
  assert.equal(page.get().post.likeCount, 0);
  assert.equal((await ann.ask(`{ post(id: "${id}") { likeCount } }`)).data.post.likeCount, 0);
});

test("two likes under way leave no count behind the server's", BOUNDED, async (t) => {
  const { bob, network, tidings } = await asAnn(t);
  const ids = await bob.post("first", "second");
  const pages = ids.map((id) => watch(t, core.post(tidings, CARD, id)));
  const likes = [];
  for (const page of pages) {
    await page.until((it) => it.isLoaded);
    const slow = holdAnswer(network, "Like");
    likes.push({ slow, settled: core.setLiked(tidings, page.get().post, true) });
    await slow.read;
  }
  const beneath = {
    id: tidings.client.cache.identify(pages[1].get().post),
    query: gql("{ likeCount }"),
    optimistic: false,
  };
  const arrived = new Promise((resolve) => {
    const callback = ({ result }) => result.likeCount === 2 && resolve();
    t.after(tidings.client.cache.watch({ ...beneath, callback }));
  });
  await Promise.all([bob.act("likePost", { postId: ids[1] }), arrived]);

  for (const { slow, settled } of likes) {
    slow.release();
    await settled;
  }
  assert.equal(pages[1].get().post.likeCount, 2);
});

test("a follow that is refused goes back", BOUNDED, async (t) => {
  const { ann, register, tidings } = await asAnn(t);
  const cyd = await register("cyd");
  const query = gql`
    {
      user(name: "cyd") {
        id
        approvesFollowers
        viewerFollows
        viewerRequestedFollow
        followerCount
      }
    }
  `;
  const profile = watch(t, core.read(tidings, query));
  const shown = () => [
    profile.get().data.user.viewerFollows,
    profile.get().data.user.followerCount,
  ];
  const { data } = await profile.until((it) => it.isLoaded);
  await cyd.act("blockUser", { userId: ann.id });

  const following = core.setFollowing(tidings, data.user, true);
  assert.deepEqual(shown(), [true, 1]);
  await assert.rejects(following, ({ problem }) => problem.code === "NOT_ALLOWED");
  assert.deepEqual(shown(), [false, 0]);
});

test("a send goes on after a restart, once, and its draft is no one else's", BOUNDED, async (t) => {
  const { ann, bob, network, storage, launch, tidings } = await asAnn(t);
  const composer = await ready(t, tidings);
  const lost = holdAnswer(network, "CreatePost");
  composer.get().setContent("only once");
  void composer.get().send();
  await lost.read;
  tidings.close();
  lost.release("lose");

  assert.equal((await ready(t, launch(bob))).get().content, "");
  const again = launch();
  const { outcome } = await new Promise(watch(t, core.outbox(again)).get().onOutcome);
  assert.equal(outcome, "sent");
  assert.deepEqual(await ann.published(), ["only once"]);
  (await ready(t, again)).get().setContent("a secret");
  await core.logout(again);
  assert.equal(storage.items.size, 0);
});

test("what is typed before the server is reached joins the stored draft", BOUNDED, async (t) => {
  const { network, storage, launch, tidings } = await asAnn(t);
  (await ready(t, tidings)).get().setContent("before, ");
  await storage.written;
  const slow = holdAnswer(network, "Session");
  const composer = watch(t, core.composer(launch()));
  composer.get().setContent("and after");
  await slow.read;
  slow.release();
  assert.equal((await composer.until((it) => it.canSend)).content, "before, and after");
});

test("a cancelled edit that got through says that it was too late", BOUNDED, async (t) => {
  const { ann, network, tidings } = await asAnn(t);
  const [postId] = await ann.post("old");
  const composer = await ready(t, tidings, { kind: "edit", postId }, { content: "new" });
  const slow = holdAnswer(network, "EditPost");
  const sending = composer.get().send();
  await slow.read;
  composer.get().cancel();
  assert.equal((await new Promise(core.outbox(tidings).get().onOutcome)).outcome, "too late");
  slow.release();
  assert.equal(await sending, "cancelled");
});

test("a lost upload holds the post back until it is tried again", BOUNDED, async (t) => {
  const { ann, network, tidings } = await asAnn(t);
  const composer = await ready(t, tidings, undefined, { content: "look" });
  loseAnswer(network, "/media");
  await composer.get().attach([new Blob([picture.buffer]), new Blob(["not a picture"])]);
  const [lost, wrong] = composer.get().files;
  assert.deepEqual([lost.problem.code, wrong.problem.code], ["UNREACHABLE", "415"]);
  assert.match(wrong.problem.message, /JPEG/);
  assert.equal(await composer.get().send(), undefined);

  wrong.cancel();
  lost.retry();
  assert.equal(await (await composer.until((it) => it.canSend)).send(), "sent");
  const { data } = await ann.ask("{ viewer { posts { nodes { attachments { width } } } } }");
  assert.deepEqual(data.viewer.posts.nodes, [{ attachments: [{ width: 1 }] }]);
});

test("a lost answer to signing up, a new password or a deletion is settled", BOUNDED, async (t) => {
  const { network, launch } = await asAnn(t);
  const [visitor, input] = [launch({}), { name: "cyd", password: PASSWORD }];
  const isRefused =
    (code) =>
    ({ problem }) =>
      problem.code === code;
  loseAnswer(network, "Register");
  await assert.rejects(
    core.register(visitor, { name: "ann", password: "not her password" }),
    isRefused("TAKEN"),
  );
  loseAnswer(network, "Register");
  const tidings = launch({ token: await core.register(visitor, input) });

  loseAnswer(network, "ChangePassword");
  const wrong = { currentPassword: "a wrong guess", newPassword: "another horse" };
  await assert.rejects(core.changePassword(tidings, wrong), isRefused("WRONG_CREDENTIALS"));
  loseAnswer(network, "ChangePassword");
  await core.changePassword(tidings, { ...wrong, currentPassword: PASSWORD });
  assert.ok(!JSON.stringify(tidings.client.extract()).includes("horse"));

  loseAnswer(network, "DeleteAccount");
  await core.deleteAccount(tidings, "another horse");
  await assert.rejects(
    core.login(visitor, { ...input, password: "another horse" }),
    isRefused("WRONG_CREDENTIALS"),
  );
});

test("a mutation that is not safe to repeat is not repeated, and says so", BOUNDED, async (t) => {
  const { ann, network, tidings } = await asAnn(t);
  loseAnswer(network, "Bare");
  const bare = gql`
    mutation Bare {
      createPost(input: { content: "no key" }) {
        __typename
      }
    }
  `;
  await assert.rejects(tidings.act(bare), ({ problem }) => problem.code === "UNSETTLED");
  assert.deepEqual(await ann.published(), ["no key"]);
});

test("signing out revokes the token that the app has meanwhile forgotten", BOUNDED, async (t) => {
  const { ann, network } = await asAnn(t);
  let { token } = ann;
  const revoked = core.logout(connected(t, { origin: network.origin, getToken: () => token }));
  token = null;
  await revoked;
  const { errors } = await ann.ask("{ viewer { name } }");
  assert.equal(errors[0].extensions.code, "UNAUTHENTICATED");
});

// A browser wraps a negative delay into 32 bits, which on half of all dates means days.
test("no timer has a negative delay", BOUNDED, async (t) => {
  const { mock } = t.mock.method(globalThis, "setTimeout");
  const { ann, tidings } = await asAnn(t);
  const profile = watch(t, core.read(tidings, gql("{ viewer { postCount } }")));
  await profile.until(({ isLoaded }) => isLoaded);
  await ann.post("counted");
  tidings.refresh();
  await profile.until(({ data }) => data.viewer.postCount === 1);
  assert.deepEqual(
    mock.calls.map((call) => call.arguments[1]).filter((delay) => delay < 0),
    [],
  );
});
