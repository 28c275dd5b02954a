// Videos, and pictures that a browser cannot draw.

import assert from "node:assert/strict";
import { test } from "node:test";

import { clip, made } from "./app/ffmpeg.mjs";
import { SLOW, scene } from "./app/scene.mjs";
import { button, card, choose, dialog, field, gone, link, post, sees } from "./app/screen.mjs";

const picker = (page) => page.locator("input[type=file]");
const until = async (locator, isSo) =>
  locator.page().waitForFunction(isSo, await locator.elementHandle());

async function playsAndSeeks(video) {
  await video.press("Space");
  await until(video, (it) => it.currentTime > 0 && it.getVideoPlaybackQuality().totalVideoFrames);
  const state = await video.evaluate(async (it) => {
    it.pause();
    it.currentTime = 2.5;
    await new Promise((resolve) => it.addEventListener("seeked", resolve));
    return [it.currentTime, it.videoWidth, it.videoHeight, it.error];
  });
  assert.deepEqual(state, [2.5, 96, 128, null]);
}

test("a video is converted, posted, played in place, and kept by an edit", SLOW, async (t) => {
  const { ann, open } = await scene(t, "--ffmpeg=ffmpeg");
  const page = await open(ann);
  assert.match(await picker(page).getAttribute("accept"), /video\/quicktime/);
  await page.route("**/media/uploads/*", (route) => route.fulfill({ status: 502 }));
  await picker(page).setInputFiles(await clip());
  await page.getByRole("progressbar", { name: "Converting…" }).waitFor();
  await page.unroute("**/media/uploads/*");
  await field(page, "Describe video 1").fill("a test card");
  await until(page.locator(".preview img"), (it) => it.naturalWidth === 96);
  await post(page, "moving");

  const video = field(card(page, "moving"), "a test card");
  await sees(card(page, "moving"), "0:03");
  assert.match(await video.getAttribute("poster"), /_thumb\.jpg/);
  const state = await video.evaluate((it) => [it.controls, it.preload, it.readyState]);
  assert.deepEqual(state, [true, "none", 0]);
  const { width, height } = await video.boundingBox();
  assert.equal((width / height).toFixed(2), "0.75");
  await playsAndSeeks(video);

  const address = page.url();
  await video.click({ position: { x: 20, y: 20 } });
  await until(video, (it) => it.currentTime > 2.5);
  assert.equal(page.url(), address);

  await choose(card(page, "moving"), "Edit");
  await field(dialog(page), "What's new?").fill("still moving");
  await button(dialog(page), "Save").click();
  await gone(dialog(page));
  await field(card(page, "still moving"), "a test card").waitFor();
});

test("an outside video plays too, and one that cannot becomes a link", SLOW, async (t) => {
  const { ann, bob, open, server } = await scene(t);
  const { buffer } = await made(
    "a.webm",
    "video/webm",
    "testsrc=s=96x128:r=10:d=3",
    "-pix_fmt yuv420p",
  );
  const attachments = ["there", "gone"].map((alt) => ({
    kind: "VIDEO",
    url: `${server.origin}/${alt}.webm`,
    alt,
  }));
  await bob.act("createPost", { content: "elsewhere", attachments });
  const page = await open(ann);
  const headers = { "accept-ranges": "bytes", "content-type": "video/webm" };
  await page.route("**/there.webm", (route) => route.fulfill({ body: buffer, headers }));
  await playsAndSeeks(field(page, "there"));
  await field(page, "gone").press("Space");
  await link(page, "gone").waitFor();
});

test(
  "other pictures are previewed by their thumbnails, and no video is offered",
  SLOW,
  async (t) => {
    const { ann, open } = await scene(t);
    const page = await open(ann);
    const accepted = await picker(page).getAttribute("accept");
    for (const type of ["heic", "avif", "bmp", "tiff"])
      assert.ok(accepted.includes(`image/${type}`));
    assert.doesNotMatch(accepted, /video/);
    // Chromium draws TIFF no more than it does HEIC, which ffmpeg cannot write.
    await picker(page).setInputFiles(
      await made("a.tiff", "image/tiff", "testsrc=s=40x30", "-frames:v 1"),
    );
    await until(page.locator(".preview img"), (it) => it.naturalWidth === 40);
    await picker(page).setInputFiles(await clip());
    await sees(page, "This server takes no videos.");
  },
);

test("a video's refusals are explained, in Chinese too", SLOW, async (t) => {
  const { ann, open } = await scene(
    t,
    "--ffmpeg=ffmpeg",
    "--max-video-duration=1s",
    "--max-video-size=1MiB",
  );
  const video = await clip();
  const files = [video.buffer, video.buffer.subarray(0, 200), Buffer.alloc(2 ** 20 + 1)];
  for (const [locale, sentences] of Object.entries({
    "en-US": ["too long. The limit is 0:01.", "damaged", "too large. The limit is 1 MB."],
    "zh-CN": ["视频太长，上限为 0:01。", "文件已损坏", "视频太大，上限为 1 MB。"],
  })) {
    const page = await open(ann, "/", { locale });
    await picker(page).setInputFiles(files.map((buffer) => ({ ...video, buffer })));
    for (const sentence of sentences) await sees(page, sentence);
  }
});
