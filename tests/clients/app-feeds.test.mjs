// Live timelines: nothing missed, nothing twice.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answered, withoutSockets } from "./app/network.mjs";
import { SLOW, scene } from "./app/scene.mjs";
import {
  answer,
  button,
  card,
  choose,
  composer,
  gone,
  link,
  numbered,
  post,
  sees,
  signInAs,
  tab,
  texts,
} from "./app/screen.mjs";

test("one posts; the other sees it, reposts it, and sees it deleted", SLOW, async (t) => {
  const { ann, open } = await scene(t);
  const [reader, author] = [await open(ann), await open()];
  await signInAs(author, "bob");
  await composer(author).fill("👨‍👩‍👧 #天气# @ann");
  await sees(author, "11 / 5000");
  await author.keyboard.press("Control+Enter");

  await link(reader, "Mentions 1").waitFor();
  await button(reader, "1 new post").click();
  await link(card(reader, "@ann"), "#天气#").waitFor();
  await button(card(reader, "@ann"), "Repost").click();
  await answer(reader, "Repost", { "Add your thoughts": "look" });
  await sees(card(reader, "look").locator("blockquote"), "#天气#");

  await choose(card(author, "@ann"), "Delete");
  await answer(author, "Delete");
  await sees(card(reader, "look"), "This post has been deleted.");
  assert.deepEqual(await texts(reader), ["look"]);
});

test("fifty posts across a restart each arrive once", SLOW, async (t) => {
  const world = await scene(t);
  const page = await world.open(world.ann);
  const contents = numbered(50, "post");
  await world.bob.post(...contents.slice(0, 20));
  await world.server.stop();
  await sees(page, "Can't reach the server");
  await composer(page).fill("written while it was down");
  await button(page, "Post").click();
  await sees(page, "Sending…");
  await world.revive();
  await world.bob.post(...contents.slice(20));

  await card(page, "written while it was down").waitFor();
  await button(page, "50 new posts").click();
  await card(page, "post 49.").waitFor();
  const shown = await texts(page);
  assert.deepEqual(
    shown.filter((text) => text.startsWith("post")),
    contents.toReversed(),
  );
  assert.equal(shown.length, 51);
});

for (const [how, prepare] of [["streamed"], ["polled", withoutSockets]]) {
  test(`posting loses none of five that wait, ${how}`, SLOW, async (t) => {
    const { ann, bob, open } = await scene(t);
    const page = await open(ann, "/", { prepare });
    await bob.post(...numbered(5, "unseen"));
    await post(page, "mine");
    await button(page, "5 new posts").click();
    await card(page, "unseen 0.").waitFor();
    assert.deepEqual(await texts(page), ["mine", ...numbered(5, "unseen").toReversed()]);
  });
}

test("a socket that has gone silent is replaced", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  const sockets = [];
  async function prepare(page) {
    await page.clock.install();
    await page.routeWebSocket(/graphql/, (socket) => sockets.push(socket.connectToServer()));
  }
  const page = await open(ann, "/", { prepare });
  await bob.post("heard");
  await button(page, "1 new post").waitFor();
  for (const socket of sockets) socket.onMessage(() => {});
  await bob.post("unheard");
  await page.clock.runFor(31_000);
  await button(page, "2 new posts").waitFor();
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
  "a post's page follows its comments and reposts, and catches up after an outage",
  SLOW,
  async (t) => {
    const world = await scene(t);
    const { ann, bob } = world;
    const [postId] = await bob.post("subject");
    const page = await world.open(ann, "/post/1");
    const commentId = await bob.comment(postId, "first remark");
    await card(page, "first remark").waitFor();
    await bob.act("deleteComment", { commentId });
    await gone(card(page, "first remark"));

    await page.context().setOffline(true);
    await world.server.stop();
    await world.revive();
    await bob.comment(postId, "missed remark");
    await page.context().setOffline(false);
    await card(page, "missed remark").waitFor();
    await link(page, "Comments 1").waitFor();

    await tab(page, "Reposts");
    await sees(page, "Nothing here yet.");
    await bob.act("repost", { postId, content: "passed on" });
    await card(page, "passed on").waitFor();
    await tab(page, "Likes");
    await button(page, "Like").click();
    await card(page, "@ann").waitFor();
  },
);

test("searching again finds what is new, and people and topics too", SLOW, async (t) => {
  const { bob, open } = await scene(t);
  await bob.post("关于数据库");
  const page = await open(null, "/explore");
  await page.getByRole("searchbox").fill("数据");
  await Promise.all([answered(page, "SearchPosts"), page.keyboard.press("Enter")]);
  await card(page, "关于数据库").waitFor();
  await bob.post("#数据/100%# 又一条");
  await page.keyboard.press("Enter");
  await card(page, "又一条").waitFor();

  await tab(page, "Topics");
  await card(page, "1 post").getByRole("link").click();
  await page.getByRole("heading", { name: "#数据/100%#" }).waitFor();
  await card(page, "又一条").waitFor();
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "数据");
  await page.getByRole("searchbox").fill("bo");
  await page.keyboard.press("Enter");
  await sees(page, "Nothing matches.");
  await tab(page, "People");
  await card(page, "1 follower").getByText("@bob").waitFor();

  for (const [q, kind, found] of [
    ["@bo", "people", "@bob"],
    ["＠bo", "people", "@bob"],
    ["#数据", "topics", "#数据/100%#"],
    ["＃数据＃", "topics", "#数据/100%#"],
  ]) {
    const results = await open(null, `/explore?${new URLSearchParams({ q, tab: kind })}`);
    await card(results, found).waitFor();
  }
});
