// The composer: suggestions, pictures, audiences and edits.

import assert from "node:assert/strict";
import { test } from "node:test";

import { hand, picture } from "./app/pictures.mjs";
import { SLOW, scene } from "./app/scene.mjs";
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
  hasFocus,
  link,
  post,
  sees,
  tab,
} from "./app/screen.mjs";

const option = (page, name) => page.getByRole("listbox").getByRole("option", { name, exact: true });

test("suggestions keep the caret, and change only what is picked", SLOW, async (t) => {
  const { ann, bob, open, register } = await scene(t);
  await register("bobby_tables");
  await bob.post("#读书会#");
  const page = await open(ann);
  const box = composer(page);

  await box.fill("hi  and bye");
  await box.evaluate((element) => element.setSelectionRange(3, 3));
  await page.keyboard.type("@bobb");
  await option(page, "@bobby_tables").click();
  await page.keyboard.type("X");
  assert.equal(await box.inputValue(), "hi @bobby_tables Xand bye");

  for (const typed of ["@bob", "@bobb"]) {
    await box.fill(typed);
    await option(page, "@bobby_tables").waitFor();
    await page.keyboard.press("Enter");
    assert.equal(await box.inputValue(), `${typed}\n`);
  }

  await box.fill("今天#读书");
  await option(page, "#读书会#").waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await box.inputValue(), "今天#读书会# ");

  // Each ends as one with suggestions does, so a list that is wrongly open would stay open.
  for (const [open, shut, suggestion] of [
    ["你好@bob", "mail ann@bob", "@bob"],
    ["#读书", "#天气#读书", "#读书会#"],
  ]) {
    await box.fill(open);
    await option(page, suggestion).waitFor();
    await box.fill(shut);
    assert.equal(await page.getByRole("listbox").count(), 0, shut);
  }
});

test("Enter in an input method neither picks nor sends", SLOW, async (t) => {
  const { ann, open } = await scene(t);
  const page = await open(ann);
  const devtools = await page.context().newCDPSession(page);
  await composer(page).fill("@");
  await devtools.send("Input.imeSetComposition", {
    text: "bo",
    selectionStart: 2,
    selectionEnd: 2,
  });
  await option(page, "@bob").hover();
  const CONTROL = 2;
  for (const [key, modifiers] of [
    ["ArrowDown", 0],
    ["Enter", 0],
    ["Enter", CONTROL],
  ])
    await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, modifiers });
  await devtools.send("Input.insertText", { text: "波" });
  assert.equal(await composer(page).inputValue(), "@波");
  await page.keyboard.press("Control+Enter");
  await card(page, "@波").waitFor();
  assert.deepEqual(await ann.published(), ["@波"]);
});

test("pictures are picked, pasted and dropped, described, and viewed", SLOW, async (t) => {
  const { ann, open } = await scene(t);
  const page = await open(ann);
  const pick = async (file) => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      button(page, "Add pictures").click(),
    ]);
    await chooser.setFiles(file);
  };
  await pick({ ...picture, buffer: Buffer.from("<svg xmlns='http://www.w3.org/2000/svg'/>") });
  await sees(page, "That format is not taken. For a picture, use JPEG, PNG, WebP, GIF, HEIC,");
  await button(page, "Leave it out").click();
  await pick(picture);
  await field(page, "Describe picture 1").fill("picked");
  await hand(composer(page), "paste");
  await field(page, "Describe picture 2").fill("pasted");
  await hand(composer(page), "drop");
  await field(page, "Describe picture 3").fill("dropped");
  await button(page, "Remove picture 2").click();
  await page.reload();
  await page.waitForFunction(() => globalThis.document.querySelector(".preview img")?.naturalWidth);
  await post(page, "two dots");

  const tiles = card(page, "two dots").locator(".pictures img");
  assert.deepEqual(await tiles.evaluateAll((all) => all.map(({ alt }) => alt)), [
    "picked",
    "dropped",
  ]);
  await button(page, "picked").click();
  await sees(page.locator(".yarl__slide_current"), "picked");
  await button(page, "Next").click();
  await sees(page.locator(".yarl__slide_current"), "dropped");
  await button(page, "Close").click();
  await hasFocus(button(page, "picked"));

  await choose(card(page, "two dots"), "Edit");
  await button(dialog(page), "Remove picture 1").click();
  await answer(page, "Save");
  await gone(button(page, "picked"));
  await button(page, "dropped").waitFor();
});

test("an author chooses an audience, edits, pins, closes comments and narrows", SLOW, async (t) => {
  const { ann, bob, open } = await scene(t);
  const [author, reader] = [await open(bob), await open(ann)];
  await field(author, "Who can see it").selectOption("Followers only");
  await post(author, "frist");
  await button(reader, "1 new post").click();
  await sees(card(reader, "frist"), "Followers only");
  assert.ok(await button(reader, "Repost").isDisabled());

  await choose(card(author, "frist"), "Edit");
  await field(dialog(author), "What's new?").fill("oops");
  await button(author, "Undo my changes").click();
  assert.equal(await field(dialog(author), "What's new?").inputValue(), "frist");
  await answer(author, "Save", { "What's new?": "first" });
  await choose(card(author, "first"), "Who can comment");
  await field(dialog(author), "Comments").selectOption("No comments");
  await answer(author, "Save");
  await link(card(reader, "first"), "Edited").click();
  await card(reader, "frist").waitFor();
  await tab(reader, "Comments");
  await sees(reader, "The author has limited who can comment.");

  await go(author, "Profile");
  await choose(card(author, "first"), "Pin to profile");
  await choose(card(author, "Pinned"), "Unpin");
  await gone(card(author, "Pinned"));

  await choose(card(author, "first"), "Narrow the audience");
  await field(dialog(author), "Who can see it").selectOption("Only me");
  await answer(author, "Save");
  await sees(card(author, "first"), "Only me");
  await gone(card(reader, "first"));
});
