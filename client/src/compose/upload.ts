import type { Tidings } from "../connect.js";
import { failure } from "../failure.js";
import type { AttachmentKind } from "../generated/graphql.js";
import { sendSigned, textOf, type Reply } from "../network/http.js";

/** A browser's `File`, or what a picker gives on React Native. */
export type FileSource = (Blob | { uri: string; size?: number; type?: string }) & { name?: string };

export interface Uploaded {
  kind: AttachmentKind;
  url: string;
  thumbnailUrl: string;
  width: number;
  height: number;
  blurhash: string;
  durationSeconds: number | null;
}

export interface UploadOptions {
  signal?: AbortSignal;
  /** From 0 to 1, and for a video once more while it is converted. */
  onProgress?: (fraction: number, isConverting?: boolean) => void;
}

/** @internal */
export function sendFile(
  tidings: Tidings,
  file: FileSource,
  { signal = tidings.closing.signal, onProgress = () => {} }: UploadOptions = {},
): Promise<Reply | undefined> {
  // Android sends no file without a type. The server goes by the bytes.
  const headers = { "content-type": "application/octet-stream" };
  const body = "uri" in file ? { uri: file.uri } : file;
  return sendSigned(tidings.line, "/media", { method: "POST", headers, body, signal, onProgress });
}

/** Sends one picture, once. */
export async function upload(
  tidings: Tidings,
  file: FileSource,
  options?: UploadOptions,
): Promise<Uploaded> {
  const limit = (await tidings.loadSession()).instance.maxUploadBytes;
  if ((file.size ?? 0) > limit)
    throw failure("Upload", "413", { message: "the file is too large" });
  const reply = await sendFile(tidings, file, options);
  if (reply?.status === 202)
    throw failure("Upload", "415", { message: "a video needs tidings-client/video" });
  return JSON.parse(textOf("Upload", reply));
}
