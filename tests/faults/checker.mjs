// Judges what the clients recorded against what the database holds in the end.
// Each check returns its complaints.

import { isDeepStrictEqual } from "node:util";

import { AUTHORS, isForReader, isPublic, LISTS } from "./community.mjs";

export const repeats = (values) => {
  const seen = new Set();
  return values.filter((value) => seen.has(value) || !seen.add(value));
};
const tids = (posts) => posts.map((post) => post.tid);
export const storedPosts = (truth) => AUTHORS.flatMap((name) => truth[name + "OwnList"]).sort((a, b) => b.tid - a.tid);

/** By the name of each check. `truth` is the view of a node with nothing cached. */
export function judge(load, truth) {
  const stored = storedPosts(truth);
  const narrowed = new Set(tids(load.writes.filter(({ how }) => how === "restrict")));
  const open = stored.filter((post) => !narrowed.has(post.tid));
  return {
    "writes are stored once": writes(load, stored),
    "lists and counters match the posts": lists(truth, open),
    "followers get each post once": load.followers.flatMap((follower) => followed(follower, open)),
    "reads see earlier writes": load.reads.flatMap((read) => fresh(read, load.writes)),
    "lists hold only what the reader may see": [...load.followers, ...load.reads].flatMap(strays),
    "a post is served only until it is taken away": load.circle.fans.flatMap(served),
    "enough happened": enough(load),
  };
}

/** After a failover that lost writes: the others must stand, and no later read may show a lost one. */
export function judgeSurvivors(load, truth, crashed, promoted) {
  const stored = storedPosts(truth);
  const texts = new Set(stored.map(({ text }) => text));
  const isLost = ({ text, how, acknowledged }) => !how && acknowledged < promoted && !texts.has(text);
  const survivors = load.writes.filter((write) => !isLost(write));
  const reads = load.reads.filter(({ began }) => began > crashed);
  const ghosts = ({ posts, via }) => posts.filter(({ text }) => !texts.has(text)).map(({ text }) => `lost history: ${via.join(", ")} gave "${text}"`);
  return {
    lost: load.writes.filter(isLost),
    complaints: [...writes({ writes: survivors }, stored), ...reads.flatMap((read) => [...ghosts(read), ...fresh(read, survivors), ...strays(read)])],
  };
}

export function differences(who, view, expected) {
  const show = (value) => JSON.stringify(value).slice(0, 160);
  return Object.keys(expected)
    .filter((part) => !isDeepStrictEqual(view[part], expected[part]))
    .map((part) => `wrong view: ${who} gives ${part} as ${show(view[part])}, not ${show(expected[part])}`);
}

function writes({ writes }, stored) {
  const byText = new Map(stored.map((post) => [post.text, post.tid]));
  const complaints = repeats(stored.map((post) => post.text)).map((text) => `applied twice: "${text}"`);
  for (const { text, tid, error, how } of writes) {
    const found = byText.get(text);
    if (how === "delete") {
      if (found) complaints.push(`lost delete: "${text}" is post ${found}`);
    } else if (tid && found !== tid) complaints.push(`lost write: "${text}" was post ${tid}, and is ${found ?? "gone"}`);
    if (error?.retrySafe && found) complaints.push(`stored though retrySafe: "${text}"`);
  }
  return complaints;
}

function lists(truth, open) {
  const posts = (holds) => open.filter((post) => holds(post.text));
  return [
    ...LISTS.map(({ name, holds }) => [`the ${name} list`, tids(truth[name + "List"]).join(), tids(posts(holds)).join()]),
    ...AUTHORS.map((name) => [`${name}'s count`, truth[name].postCount, posts((text) => text.startsWith(name) && isPublic(text)).length]),
    ["the topic's total", truth.topic.total, truth.topicList.length],
  ].flatMap(([what, found, expected]) => (found === expected ? [] : `${what} disagrees with the posts`));
}

function followed({ name, list, posts, removed, resets }, stored) {
  const seen = new Set(tids(posts));
  const live = new Set(tids(stored.filter((post) => list.holds(post.text))));
  const gone = new Set(removed);
  return [
    ...repeats(tids(posts)).map((tid) => `repeated post: the ${name} got ${tid} again`),
    ...[...live].filter((tid) => !seen.has(tid)).map((tid) => `missed post: the ${name} never got ${tid}`),
    ...[...seen].filter((tid) => removed && !live.has(tid) && !gone.has(tid)).map((tid) => `missed removal: the ${name} still shows ${tid}`),
    ...[...gone].filter((tid) => live.has(tid)).map((tid) => `false removal: the ${name} dropped ${tid}`),
    ...resets.map((reason) => `needless reset: the ${name} got ${reason}`),
  ];
}

function fresh({ list, posts, whole, began, ended, via }, writes) {
  const shown = tids(posts);
  const where = `the ${list.name} list [${shown}] via ${via.join(", ")}`;
  // Ids rise with time here, so the pages cover every id from their lowest up.
  const floor = whole ? 0 : Math.min(...shown);
  const complaints = shown.some((tid, index) => tid >= shown[index - 1]) ? [`out of order: ${where}`] : [];
  for (const { tid, text, acknowledged, deleting, deleted } of writes) {
    if (acknowledged > began || tid < floor || !list.holds(text)) continue;
    if (deleting > ended && !shown.includes(tid)) complaints.push(`stale read: ${where} lacks ${tid}`);
    if (deleted < began && shown.includes(tid)) complaints.push(`stale read: ${where} has deleted ${tid}`);
  }
  return complaints;
}

const strays = ({ list, posts }) =>
  posts.filter(({ text }) => !list.holds(text)).map(({ text }) => `${isForReader(text) ? "stray post" : "leak"}: the ${list.name} list gave "${text}"`);

function served({ name, posts, looks, events, removed }) {
  const lostAt = (text) => Math.min(removed, posts.get(text)?.restricted ?? Infinity);
  const inLooks = looks.flatMap(({ via, began, ended, places }) =>
    Object.entries(places).flatMap(([place, texts]) => [
      ...texts.filter((text) => lostAt(text) < began).map((text) => `leak: ${via} gave ${name} "${text}" in ${place}`),
      ...[...posts]
        .filter(([text, post]) => post.acknowledged < began && post.losing > ended && !texts.includes(text))
        .map(([text]) => `withheld: ${via} did not give ${name} "${text}" in ${place}`),
    ]));
  // An event may have been on its way. Not so if what it tells of came later, or its node was stopped.
  const isLate = ({ text, sent, likeCount, via }) => sent > removed || likeCount > 0 || posts.get(text)?.heldBackBy === via;
  return [...inLooks, ...events.filter(isLate).map(({ via, stream, text }) => `leak in a stream: ${via} sent ${name} "${text}" in ${stream}`)];
}

/** What happened, each with the least that makes a run mean something. */
export function counts({ writes, reads, followers, circle: { fans } }) {
  const count = (holds) => writes.filter(holds).length;
  const rounds = (kind) => followers.filter(({ name }) => name.endsWith(kind)).reduce((sum, { rounds }) => sum + rounds, 0);
  return [
    ["posts", count((write) => write.tid), 50],
    ["of them restricted", count((write) => write.tid && !isPublic(write.text)), 15],
    ["deletes", count((write) => write.how === "delete"), 3],
    ["narrowed", count((write) => write.how === "restrict"), 3],
    ["removed followers", fans.filter((fan) => fan.removed < Infinity).length, 3],
    ["reads by them afterwards", fans.flatMap((fan) => fan.looks.filter((look) => look.began > fan.removed)).length, 3],
    ["events to them before", fans.flatMap((fan) => fan.events).length, 3],
    ["retried", count((write) => write.tries > 1), 1],
    ["refused as retrySafe", count((write) => write.error?.retrySafe), 1],
    ["reads", reads.length, 50],
    ["polls", rounds("poller"), 100],
    ["resumed streams", rounds("subscriber"), 6],
  ];
}

export const enough = (load) => counts(load).flatMap(([what, count, least]) => (count < least ? `only ${count} ${what}` : []));
