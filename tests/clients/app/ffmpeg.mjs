// Tiny pictures and videos, made when they are needed.

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** The file that ffmpeg makes of a filter's output, as a picker would give it. */
export async function made(name, mimeType, source, flags = "") {
  const folder = await mkdtemp(join(tmpdir(), "tidings-ffmpeg-"));
  try {
    const path = join(folder, name);
    const args = `-v error -f lavfi -i ${source} ${flags}`.trim().split(" ");
    await promisify(execFile)("ffmpeg", [...args, path]);
    return { name, mimeType, buffer: await readFile(path) };
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** In a codec that the server has to convert. */
export const clip = (seconds = 3) =>
  made("clip.mov", "video/quicktime", `testsrc=s=96x128:r=10:d=${seconds}`, "-c:v mpeg4");
