// Reports, suspensions, word lists and review.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ask } from "./app/polls.mjs";
import { SLOW, scene } from "./app/scene.mjs";
import {
  answer,
  button,
  card,
  choose,
  composer,
  field,
  fill,
  go,
  gone,
  link,
  sees,
  signInAs,
  tab,
} from "./app/screen.mjs";

const REASON = "Reason, shown to the user";

test(
  "reports reach an open queue; the author is told what was done and why, but not who",
  SLOW,
  async (t) => {
    const { ann, bob, open, register, makeAdmin } = await scene(t);
    await makeAdmin(ann);
    await bob.comment((await bob.post("buy now"))[0], "rude words");
    const admin = await open(ann, "/moderation");
    const cyd = await register("cyd");
    const reporter = await open(cyd, "/post/1");
    for (const text of ["buy now", "rude words"]) {
      await choose(card(reporter, text), "Report");
      await answer(reporter, "Report", { "What is wrong?": "not nice" });
    }
    await cyd.act("reportUser", { userId: ann.id, reason: "on a whim" });

    await button(card(admin, "buy now"), "Suspend user").waitFor();
    await card(admin, "on a whim").waitFor();
    assert.equal(await button(card(admin, "on a whim"), "Suspend user").count(), 0);
    await button(card(admin, "on a whim"), "Dismiss").click();
    await answer(admin, "Dismiss");
    await button(card(admin, "rude words"), "Remove comment").click();
    await answer(admin, "Remove comment");
    await gone(card(reporter, "rude words"));
    await button(card(admin, "buy now"), "Remove post").click();
    await answer(admin, "Remove post", {
      [REASON]: "No <b>adverts</b>",
      "Note, for moderators only": "Between admins",
    });
    await sees(admin, "Nothing is waiting.");
    await sees(reporter, "This post is unavailable.");
    await reporter.reload();
    await sees(reporter, "This post is unavailable.");
    await tab(admin, "Log");
    await sees(card(admin, "removed a post"), "Note: Between admins");
    await sees(card(admin, "removed a post by"), "@bob");
    await card(admin, "dismissed a report about").waitFor();

    const notice = card(await open(bob, "/notifications"), "A moderator removed your post");
    assert.deepEqual(await notice.locator(".text").allTextContents(), ["No <b>adverts</b>"]);
    const { createdAt } = (await bob.ask('{ post(id: "1") { createdAt } }')).data.post;
    const day = new Date(createdAt).toLocaleDateString("en", { dateStyle: "medium" });
    // It is the only link, so none names the moderator.
    assert.match(await notice.getByRole("link").textContent(), new RegExp(`^The post of ${day}`));
    assert.match(await notice.getByRole("link").getAttribute("href"), /#\/post\/1$/);

    await makeAdmin(cyd);
    const profile = (await open(ann, "/user/cyd")).locator(".profile");
    await button(profile, "More").click();
    await button(profile, "Report").waitFor();
    assert.equal(await button(profile, "Suspend user").count(), 0);
  },
);

test("a user is suspended from their profile, and restored; a topic is hidden", SLOW, async (t) => {
  const { ann, bob, open, makeAdmin } = await scene(t);
  await makeAdmin(ann);
  await bob.post("#deals# cheap");
  const [admin, user] = [await open(ann, "/user/bob"), await open(bob)];
  await choose(admin.locator(".profile"), "Suspend user");
  await field(admin, "For how long").selectOption("7 days");
  await answer(admin, "Suspend user");
  await sees(admin, "This account is suspended");
  await sees(admin.locator("blockquote"), "cheap");
  await signInAs(user, "bob");
  await sees(user.getByRole("alert"), /suspended/);

  await go(admin, "Moderation");
  await tab(admin, "Suspended");
  await sees(card(admin, "@bob"), "Until");
  await button(admin, "Restore").click();
  await answer(admin, "Restore");
  await sees(admin, "Nothing here yet.");

  await go(admin, "Home");
  await link(card(admin, "cheap"), "#deals#").click();
  await button(admin, "Hide topic").click();
  await button(admin, "Restore").waitFor();
  await go(admin, "Moderation");
  await tab(admin, "Hidden topics");
  await button(card(admin, "#deals#"), "Restore").click();
  await sees(admin, "Nothing here yet.");
});

test("a listed word holds posts, which are approved or rejected", SLOW, async (t) => {
  const { ann, bob, open, makeAdmin } = await scene(t);
  await makeAdmin(ann);
  const [admin, author] = [await open(ann, "/moderation?tab=words"), await open(bob)];
  await fill(admin, { "Words, one on each line": "lottery\n发票\n" });
  await button(admin, "Add").click();
  await button(card(admin, "发票"), "Remove").click();
  await answer(admin, "Remove");
  await gone(card(admin, "发票"));
  await tab(admin, "Review");

  for (const content of ["a lottery story", "a lottery scam"]) {
    await composer(author).fill(content);
    await button(author, "Post").click();
    await author.locator("main textarea:placeholder-shown").waitFor();
    await sees(author, "Sent for review.");
  }
  await button(card(admin, "scam"), "Reject").click();
  await answer(admin, "Reject", { [REASON]: "Not here" });
  await button(card(admin, "story"), "Approve").click();
  await answer(admin, "Approve");
  await card(author, "a lottery story").waitFor();
  assert.deepEqual(await bob.published(), ["a lottery story"]);
  await go(author, "Settings");
  await tab(author, "Unpublished");
  await sees(card(author, "Rejected"), "Not here");
});

test("an app's link opens the queue, where one step removes and suspends, and the author learns why", SLOW, async (t) => {
  const { ann, bob, open, register, makeAdmin } = await scene(t);
  await makeAdmin(ann);
  const cyd = await register("cyd");
  const source = await ask(cyd, "the original", ["this", "or that"]);
  const { post } = await bob.act("repost", { postId: source.id, content: "rude" }, "post { id }");
  await bob.act("editPost", { postId: post.id, content: "polite" });
  await cyd.act("reportPost", { postId: post.id, reason: "look closer" });

  const visitor = await open(null, `/moderation?token=${cyd.token}`);
  await field(visitor, "Username").waitFor();
  const admin = await open(null, `/moderation?token=${ann.token}`);
  for (const text of ["polite", "rude", "the original", "or that"]) await sees(card(admin, "look closer"), text);
  assert.ok(!admin.url().includes(ann.token));
  await button(admin, "Remove post").click();
  await field(admin, "Also suspend its author").selectOption("7 days");
  await answer(admin, "Remove post", { [REASON]: "Be kind" });

  await signInAs(visitor, "bob");
  await sees(visitor.getByRole("alert"), /suspended\. It ends on .+ Reason: Be kind/);
  await ann.act("restoreUser", { userId: bob.id });
  await signInAs(visitor, "bob");
  await go(visitor, "Notifications");
  await sees(card(visitor, "A moderator removed your post"), "polite");
});
