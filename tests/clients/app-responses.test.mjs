// Reactions, polls and scheduled posts.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fromNow } from "./app/polls.mjs";
import { PHONE, SLOW, scene } from "./app/scene.mjs";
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
  hasFocus,
  link,
  sees,
} from "./app/screen.mjs";

test(
  "one reacts by keyboard or by touch, and the author is told with which emoji",
  SLOW,
  async (t) => {
    const { ann, bob, open } = await scene(t);
    await bob.post("hello");
    const page = await open(ann, "/", { ...PHONE, hasTouch: true });
    await button(page, "React").press("Enter");
    await button(page, "😂").waitFor();
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.getByRole("button", { name: "😂 1", pressed: true }).waitFor();
    await hasFocus(button(page, "React"));
    await button(page, "React").tap();
    await button(page, "😮").tap();

    const author = await open(bob, "/notifications");
    await sees(card(author, "liked your post"), "😮");
    await go(author, "Home");
    await button(author, "😮 1").click();
    await button(page, "😮 2").waitFor();
    await button(page, "Like 2").tap();
    await button(author, "😮 1").waitFor();
  },
);

test(
  "a poll is written, edited, and voted in through a repost, with live shares",
  SLOW,
  async (t) => {
    const { ann, bob, open } = await scene(t);
    const author = await open(bob);
    await composer(author).fill("drinks?");
    await button(author, "Add a poll").click();
    await button(author, "Add an option").click();
    await fill(author, { "Option 1": "tea", "Option 2": "milk", "Option 3": "tea" });
    await field(author, "Choices per voter").selectOption("2");
    await button(author, "Post").click();
    await sees(author.getByRole("alert"), "Item 3: Each option must be one line, and unlike");
    await fill(author, { "Option 3": "cofee" });
    await button(author, "Post").click();
    await choose(card(author, "drinks?"), "Edit");
    await answer(author, "Save", { "Option 3": "coffee" });

    await bob.act("repost", { postId: "1", content: "do vote" });
    const quoted = card(await open(ann), "do vote").locator("blockquote");
    for (const option of ["tea", "coffee"]) await field(quoted, option).check();
    assert.ok(await field(quoted, "milk").isDisabled());
    assert.doesNotMatch(await quoted.textContent(), /%/);
    await button(quoted, "Vote").click();
    await sees(quoted, "1 voter");

    const own = card(author, "drinks?");
    await own.getByRole("checkbox", { name: "tea" }).check();
    await button(own, "Vote").click();
    await sees(quoted, "2 voters");
    assert.deepEqual(await quoted.locator(".choice").allTextContents(), [
      "tea100%",
      "milk0%",
      "coffee50%",
    ]);
    assert.equal(await field(quoted, "Your vote").count(), 2);
  },
);

test(
  "a post is scheduled in the writer's zone and withdrawn, and one that fails is told of",
  SLOW,
  async (t) => {
    const { ann, bob, open } = await scene(t);
    const page = await open(bob, "/", { timezoneId: "Asia/Shanghai" });
    const day = fromNow(3 * 86_400).slice(0, 10);
    await composer(page).fill("for later");
    await button(page, "Publish later").click();
    await fill(page, { "When to publish": `${day}T09:30` });
    await button(page, "Schedule").click();
    await sees(page.locator(".toasts"), "Scheduled");
    const { data } = await bob.ask("{ viewer { submissions { nodes { publishAt } } } }");
    assert.equal(
      Date.parse(data.viewer.submissions.nodes[0].publishAt),
      Date.parse(`${day}T01:30Z`),
    );

    const { community } = await ann.act("createCommunity", { name: "Club" }, "community { id }");
    const communityId = community.id;
    await bob.act("joinCommunity", { communityId });
    await bob.act("createPost", { content: "doomed", communityId, publishAt: fromNow(3) });
    await bob.act("leaveCommunity", { communityId });
    await go(page, "Notifications");
    await link(card(page, "Your scheduled post was not sent"), "doomed").click();
    await sees(card(page, "for later"), "Scheduled");
    for (const text of ["doomed", "for later"]) {
      await button(card(page, text), "Withdraw").click();
      await answer(page, "Withdraw");
      await gone(card(page, text));
    }
    assert.deepEqual(await bob.published(), []);
  },
);
