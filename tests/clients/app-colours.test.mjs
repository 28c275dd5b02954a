// A picture and its thumbnail, as served, look as Chromium draws the original.

import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32, deflateSync } from "node:zlib";

import { made } from "./app/ffmpeg.mjs";
import { SLOW, scene } from "./app/scene.mjs";

/** Of 255. A JPEG alone is off by one or two. */
const TOLERANCE = 4;
const COLOUR = [180, 100, 60];
const SIDE = 32;

const words = (...numbers) =>
  Buffer.from(numbers.map((it) => it.toString(16).padStart(8, "0")).join(""), "hex");

function chunk([name, data]) {
  const body = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
  return Buffer.concat([words(data.length), body, words(crc32(body))]);
}

function png(pixel, chunks = {}) {
  const row = [0, ...Array(SIDE).fill(pixel).flat()];
  const IHDR = [...words(SIDE, SIDE), 8, pixel.length === 4 ? 6 : 2, 0, 0, 0];
  const IDAT = deflateSync(Buffer.from(Array(SIDE).fill(row).flat()));
  const all = Object.entries({ IHDR, ...chunks, IDAT, IEND: [] });
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...all.map(chunk)]);
}

async function avif(flags) {
  const source = `color=0x${Buffer.from(COLOUR).toString("hex")}:s=${SIDE}x${SIDE}`;
  return (await made("a.avif", "image/avif", source, `-frames:v 1 ${flags}`)).buffer;
}

async function displayP3(page, type) {
  const bytes = await page.evaluate(async (type) => {
    const canvas = new globalThis.OffscreenCanvas(32, 32);
    const context = canvas.getContext("2d", { colorSpace: "display-p3" });
    context.fillStyle = "color(display-p3 0.7 0.4 0.25)";
    context.fillRect(0, 0, 32, 32);
    return [...new Uint8Array(await (await canvas.convertToBlob({ type })).arrayBuffer())];
  }, type);
  return Buffer.from(bytes);
}

/** The middle pixel, in sRGB. */
function drawn(page, bytes) {
  return page.evaluate(
    async (bytes) => {
      const image = await globalThis.createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new globalThis.OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      return [...context.getImageData(image.width / 2, image.height / 2, 1, 1).data];
    },
    [...bytes],
  );
}

const ADOBE_RGB = words(31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000);
const CASES = {
  "a PNG with gAMA": () => png(COLOUR, { gAMA: words(100_000) }),
  "a PNG with gAMA and cHRM": () => png(COLOUR, { gAMA: words(55_556), cHRM: ADOBE_RGB }),
  "a PNG with cICP": () => png(COLOUR, { cICP: [12, 13, 0, 1] }),
  "a transparent PNG": () => png([...COLOUR, 128]),
  "a Display P3 JPEG": (page) => displayP3(page, "image/jpeg"),
  "a Display P3 PNG": (page) => displayP3(page, "image/png"),
  "an AVIF that says nothing": () => avif(""),
  "a Display P3 AVIF": () =>
    avif("-color_primaries smpte432 -color_trc iec61966-2-1 -colorspace smpte170m"),
  "an AVIF that says it is sRGB": () =>
    avif("-color_primaries bt709 -color_trc iec61966-2-1 -colorspace smpte170m"),
};

test("pictures keep their colours", SLOW, async (t) => {
  const { ann, open, server } = await scene(t);
  const page = await open(ann);
  const headers = { authorization: `Bearer ${ann.token}` };
  for (const [name, make] of Object.entries(CASES)) {
    await t.test(name, async () => {
      const body = await make(page);
      const answer = await fetch(`${server.origin}/media`, { method: "POST", headers, body });
      const { url, thumbnailUrl, errors } = await answer.json();
      assert.equal(errors, undefined);
      const [wanted, served] = [await drawn(page, body), []];
      for (const address of [url, thumbnailUrl])
        served.push(await drawn(page, Buffer.from(await (await fetch(address)).arrayBuffer())));
      assert.ok(
        served.every((pixel) => pixel.every((it, n) => Math.abs(it - wanted[n]) <= TOLERANCE)),
        `The original is ${wanted}, the picture ${served[0]}, and its thumbnail ${served[1]}.`,
      );
    });
  }
});
