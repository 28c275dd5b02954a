// The web client in a real browser, served by the real server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { launchBrowser } from "./browser.mjs";
import { BINARY, REPOSITORY, createPosts, mutate, serve, signIn } from "./server.mjs";

const SLOW = { timeout: 180_000 };
const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}`);
const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const card = (page, text) => page.locator("article").filter({ hasText: text }).first();
const texts = (page) => page.locator("article > div > .text").allTextContents();

/** Ann follows Bob. */
async function scene(t) {
  const folder = await mkdtemp(join(tmpdir(), "tidings-app-"));
  const database = `--database-url=sqlite://${folder}/t.db`;
  const flags = [database, `--web-dir=${join(REPOSITORY, "examples/apollo/dist")}`];
  const world = { database, server: await serve(BINARY, flags, t.signal) };
  t.after(async () => {
    await world.server.stop();
    await rm(folder, { recursive: true });
  });
  const { server } = world;
  const browser = await launchBrowser(t);
  const [ann, bob] = [
    await signIn(server, "register", "ann"),
    await signIn(server, "register", "bob"),
  ];
  await mutate(server, ann, 'followUser(input: { userId: "2" })');

  async function open(token, prepare) {
    const page = await (await browser.newContext({ locale: "en-US" })).newPage();
    page.setDefaultTimeout(60_000);
    page.on("dialog", (dialog) => dialog.accept());
    if (token)
      await page.addInitScript((token) => globalThis.localStorage.setItem("token", token), token);
    await prepare?.(page);
    await page.goto(`${server.origin}/app`);
    await page
      .locator("main article, main form")
      .or(page.locator("main").getByText("Nothing here yet."))
      .first()
      .waitFor();
    return page;
  }
  const revive = async () =>
    (world.server = await serve(BINARY, flags, t.signal, new URL(server.origin).host));
  return Object.assign(world, { ann, bob, open, revive });
}

async function post(page, content) {
  await page.getByLabel("What's new?").fill(content);
  await button(page, "Post").click();
  await card(page, content).waitFor();
}

test("one posts; the other sees it, reposts it, and sees it deleted", SLOW, async (t) => {
  const { ann, open } = await scene(t);
  const [reader, author] = [await open(ann), await open()];
  await author.getByLabel("Name").fill("bob");
  await author.getByLabel("Password").fill("correct horse");
  await author.keyboard.press("Enter");

  await author.getByLabel("What's new?").fill("👨‍👩‍👧 #天气# @an");
  await author.getByRole("option", { name: "@ann" }).waitFor();
  await author.keyboard.press("Enter");
  await author.getByText("12 / 5000").waitFor();
  await author.keyboard.press("Control+Enter");

  await reader.getByRole("link", { name: /Mentions\s*1/ }).waitFor();
  await button(reader, "1 new post").click();
  await card(reader, "@ann").getByRole("link", { name: "#天气#" }).waitFor();
  await button(card(reader, "@ann"), "Repost").click();
  await reader.getByRole("dialog").getByRole("textbox").fill("look");
  await button(reader.getByRole("dialog"), "Repost").click();
  await button(reader, "1 new post").click();
  await card(reader, "look").locator("blockquote").getByText("#天气#").waitFor();

  await button(author, "Delete").click();
  await card(reader, "look").getByText("This post has been deleted.").waitFor();
  assert.deepEqual(await texts(reader), ["look"]);
});

test("fifty posts across a restart each arrive once", SLOW, async (t) => {
  const world = await scene(t);
  const page = await world.open(world.ann);
  const contents = numbered(50, "post");
  await createPosts(world.server, world.bob, contents.slice(0, 20));
  await world.server.stop();
  await page.getByText("Can't reach the server").waitFor();
  await page.getByLabel("What's new?").fill("written while it was down");
  await button(page, "Post").click();
  await page.getByText("Sending…").waitFor();
  await createPosts(await world.revive(), world.bob, contents.slice(20));

  await card(page, "written while it was down").waitFor();
  await button(page, "50 new posts").click();
  const shown = await texts(page);
  assert.deepEqual(
    shown.filter((text) => text.startsWith("post")),
    contents.toReversed(),
  );
  assert.equal(shown.length, 51);
});

for (const hasSockets of [true, false]) {
  test(
    `posting loses none of five that wait, ${hasSockets ? "streamed" : "polled"}`,
    SLOW,
    async (t) => {
      const { server, ann, bob, open } = await scene(t);
      const page = await open(
        ann,
        (page) => hasSockets || page.routeWebSocket(/graphql/, (socket) => socket.close()),
      );
      await createPosts(server, bob, numbered(5, "unseen"));
      await post(page, "mine");
      await button(page, "5 new posts").click();
      assert.deepEqual(await texts(page), ["mine", ...numbered(5, "unseen").toReversed()]);
    },
  );
}

test("five pages survive a deletion, and stay put when new posts fill in", SLOW, async (t) => {
  const { server, ann, bob, open } = await scene(t);
  const ids = await createPosts(server, bob, numbered(100, "old"));
  const page = await open(ann);
  for (let shown = 20; shown < 100; shown += 20) {
    await page.locator("article").last().scrollIntoViewIfNeeded();
    await page.locator("article").nth(shown).waitFor();
  }
  await mutate(server, bob, `deletePost(input: { postId: "${ids[50]}" })`);
  await card(page, "old 50").waitFor({ state: "detached" });
  assert.equal((await texts(page)).length, 99);

  const reading = card(page, "old 30");
  await reading.scrollIntoViewIfNeeded();
  const { y } = await reading.boundingBox();
  await createPosts(server, bob, numbered(3, "new"));
  await button(page, "3 new posts").click();
  assert.equal((await texts(page)).length, 102);
  assert.ok(Math.abs((await reading.boundingBox()).y - y) < 2);
});

test("HTML and a javascript: link stay text", SLOW, async (t) => {
  const { ann, open } = await scene(t);
  const page = await open(ann);
  const content =
    '<img src=x onerror="alert(1)"><a href="javascript:alert(1)">go</a> javascript:alert(1)';
  await post(page, content);
  assert.deepEqual(await texts(page), [content]);
  assert.equal(await page.locator("article .text *").count(), 0);
});

test(
  "a newcomer searches, follows, likes, comments and reports; an admin acts",
  SLOW,
  async (t) => {
    const { server, database, ann, bob, open } = await scene(t);
    await createPosts(server, bob, ["关于数据库"]);
    execFileSync(BINARY, ["admin", "grant", "ann", database]);
    const page = await open();
    await page.getByLabel("Name").fill("cyd");
    await page.getByLabel("Password").fill("correct horse");
    await button(page, "Sign up").click();
    await page.getByLabel("What's new?").waitFor();
    await page.getByRole("link", { name: "Explore" }).click();
    await page.getByRole("searchbox").fill("数据");
    await Promise.all([
      page.waitForResponse((it) => it.request().postData()?.includes("SearchPosts")),
      page.keyboard.press("Enter"),
    ]);
    await card(page, "关于数据库").getByRole("link", { name: "bob" }).click();
    await button(page, "Follow").click();
    await button(page, "Unfollow").waitFor();
    await button(page, "Like").click();
    await button(page, "Like 1").waitFor();
    await page.getByRole("link", { name: "Comment" }).click();
    await page.getByRole("textbox", { name: "Comment" }).fill("nice one");
    await button(page, "Comment").click();
    await card(page, "nice one").waitFor();
    await button(page, "Report").click();
    await page.getByLabel("What is wrong?").fill("spam");
    await button(page.getByRole("dialog"), "Report").click();
    await page.getByText("Done").waitFor();

    const author = await open(bob);
    await author.getByRole("link", { name: /Notifications\s*4/ }).click();
    await author.getByText("commented on your post").waitFor();
    await author.locator("nav .badge").waitFor({ state: "detached" });

    const admin = await open(ann);
    await admin.getByRole("link", { name: "Reports" }).click();
    await button(admin, "Remove post").click();
    await page.getByText("This post is unavailable.").waitFor();
  },
);

test("an author is told what a moderator did, and why, but not who", SLOW, async (t) => {
  const { server, database, ann, bob, open } = await scene(t);
  const [id] = await createPosts(server, bob, ["buy now"]);
  execFileSync(BINARY, ["admin", "grant", "ann", database]);
  const page = await open(bob);
  const why = 'reason: "No <b>adverts</b>", note: "Between admins"';
  await mutate(server, ann, `removePost(input: { postId: "${id}", ${why} })`);

  await page.getByRole("link", { name: "Notifications" }).click();
  const notice = card(page, "A moderator removed your post");
  await notice.waitFor();
  assert.deepEqual(await notice.locator(".text").allTextContents(), ["No <b>adverts</b>"]);
  assert.equal(await notice.getByRole("link").count(), 0);
});
