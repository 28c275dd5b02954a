import { problemOf, type Problem } from "tidings-client";

import { fullTime, playTime } from "../ui/Time";
import { isWord, language, t } from ".";

const megabytes = (bytes: number): string =>
  `${(bytes / 2 ** 20).toLocaleString(language(), { maximumSignificantDigits: 4 })} MB`;

/** With the most exact words that there are for it. A problem's `message` is for developers. */
export function describe(problem: Problem): string {
  const { operation, code, field, itemIndex, limitName, limit, suspension } = problem;
  const flag = `Upload.${limitName}`;
  if (operation === "Upload" && isWord(flag))
    return t(flag, (flag === "Upload.max-video-duration" ? playTime : megabytes)(limit ?? 0));
  const candidates = suspension
    ? ["Login.NOT_ALLOWED"]
    : [`${operation}.${code}`, `${code}.${field}`, code];
  const bound = code === "TOO_SHORT" ? "least" : `most.${limitName}`;
  const sentences = [
    typeof itemIndex === "number" && t("item", itemIndex + 1),
    t(candidates.find(isWord) ?? "FAILED"),
    // Those of time are worded in full.
    limit &&
      limitName !== "SECONDS" &&
      t(isWord(bound) ? bound : "most", limit.toLocaleString(language())),
    suspension?.until && t("endsAt", fullTime(suspension.until)),
    suspension?.reason && t("reasonWas", suspension.reason),
  ];
  return sentences.filter(Boolean).join(" ");
}

export const explain = (error: unknown): string => describe(problemOf(error));
