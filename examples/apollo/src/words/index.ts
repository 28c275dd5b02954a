// Everything that the client says, in English and Chinese. "{}" stands for a value, and "|" parts
// an English singular from its plural.

import { storedVar } from "../state/stored";
import { ACCOUNT } from "./account";
import { COMMUNITIES } from "./communities";
import { ERRORS } from "./errors";
import { GENERAL } from "./general";
import { MODERATION } from "./moderation";
import { PERSONAL } from "./personal";
import { POSTS } from "./posts";

/** Its type refuses a word that two files define, since the later would silently win. */
const join = <Some, More>(
  some: Some,
  more: More & { [Word in keyof Some]?: never },
): Some & More => ({ ...some, ...more });

const WORDS = join(
  join(join(join(join(join(GENERAL, PERSONAL), POSTS), ACCOUNT), MODERATION), COMMUNITIES),
  ERRORS,
);

export type Word = keyof typeof WORDS;

export const isWord = (text: string): text is Word => Object.hasOwn(WORDS, text);

export const language = storedVar("language", navigator.language.startsWith("zh") ? "zh-CN" : "en");

export function switchLanguage(): void {
  language(language() === "en" ? "zh-CN" : "en");
}

/** 12K, or 1.2万. */
export function shortCount(count: number): string {
  return count.toLocaleString(language(), { notation: "compact" });
}

export function t(word: Word, value?: string | number): string {
  // The server may gain enum values that this client has no word for.
  const [one, many = one] = (WORDS[word]?.[language() === "en" ? 0 : 1] ?? word).split("|");
  const shown = typeof value === "number" ? shortCount(value) : (value ?? "");
  return (value === 1 ? one : many).replace("{}", () => shown);
}

export const choices = (words: readonly Word[]): [string, string][] =>
  words.map((word) => [word, t(word)]);
