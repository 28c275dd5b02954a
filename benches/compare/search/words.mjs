// The words to search the generated community for, and what a substring scan finds.

/** @import { Post } from "../community.mjs" */
/** @import { Dataset } from "../dataset.mjs" */
/** @typedef {Record<keyof typeof KINDS, string>} Words */

export const KINDS = {
  common: "Common",
  former: "Formerly common",
  rare: "Rare",
  phrase: "Rare, of common pairs",
  absent: "Absent",
  pairs: "Absent, of common pairs",
};
export const PAGE_SIZE = 20;
const HANDFUL = 9;
const NEWER_POSTS = 5000;

/**
 * As much of the server's folding as these words need.
 *
 * @param {string} text
 */
export const fold = (text) => text.normalize("NFKC").toLowerCase();

/**
 * @param {Dataset} dataset
 * @returns {Words}
 */
export function generatedWords(dataset) {
  const [rare, phrase] = [rareName(dataset), rareRun(dataset)];
  return { common: "地铁", former: "下雨", rare, phrase, absent: "火山", pairs: "timelineline" };
}

/**
 * The first long name that only a handful of posts mention. Names are the only rare words here.
 *
 * @param {Dataset} dataset
 */
function rareName(dataset) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { content } of dataset.posts()) {
    const name = /user\d+$/.exec(content)?.[0] ?? "";
    // So that it starts no other name.
    if (10 * Number(name.slice(4)) > dataset.userCount) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].reduce((rarest, it) => (it[1] < rarest[1] && rarest[1] > HANDFUL ? it : rarest))[0];
}

/**
 * The shortest start of one old post that only a handful hold. All of its pairs are common.
 *
 * @param {Dataset} dataset
 */
function rareRun(dataset) {
  let text = "";
  for (const { content } of dataset.posts()) {
    text = /^[^#\s]{40}/.exec(content)?.[0] ?? "";
    if (text) break;
  }
  const starts = [...text].map((_, index) => text.slice(0, index + 1));
  const counts = starts.map(() => 0);
  for (const { content } of dataset.posts())
    for (let index = 0; index < starts.length && content.includes(starts[index]); index++)
      counts[index]++;
  return starts[counts.findIndex((count) => count <= HANDFUL)];
}

/**
 * Makes the newer posts, which lack the formerly common and the rare words, and scans all posts.
 *
 * @param {Dataset} dataset
 * @param {Words} words
 */
export function scan(dataset, words) {
  const matches = new Map(Object.values(words).map((word) => [word, /** @type {number[]} */ ([])]));
  /** @type {Post[]} */
  const models = [];
  /** @param {Post} post */
  const note = ({ tid, content }) => {
    const text = fold(content);
    for (const [word, tids] of matches) if (text.includes(word)) tids.push(tid);
    return text;
  };
  let time = "";
  for (const post of dataset.posts()) {
    const text = note(post);
    const isModel = ![words.former, words.rare, words.phrase].some((word) => text.includes(word));
    if (isModel && models.length < NEWER_POSTS) models.push(post);
    time = post.time;
  }
  const newer = models.map(({ uid, content }, index) => {
    return { tid: dataset.postCount + 1 + index, uid, content, time };
  });
  newer.forEach(note);
  return { newer, matches };
}
