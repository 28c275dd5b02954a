// An entry of its own, so that an app without videos does not carry them.

import { sendFile, type FileSource, type UploadOptions, type Uploaded } from "../compose/upload.js";
import type { Tidings } from "../connect.js";
import { failure, type Failure } from "../failure.js";
import { UploadLimitsDocument } from "../generated/video.js";
import { onAbort, pause } from "../live.js";
import { parse, sendSigned, textOf, type Reply } from "../network/http.js";

const POLL_MS = 1000;
const ANSWER_MS = 15_000;

/** Sends one picture or video, once, and waits until it is converted. Give it to `attach` too. */
export async function upload(
  tidings: Tidings,
  file: FileSource,
  { signal = tidings.closing.signal, onProgress = () => {} }: UploadOptions = {},
): Promise<Uploaded> {
  const { instance } = await tidings.query(UploadLimitsDocument, {}, signal);
  const limits: Record<string, number> = {
    "max-upload-size": instance.maxUploadBytes,
    "max-video-size": instance.maxVideoBytes,
    "max-video-duration": instance.maxVideoSeconds,
  };
  const overLimit = (limitName: string, message: string): Failure =>
    failure("Upload", "413", { message, limitName, limit: limits[limitName] });

  const [kind] = (file.type ?? "").split("/");
  if (kind === "video" && !instance.acceptsVideo)
    throw failure("Upload", "415", { message: "this server takes no videos", limitName: "ffmpeg" });
  // A file of no known type may be either, so it gets the larger limit.
  const isVideoLarger = instance.acceptsVideo && instance.maxVideoBytes > instance.maxUploadBytes;
  const asVideo = kind === "video" || (kind !== "image" && isVideoLarger);
  const flag = asVideo ? "max-video-size" : "max-upload-size";
  if ((file.size ?? 0) > limits[flag]) throw overLimit(flag, "the file is too large");

  let reply = await sendFile(tidings, file, { signal, onProgress });
  while (reply?.status === 202) {
    const { id, progress } = JSON.parse(reply.text);
    onProgress(progress, true);
    reply = await poll(tidings, id, signal);
  }
  const error = reply && parse(reply)?.errors?.[0];
  if (reply?.status === 413 && typeof error?.extensions?.limit === "string")
    throw overLimit(error.extensions.limit, error.message);
  return JSON.parse(textOf("Upload", reply));
}

/** Asks until the server says how the video is doing. It gives nothing once aborted. */
async function poll(tidings: Tidings, id: string, signal: AbortSignal): Promise<Reply | undefined> {
  for (;;) {
    await pause(POLL_MS, signal);
    if (signal.aborted) return;
    const request = new AbortController();
    const deadline = setTimeout(() => request.abort(), ANSWER_MS);
    const forget = onAbort(signal, () => request.abort());
    const options = { method: "GET", signal: request.signal };
    const reply = await sendSigned(tidings.line, `/media/uploads/${id}`, options).finally(() => {
      clearTimeout(deadline);
      forget();
    });
    if (reply && reply.status !== 429 && reply.status < 500) return reply;
  }
}
