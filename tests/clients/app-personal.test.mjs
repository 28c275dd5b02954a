// "For you", muted words, collapsed reposts and notification choices.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SLOW, scene } from "./app/scene.mjs";
import { button, card, field, fill, go, gone, nav, sees, tab, texts } from "./app/screen.mjs";

test("For you says why each post is there, in either language", SLOW, async (t) => {
  const { ann, bob, open, register } = await scene(t);
  const [postId] = await (await register("cyd")).post("from afar");
  await bob.act("likePost", { postId });
  await bob.post("from near");
  const page = await open(ann);
  await tab(page, "For you");
  await sees(card(page, "from afar"), "Liked by people you follow");
  await sees(card(page, "from near"), "From someone you follow");
  await button(page, "中文").click();
  await sees(card(page, "from afar"), "你关注的人赞过");
});

test("a muted word leaves lists that were seen before, until it is unmuted", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  await bob.post("harmless", "a spoiler");
  const page = await open(ann, "/explore");
  await card(page, "a spoiler").waitFor();
  await go(page, "Settings");
  await tab(page, "Muted words");
  await fill(page, { "Word or phrase": "Spoiler" });
  await field(page, "For how long").selectOption("7 days");
  await button(page, "Mute").click();
  await sees(card(page, "Spoiler"), "Until");

  // Back would otherwise show the list as it was left.
  await page.goBack();
  await card(page, "harmless").waitFor();
  assert.deepEqual(await texts(page), ["harmless"]);
  await go(page, "Home");
  await card(page, "harmless").waitFor();
  assert.deepEqual(await texts(page), ["harmless"]);

  const settings = await open(ann, "/settings?tab=mutedWords");
  await button(settings, "Unmute").click();
  await gone(card(settings, "Spoiler"));
  await card(page, "a spoiler").waitFor();

  for (let n = 0; n < 200; n++) await ann.act("muteWord", { text: `word${n}` });
  await fill(settings, { "Word or phrase": "one more" });
  await button(settings, "Mute").click();
  await sees(settings.getByRole("alert"), "You can mute 200 words at most.");
});

test("Home and a list show a post once, and say who else reposted it", SLOW, async (t) => {
  const { ann, bob, open, register } = await scene(t);
  const [cyd, dee, eve] = [await register("cyd"), await register("dee"), await register("eve")];
  for (const { id } of [cyd, dee]) await ann.act("followUser", { userId: id });
  const { list } = await ann.act("createUserList", { name: "Friends" }, "list { id }");
  await ann.act("updateUserList", { listId: list.id, add: [bob.id, cyd.id, dee.id] });
  const [postId] = await eve.post("much shared");
  for (const user of [bob, cyd]) await user.act("repost", { postId, content: "" });

  const pages = [await open(ann), await open(ann, `/lists/${encodeURIComponent(list.id)}`)];
  for (const page of pages) await sees(card(page, "much shared"), "Also reposted by @cyd");
  await dee.act("repost", { postId, content: "" });
  await bob.post("later");
  for (const page of pages) {
    await sees(card(page, "much shared"), "Also reposted by @dee and @cyd");
    await button(page, "1 new post").click();
    await card(page, "later").waitFor();
    assert.equal(await page.locator("main article").count(), 2);
  }
});

test("one chooses what to be told of, and marks it read one by one", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  const page = await open(ann, "/settings?tab=notifications");
  await field(page, "Likes of posts").selectOption("Off");
  await field(page, "Mark as read, on this device").selectOption("One by one");
  await button(page, "Save").click();
  await sees(page.locator(".toasts"), "Saved");
  assert.equal(await field(page, "Likes of posts").inputValue(), "NOBODY");

  await bob.act("likePost", { postId: (await ann.post("mine"))[0] });
  const [postId] = await bob.post("his");
  await bob.act("likeComment", { commentId: await ann.comment(postId, "well said") });
  await ann.act("repost", { postId, content: "look" });
  await bob.act("editPost", { postId, content: "his, mended" });
  await go(page, "Notifications");
  await sees(card(page, "edited a post that you reposted"), "his, mended");
  const liked = card(page, "liked your comment");
  await sees(liked, "well said");
  await sees(liked, "1 unread");
  assert.equal(await page.locator("main article").count(), 2);

  await button(liked, "Mark as read").click();
  await gone(button(liked, "Mark as read"));
  await nav(page).getByRole("link", { name: "Notifications 1" }).waitFor();
  assert.equal(await page.locator("article.new").count(), 1);
});
