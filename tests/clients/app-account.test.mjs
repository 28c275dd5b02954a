// Signing up, in and out, and the settings.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { answered, hold } from "./app/network.mjs";
import { picture } from "./app/pictures.mjs";
import { PASSWORD, SLOW, scene } from "./app/scene.mjs";
import {
  answer,
  button,
  card,
  composer,
  field,
  fill,
  go,
  gone,
  link,
  post,
  read,
  sees,
  signInAs,
  tab,
  texts,
} from "./app/screen.mjs";
import { signIn } from "./server.mjs";

const storedToken = (page) => page.evaluate(() => globalThis.localStorage.getItem("token"));

test(
  "a newcomer signs up, is told in Chinese what is wrong, and follows a suggestion",
  SLOW,
  async (t) => {
    const { ann, bob, open } = await scene(t);
    await bob.post("hello");
    await ann.post("hi");
    const page = await open(null, "/", { locale: "zh-CN" });
    await fill(page, { 用户名: "bob", 密码: "not this one" });
    await button(page, "登录").click();
    assert.equal(await page.getByRole("alert").textContent(), "用户名或密码错误。");

    await link(page, "还没有账号？立即注册").click();
    await field(page, "再次输入密码").waitFor();
    const signUp = async (用户名, 密码, 再次输入密码 = 密码) => {
      await fill(page, { 用户名, 密码, 再次输入密码 });
      await button(page, "注册").click();
    };
    for (const [problem, ...values] of [
      ["两次输入的密码不一致。", "小满", PASSWORD, "other"],
      ["密码太短。 至少需要 8 个字符。", "小满", "short"],
      ["用户名只能包含", "小 满", PASSWORD],
      ["该名称已被使用", "bob", PASSWORD],
    ]) {
      await signUp(...values);
      await sees(page.getByRole("alert"), problem);
    }
    await signUp("小满", PASSWORD);
    const moved = await read(card(page, "@ann"));
    await button(card(page, "@bob"), "关注").click();
    await button(page, "查看最新").waitFor();
    assert.equal(await moved(), 0);

    await page.locator("main textarea").fill("第一条");
    await button(page, "发布").click();
    await sees(page.locator("main article").first(), "第一条");
    await button(page, "查看最新").click();
    await card(page, "hello").waitFor();
    assert.deepEqual(await texts(page), ["第一条", "hello"]);
    await sees(page.locator("main article").first(), "第一条");
  },
);

test(
  "a user edits their profile, ends a session, changes the password and leaves",
  SLOW,
  async (t) => {
    const { server, ann, bob, open } = await scene(t);
    await signIn(server, "login", "ann");
    const page = await open(ann, "/user/ann");
    await link(page, "Edit profile").click();
    await page.locator("input[type=file]").setInputFiles(picture);
    await page.locator(".avatar img").waitFor();
    await fill(page, { "Display name": "Ann A.", Username: "annie", Bio: "Reads a lot" });
    await field(page, "Who can follow you").selectOption("Only people I approve");
    await button(page, "Save").click();
    await sees(page, "Saved");
    const profile = '{ user(name: "annie") { displayName bio approvesFollowers } }';
    assert.deepEqual((await bob.ask(profile)).data.user, {
      displayName: "Ann A.",
      bio: "Reads a lot",
      approvesFollowers: true,
    });

    await field(page, "Bio").fill("never saved");
    await tab(page, "Sessions");
    await button(page, "End session").click();
    await answer(page, "End session");
    await gone(button(page, "End session"));
    await sees(page, "This device");

    await tab(page, "Account");
    await ann.post("mine to keep");
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download my data").click(),
    ]);
    assert.equal(file.suggestedFilename(), "tidings-annie.json");
    assert.match(JSON.stringify(JSON.parse(await readFile(await file.path(), "utf8"))), /to keep/);

    await fill(page, {
      "Current password": "wrong",
      "New password": "battery staple",
      "Repeat the password": "battery staple",
    });
    await button(page, "Change password").click();
    await sees(page, "The password is wrong.");
    await fill(page, { "Current password": PASSWORD });
    await button(page, "Change password").click();
    await sees(page, "Password changed.");
    await button(page, "Sign out").click();
    await button(page, "Sign in").waitFor();
    assert.equal(await page.getByText("Password changed.").count(), 0);
    await signInAs(page, "annie", "battery staple");
    await go(page, "Settings");
    await tab(page, "Account");

    await button(page, "Delete account").click();
    await answer(page, "Delete account", { Password: "battery staple" });
    await sees(page, "Your account has been deleted.");
    await button(page, "Sign in").waitFor();
    assert.equal((await bob.ask(profile)).data.user, null);
    await page.waitForFunction(
      () => !JSON.stringify(globalThis.localStorage).includes("never saved"),
    );
  },
);

test(
  "a late 401 for the last user leaves the next one signed in, in every tab",
  SLOW,
  async (t) => {
    const { ann, bob, open } = await scene(t);
    await bob.post("hello");
    const old = await open(ann);
    const slow = await hold(old, "React");
    await button(old, "Like").click();
    await slow.arrived;

    const next = await old.context().newPage();
    await next.goto(old.url());
    await Promise.all([answered(next, "Logout"), button(next, "Sign out").click()]);
    await signInAs(next, "bob");
    await composer(next).waitFor();
    const token = await storedToken(next);

    const [refusal] = await Promise.all([answered(old, "React"), slow.release()]);
    assert.equal(refusal.status(), 401);
    await post(old, "still bob");
    assert.equal(await storedToken(next), token);
    assert.deepEqual(await bob.published(), ["still bob", "hello"]);
    await button(card(old, "hello"), "Like").waitFor();
  },
);

test(
  "signing out needs no network, and the token is revoked once there is one",
  SLOW,
  async (t) => {
    const { ann, open } = await scene(t);
    await ann.post("on screen");
    const page = await open(ann);
    await page.context().setOffline(true);
    await button(page, "Sign out").click();
    await gone(card(page, "on screen"));
    assert.equal(await storedToken(page), null);

    await Promise.all([answered(page, "Logout"), page.context().setOffline(false)]);
    await button(page, "Sign in").waitFor();
    assert.equal((await ann.ask("{ viewer { id } }")).errors[0].extensions.code, "UNAUTHENTICATED");
  },
);
