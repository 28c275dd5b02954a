import { makeVar } from "@apollo/client";

import { Refusal, type Upload } from "../apollo";
import { api } from "../state/session";
import { wordFor } from "../words/explain";
import { keyOf, latest, revise, update, type Draft } from "./drafts";

const MOST_PICTURES = 18;

/** How many files each draft is waiting for. */
export const uploading = makeVar<Record<string, number>>({});

export async function uploadPicture(file: File, maxBytes: number, via = api): Promise<Upload> {
  if (file.size > maxBytes) throw new Refusal("Upload", "413");
  return via.upload(file);
}

/** One after another, so that they keep their order. */
export async function attach(draft: Draft, files: File[], maxBytes: number): Promise<void> {
  const [key, via] = [keyOf(draft), api];
  const count = (change: number): unknown =>
    uploading({ ...uploading(), [key]: (uploading()[key] ?? 0) + change });
  update(draft, { problem: undefined });
  count(files.length);
  for (const file of files) {
    try {
      if (latest(draft).pictures.length >= MOST_PICTURES)
        throw new Refusal("Upload", "TOO_LONG", "attachments");
      const { url, thumbnailUrl } = await uploadPicture(file, maxBytes, via);
      const picture = {
        kind: "IMAGE",
        url,
        thumbnailUrl,
        width: null,
        height: null,
        alt: "",
      } as const;
      const { pictures, problem } = latest(draft);
      revise(draft, { pictures: [...pictures, picture], problem });
    } catch (error) {
      update(draft, { problem: wordFor(error) });
    } finally {
      count(-1);
    }
  }
}
