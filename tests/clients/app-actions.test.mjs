// One action, one effect.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answered, cut, hold, intercept } from "./app/network.mjs";
import { SLOW, scene } from "./app/scene.mjs";
import {
  answer,
  button,
  card,
  choose,
  dialog,
  field,
  gone,
  hasFocus,
  link,
  sees,
  tab,
} from "./app/screen.mjs";

test("a double click on Repost publishes once, and the focus comes back", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  await bob.post("original");
  const page = await open(ann);
  const slow = await hold(page, "Repost");
  await button(page, "Repost").dblclick();
  await field(page, "Add your thoughts").fill("once");
  await button(dialog(page), "Repost").dblclick();
  await button(dialog(page), "Sending…").waitFor();
  await page.keyboard.press("Enter");
  await field(page, "Add your thoughts").press("Control+Enter");
  slow.release();

  await hasFocus(button(page, "Repost 1"));
  assert.equal(slow.requests.length, 1);
  assert.deepEqual(await ann.published(), ["once"]);
});

test(
  "Cancel stops a repost that is being retried, and one that is on its way",
  SLOW,
  async (t) => {
    const { ann, bob, open } = await scene(t);
    await bob.post("original");
    const page = await open(ann);
    const mend = await cut(page, "Repost");
    await button(page, "Repost").click();
    await field(page, "Add your thoughts").fill("second thoughts");
    await button(dialog(page), "Repost").click();
    await sees(page, "Can't reach the server");
    await button(dialog(page), "Cancel").click();
    // The button is ready again only once the tries have ended.
    await button(page, "Repost").click();
    await button(dialog(page), "Repost").waitFor();
    mend();
    assert.deepEqual(await ann.published(), []);

    const slow = await hold(page, "Repost");
    await button(dialog(page), "Repost").click();
    await slow.arrived;
    await Promise.all([answered(page, "CancelSend"), page.keyboard.press("Escape")]);
    await gone(dialog(page));
    await Promise.all([answered(page, "Repost"), slow.release()]);
    assert.deepEqual(await ann.published(), []);

    await button(page, "Repost").click();
    await answer(page, "Repost");
    assert.deepEqual(await ann.published(), ["second thoughts"]);
  },
);

test("a double click on Suspend user suspends the one that the dialog names", SLOW, async (t) => {
  const { ann, bob, open, register, makeAdmin } = await scene(t);
  const [cyd, dee] = [await register("cyd"), await register("dee")];
  await makeAdmin(ann);
  for (const { id } of [bob, cyd]) await dee.act("reportUser", { userId: id, reason: "spam" });
  const page = await open(ann, "/moderation");
  const sent = await intercept(page, "Suspend");
  await button(card(page, "@cyd"), "Suspend user").dblclick();
  await sees(dialog(page), "@cyd");

  // The queue moves on behind the dialog.
  await bob.act("reportUser", { userId: dee.id, reason: "a later report" });
  await card(page, "a later report").waitFor();
  await button(dialog(page), "Suspend user").dblclick();
  await gone(card(page, "@cyd"));

  const { data } = await ann.ask("{ suspendedUsers { nodes { name } } }");
  assert.deepEqual(data.suspendedUsers.nodes, [{ name: "cyd" }]);
  assert.equal(sent.length, 1);
  await hasFocus(card(page, "spam"));
});

test("the second click of a double click does nothing, wherever it lands", SLOW, async (t) => {
  const { ann, bob, open, register } = await scene(t);
  for (const { id } of [bob, await register("cyd")]) await ann.act("muteUser", { userId: id });
  const page = await open(ann, "/settings?tab=muted");
  const sent = await intercept(page, "Unmute");
  await button(card(page, "@cyd"), "Unmute").click();
  await gone(card(page, "@cyd"));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await hasFocus(button(card(page, "@bob"), "Unmute"));
  await Promise.all([answered(page, "BlockedUsers"), tab(page, "Blocked")]);
  assert.equal(sent.length, 1);
});

test("a like and a follow show at once, and try again until they are stored", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  await ann.post("hello");
  const page = await open(bob, "/user/ann");
  const mends = [await cut(page, "React"), await cut(page, "Follow")];
  for (const [name, then] of [["Like", "Like 1"], ["Follow", "Unfollow"]]) {
    await button(page, name).click();
    assert.equal(await button(page, then).getAttribute("aria-busy"), "true");
  }
  await link(page, "1 follower").waitFor();
  await sees(page, "Trying again…");
  for (const mend of mends) mend();
  await gone(page.locator("[aria-busy=true]").first());
  const { data } = await bob.ask('{ post(id: "1") { likeCount author { followerCount } } }');
  assert.deepEqual(data.post, { likeCount: 1, author: { followerCount: 1 } });
  await gone(page.getByText("Can't reach the server"));
});

test("deleting asks first, and Cancel keeps the post and returns the focus", SLOW, async (t) => {
  const { ann, open } = await scene(t);
  await ann.post("keep me");
  const page = await open(ann);
  await choose(card(page, "keep me"), "Delete");
  await sees(dialog(page), "keep me");
  await button(dialog(page), "Cancel").click();
  await hasFocus(button(card(page, "keep me"), "More"));
  assert.deepEqual(await ann.published(), ["keep me"]);
});
