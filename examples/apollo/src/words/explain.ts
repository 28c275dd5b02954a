import { Refusal, Unreachable, errorCode } from "../apollo";
import { isWord, t, type Word } from ".";

/** The most exact words that there are for an error. Its `message` is for developers. */
export function wordFor(error: unknown): Word {
  if (error instanceof Unreachable || (error as Error)?.name === "AbortError") return "UNREACHABLE";
  const candidates =
    error instanceof Refusal
      ? [`${error.operation}.${error.code}`, `${error.code}.${error.field}`, error.code]
      : [String(errorCode(error))];
  return candidates.find(isWord) ?? "FAILED";
}

export function explain(error: unknown): string {
  return t(wordFor(error));
}
