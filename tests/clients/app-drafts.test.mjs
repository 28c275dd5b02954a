// Nothing typed is lost.

import assert from "node:assert/strict";
import { test } from "node:test";

import { hold, intercept } from "./app/network.mjs";
import { PASSWORD, SLOW, scene } from "./app/scene.mjs";
import {
  answer,
  button,
  card,
  choose,
  composer,
  dialog,
  field,
  go,
  gone,
  sees,
  signInAs,
} from "./app/screen.mjs";
import { mutate } from "./server.mjs";

test(
  "a draft outlasts a link, a reload, a language and a session, and is its author's alone",
  SLOW,
  async (t) => {
    const { server, ann, open } = await scene(t);
    const page = await open(ann);
    await composer(page).fill("half a thought");
    await go(page, "Settings");
    await field(page, "Bio").fill("half a bio");
    await button(page, "中文").click();
    assert.equal(await field(page, "简介").inputValue(), "half a bio");
    await page.reload();
    assert.equal(await field(page, "简介").inputValue(), "half a bio");
    await button(page, "English").click();
    await go(page, "Home");
    assert.equal(await composer(page).inputValue(), "half a thought");

    await button(page, "New post").click();
    await field(dialog(page), "What's new?").fill("most of a thought");
    await mutate(server, ann.token, "logout");
    await sees(page, "Your session has ended");
    await signInAs(page, "bob");
    assert.equal(await composer(page).inputValue(), "");
    await button(page, "Sign out").click();
    await signInAs(page, "ann");
    assert.equal(await composer(page).inputValue(), "most of a thought");
    assert.ok(!JSON.stringify(await page.context().storageState()).includes(PASSWORD));
  },
);

test(
  "a post whose answers are lost goes on from another page and after a reload, once",
  SLOW,
  async (t) => {
    const { ann, open } = await scene(t);
    const page = await open(ann);
    let isLosing = true;
    await intercept(page, "CreatePost", async (route) => {
      if (!isLosing) return route.fallback();
      await route.fetch();
      await route.abort();
    });
    await composer(page).fill("through the storm");
    await button(page, "Post").click();
    await sees(page, "Can't reach the server");
    await go(page, "Bookmarks");
    const outbox = page.getByRole("region", { name: "Outbox" });
    await sees(outbox, "through the storm");
    await page.reload();
    await sees(outbox, "Sending…");
    isLosing = false;
    await gone(outbox);
    assert.deepEqual(await ann.published(), ["through the storm"]);
  },
);

test(
  "a post that is refused after its author has left says so, and can be mended",
  SLOW,
  async (t) => {
    const { ann, bob, open, makeAdmin } = await scene(t);
    await makeAdmin(bob);
    await bob.act("addWords", { words: ["spam"], action: "REFUSE" });
    const page = await open(ann);
    const slow = await hold(page, "CreatePost");
    await composer(page).fill("lovely spam");
    await button(page, "Post").click();
    await go(page, "Bookmarks");
    slow.release();
    await sees(page, "Not sent. This has words that are not allowed here.");
    await button(page, "Edit").click();
    assert.equal(await field(dialog(page), "What's new?").inputValue(), "lovely spam");
    await answer(page, "Post", { "What's new?": "lovely eggs" });
    assert.deepEqual(await ann.published(), ["lovely eggs"]);
  },
);

test("a reply and a report are still there when their dialogs open again", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  const [postId] = await bob.post("subject");
  await bob.comment(postId, "remark");
  const page = await open(ann, "/post/1");
  const openers = {
    "Write a comment": () => button(card(page, "remark"), "Reply").click(),
    "What is wrong?": () => choose(card(page, "remark"), "Report"),
  };
  for (const [label, openDialog] of Object.entries(openers)) {
    await openDialog();
    await field(dialog(page), label).fill("unfinished");
    await page.keyboard.press("Escape");
    await gone(dialog(page));
    await openDialog();
    assert.equal(await field(dialog(page), label).inputValue(), "unfinished");
    await button(dialog(page), "Cancel").click();
  }
  assert.equal(await field(page, "Write a comment").inputValue(), "");
});
