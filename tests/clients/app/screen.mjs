// Finding things on a page, and doing them.

import { PASSWORD } from "./scene.mjs";

export const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}.`);

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const nav = (page) => page.getByRole("navigation");
export const dialog = (page) => page.getByRole("dialog");
export const card = (page, text) => page.locator("article").filter({ hasText: text }).first();
export const texts = (page) => page.locator("article > div > .text").allTextContents();
export const composer = (page) => field(page.getByRole("main"), "What's new?");

export const sees = (scope, text) => scope.getByText(text).first().waitFor();
export const gone = (locator) => locator.waitFor({ state: "detached" });

/** The router draws a moment after the click, and what was there before can be found until then. */
async function follow(anchor) {
  await anchor.click();
  await anchor.and(anchor.page().locator('[aria-current="page"], [aria-current="true"]')).waitFor();
}

export const tab = (page, name) => follow(link(page.locator(".tabs"), name));
export const go = (page, name) => follow(nav(page).getByRole("link", { name }));

export async function choose(scope, name) {
  await button(scope, "More").click();
  await button(scope.locator(".menu"), name).click();
}

/** Fills in the open dialog, and goes ahead. */
export async function answer(page, name, values = {}) {
  await fill(dialog(page), values);
  await button(dialog(page), name).click();
  await gone(dialog(page));
}

export async function fill(scope, values) {
  for (const [label, value] of Object.entries(values)) await field(scope, label).fill(value);
}

export async function post(page, content) {
  await composer(page).fill(content);
  await button(page, "Post").click();
  await card(page, content).waitFor();
}

export async function signInAs(page, name, password = PASSWORD) {
  await fill(page, { Username: name, Password: password });
  await button(page, "Sign in").click();
}

/** Scrolls down until the list has this many items. */
export async function scrollThrough(page, count) {
  const items = page.locator("main article");
  for (let shown = await items.count(); shown < count; shown = await items.count()) {
    await items.last().scrollIntoViewIfNeeded();
    await items.nth(shown).waitFor();
  }
}

/** Scrolls to an item. The result tells how far it has moved on screen since. */
export async function read(item) {
  await item.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const { y } = await item.boundingBox();
  return async () => Math.round(Math.abs((await item.boundingBox()).y - y));
}

export const hasFocus = (locator) => locator.and(locator.page().locator(":focus")).waitFor();
