import { problemOf, type Problem } from "tidings-client";

import { fullTime } from "../ui/Time";
import { isWord, language, t } from ".";

/** With the most exact words that there are for it. A problem's `message` is for developers. */
export function describe(problem: Problem): string {
  const { operation, code, field, itemIndex, limitName, limit, suspension } = problem;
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
