// The client package's videos.

import assert from "node:assert/strict";
import { test } from "node:test";

import { upload } from "../../client/dist/video/index.js";
import { clip } from "./app/ffmpeg.mjs";
import { picture } from "./app/pictures.mjs";
import { connected, core, watch } from "./client/connected.mjs";
import { gate, startNetwork } from "./client/network.mjs";
import { BOUNDED } from "./server.mjs";
import { startWorld } from "./world.mjs";

const fileOf = ({ buffer, name, mimeType }) => new File([buffer], name, { type: mimeType });
const video = fileOf(await clip());
const isPoll = (path) => path.startsWith("/media/uploads/");
const refusal = (sending) => sending.then(() => assert.fail("It was taken."), core.problemOf);

async function asAnn(t, ...flags) {
  const { ann, server } = await startWorld(t, ...flags);
  const network = await startNetwork(t, server);
  return { ann, network, tidings: connected(t, { as: ann, origin: network.origin }) };
}

test("a video is sent once and posted, through a dropped poll and a 502", BOUNDED, async (t) => {
  const { ann, network, tidings } = await asAnn(t, "--ffmpeg=ffmpeg", "--max-upload-size=1KiB");
  assert.ok(video.size > 1024);
  const fates = [() => {}, () => ({ status: 502, text: "Bad Gateway" })];
  let sends = 0;
  network.onRequest = (path, send) => {
    if (path === "/media") sends += 1;
    return ((isPoll(path) && fates.shift()) || send)();
  };
  const composer = watch(t, core.composer(tidings));
  const attaching = composer.get().attach([video, fileOf(picture)], upload);
  const converting = await composer.until((it) => it.files[0]?.isConverting);
  assert.deepEqual([converting.files[0].progress, converting.canSend], [0, false]);
  await attaching;
  assert.deepEqual([fates.length, sends, composer.get().files], [0, 2, []]);
  assert.equal(composer.get().attachments[0].durationSeconds, 3);
  assert.equal(await composer.get().send(), "sent");
  const { data } = await ann.ask(
    "{ viewer { posts { nodes { attachments { kind durationSeconds } } } } }",
  );
  assert.deepEqual(data.viewer.posts.nodes[0].attachments, [
    { kind: "VIDEO", durationSeconds: 3 },
    { kind: "IMAGE", durationSeconds: null },
  ]);
});

test("the wait can be aborted, and ends if the video is gone", BOUNDED, async (t) => {
  const { network, tidings } = await asAnn(t, "--ffmpeg=ffmpeg");
  const [asked, request] = [gate(), new AbortController()];
  network.onRequest = (path, send) => (isPoll(path) ? new Promise(asked.open) : send());
  const aborted = refusal(upload(tidings, video, { signal: request.signal }));
  await asked.opened;
  request.abort();
  assert.equal((await aborted).code, "UNREACHABLE");

  network.onRequest = async (path, send) =>
    path === "/media"
      ? { status: 202, text: JSON.stringify({ id: "0".repeat(32), progress: 0 }) }
      : send();
  const { code, message } = await refusal(upload(tidings, video));
  assert.equal(code, "404");
  assert.match(message, /send it again/);
});

test("a refusal names its limit, and the core alone refuses a video", BOUNDED, async (t) => {
  const limits = ["--max-upload-size=64KiB", "--max-video-size=128KiB", "--max-video-duration=4s"];
  const { network, tidings } = await asAnn(t, "--ffmpeg=ffmpeg", ...limits);
  const over = async (file) => {
    const { code, limitName, limit } = await refusal(upload(tidings, file));
    return `${code} ${limitName} ${limit}`;
  };
  assert.equal(await over(fileOf(await clip(8))), "413 max-video-duration 4");
  assert.equal((await refusal(upload(tidings, video.slice(0, 200)))).code, "400");
  const { code, message } = await refusal(core.upload(tidings, video));
  assert.deepEqual([code, message], ["415", "a video needs tidings-client/video"]);

  network.onRequest = (path, send) => (path === "/media" ? undefined : send());
  const blob = (size, type) => new Blob([new Uint8Array(size)], { type });
  assert.equal(await over(blob(65_537, "image/png")), "413 max-upload-size 65536");
  assert.equal(await over(blob(131_073, "video/mp4")), "413 max-video-size 131072");
  assert.equal(await over(blob(131_073, "")), "413 max-video-size 131072");
});

test("an edit keeps an outside video's poster", BOUNDED, async (t) => {
  const { ann, network, tidings } = await asAnn(t);
  const [url, thumbnailUrl] = [`${network.origin}/a.mp4`, `${network.origin}/a.png`];
  const attachments = [{ kind: "VIDEO", url, thumbnailUrl }];
  const { post } = await ann.act("createPost", { content: "old", attachments }, "post { id }");
  const edit = core.composer(
    tidings,
    { kind: "edit", postId: post.id },
    { content: "new", attachments },
  );
  assert.equal(await watch(t, edit).get().send(), "sent");
  const { data } = await ann.ask(
    "{ viewer { posts { nodes { content attachments { kind url thumbnailUrl } } } } }",
  );
  assert.deepEqual(data.viewer.posts.nodes, [{ content: "new", attachments }]);
});
