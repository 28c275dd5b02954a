// Themes, phones and accessibility.

import assert from "node:assert/strict";
import { test } from "node:test";

import { hand } from "./app/pictures.mjs";
import { ask, fromNow } from "./app/polls.mjs";
import { PHONE, SLOW, loaded, scene } from "./app/scene.mjs";
import { button, card, dialog, gone, numbered, sees, texts } from "./app/screen.mjs";

import axe from "axe-core";

const LONG_NAME = "W".repeat(30);

const background = (page) =>
  page.evaluate(() => globalThis.getComputedStyle(globalThis.document.body).backgroundColor);

for (const colorScheme of ["light", "dark"]) {
  test(
    `Light / dark changes a ${colorScheme} system's colours, and is remembered`,
    SLOW,
    async (t) => {
      const page = await (await scene(t)).open(null, "/", { colorScheme });
      const system = await background(page);
      await button(page, "Light / dark").click();
      const other = await background(page);
      assert.notEqual(other, system);
      await page.reload();
      await loaded(page);
      assert.equal(await background(page), other);
      await button(page, "Light / dark").click();
      assert.equal(await background(page), system);
    },
  );
}

test(
  "a long post is folded, a dead avatar shows an initial, and times are relative",
  SLOW,
  async (t) => {
    const { server, ann, bob, open } = await scene(t);
    const content = `${"很长的一段话。".repeat(80)}完`;
    await bob.post(content);
    await bob.act("updateProfile", { avatarUrl: `${server.origin}/gone.png` });
    const page = await open(ann, "/", { ...PHONE, prepare: (page) => page.clock.install() });
    const item = card(page, "很长");
    assert.ok((await texts(page))[0].length < content.length / 2);
    await button(item, "Show more").click();
    assert.deepEqual(await texts(page), [content]);
    await gone(item.locator(".avatar img"));
    assert.equal(await item.locator(".avatar").textContent(), "B");
    await page.clock.fastForward("02:30:00");
    await sees(item, "2h ago");
  },
);

/** Puts something in every list, with long names and counts of two digits. Returns the paths. */
async function crowd({ server, ann, bob, register, makeAdmin }) {
  const [wide, cyd, dee, eve] = [
    await register(LONG_NAME),
    await register("cyd"),
    await register("dee"),
    await register("eve"),
  ];
  await makeAdmin(ann);
  await wide.act("updateProfile", { displayName: "M".repeat(50), bio: "b".repeat(200) });
  const title = "t".repeat(60);
  const attachments = [
    { url: `${server.origin}/gone.png` },
    { kind: "VIDEO", url: `${server.origin}/gone.mp4` },
  ];
  const content = `#${title}# @ann ${server.origin}/${"x".repeat(120)}`;
  const {
    post: { id: postId },
  } = await wide.act("createPost", { content, attachments }, "post { id }");
  await wide.act("editPost", { postId, content: `${content} again` });
  let replyToId;
  for (const text of numbered(10, "again")) {
    await bob.act("repost", { postId, content: text });
    replyToId = await wide.comment(postId, text, replyToId);
  }
  await bob.post(`#${title}#`);
  await ann.act("updateProfile", { approvesFollowers: true });
  await wide.act("followUser", { userId: ann.id });
  await wide.act("likePost", { postId: (await ann.post("mine"))[0] });
  for (const verb of ["likePost", "bookmarkPost"]) await ann.act(verb, { postId });
  await bob.act("likePost", { postId, emoji: "😂" });
  const options = ["o".repeat(80), "short"];
  await ask(bob, "open", options);
  const voted = await ask(bob, "voted", options);
  await ann.act("vote", { postId: voted.id, optionIds: [voted.poll.options[0].id] });
  await ann.act("followUser", { userId: wide.id });
  await ann.act("muteUser", { userId: cyd.id });
  await ann.act("muteWord", { text: "m".repeat(80), until: fromNow(3600) });
  await ann.act("blockUser", { userId: dee.id });
  await ann.act("suspendUser", { userId: eve.id, reason: "spam" });
  await bob.act("reportPost", { postId, reason: "r".repeat(100) });
  await ann.act("addWords", { words: ["lottery"], action: "HOLD" });
  await ann.ask('mutation { createPost(input: { content: "lottery" }) { post { id } } }');
  const { list } = await ann.act("createUserList", { name: "G".repeat(40) }, "list { id }");
  await ann.act("updateUserList", { listId: list.id, add: [wide.id] });
  const found = (owner, input) => owner.act("createCommunity", input, "community { id }");
  const { community } = await found(ann, { name: "C".repeat(50), description: "d".repeat(200) });
  await wide.act("joinCommunity", { communityId: community.id });
  const inside = await wide.act("createPost", { communityId: community.id, content: "inside" }, "post { id }");
  await bob.act("reportPost", { postId: inside.post.id, reason: "dull" });
  await found(bob, { name: "Cellar", isPrivate: true });

  const tabs = (path, names) => names.split(" ").map((name) => `${path}?tab=${name}`);
  return [
    ...tabs("/", "home forYou"),
    ...["/mentions", "/bookmarks", "/lists", "/nowhere", `/topic?title=${title}`],
    ...[
      "/explore?q=again",
      "/user/cyd",
      "/user/eve",
      `/user/${LONG_NAME}`,
      "/user/ann?tab=following",
    ],
    ...tabs("/explore", "hot topics people"),
    ...tabs("/post/1", "comments&order=withReplies likes edits"),
    ...tabs("/notifications", "all followRequests"),
    ...tabs(`/lists/${encodeURIComponent(list.id)}`, "posts members"),
    "/communities",
    ...tabs(`/communities/${community.id}`, "posts members moderation&queue=reports settings"),
    ...tabs("/settings", "profile account sessions notifications mutedWords muted blocked unpublished"),
    ...tabs("/moderation", "reports review words suspended hiddenTopics log"),
  ];
}

async function faults(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { axe, document } = globalThis;
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    const { scrollWidth, clientWidth } = document.documentElement;
    return [
      ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      ...(scrollWidth > clientWidth ? [`scrolls sideways to ${scrollWidth}`] : []),
    ];
  });
}

const LOOKS = {
  "a light English phone": { ...PHONE, colorScheme: "light" },
  "a dark Chinese desktop": { colorScheme: "dark", locale: "zh-CN" },
};

for (const [name, look] of Object.entries(LOOKS)) {
  test(`on ${name}, every page passes axe-core and fits the width`, SLOW, async (t) => {
    const world = await scene(t);
    const paths = await crowd(world);
    const found = [];
    const check = async (page, where) =>
      found.push(...(await faults(page)).map((fault) => `${where}: ${fault}`));

    for (const path of ["/sign-in", "/sign-up", "/post/1"])
      await check(await world.open(null, path, look), path);

    const page = await world.open(world.ann, "/sign-in", look);
    for (const path of paths) {
      // By way of an empty page, so that the last page cannot pass for this.
      await page.goto(page.url().replace(/#.*/, "#/between"));
      await gone(page.locator("main > :not(.heading)").first());
      await page.goto(page.url().replace(/#.*/, `#${path}`));
      if (path !== "/nowhere")
        await page.locator("main > :not(.heading)").first().waitFor({ state: "attached" });
      await loaded(page);
      await check(page, path);
    }

    await page.goto(page.url().replace(/#.*/, "#/post/1"));
    await page.locator(".comment [aria-expanded=false]").click();
    await page.locator(".comment").nth(9).waitFor();
    await check(page, "a deep thread");
    await page.locator(".react [popovertarget]").click();
    await check(page, "the reactions");
    await page.keyboard.press("Escape");
    await page.locator(".actions > [popovertarget]").first().click();
    await check(page, "a menu");
    await page.locator(":popover-open button").first().click();
    await check(page, "a form in a dialog");
    await page.keyboard.press("Escape");
    await page.locator("nav .write").click();
    await hand(dialog(page).getByRole("textbox"), "paste");
    await dialog(page).locator(".preview").waitFor();
    for (const toggle of await dialog(page).locator("[aria-pressed]").all()) await toggle.click();
    await dialog(page).locator("textarea").fill("@b");
    await page.getByRole("listbox").waitFor();
    await check(page, "the composer");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await page.locator(".pictures button").click();
    await page.waitForFunction(() => {
      const viewer = globalThis.document.querySelector(".yarl__portal_open");
      return viewer && globalThis.getComputedStyle(viewer).opacity === "1";
    });
    await check(page, "the picture viewer");
    assert.deepEqual(found, []);
  });
}
