// What posts are made of, and so what there is to search for.

import { HELD_WORD } from "./model.mjs";

/** Every post but a sentinel holds this. */
export const COMMON_WORD = "says";
export const WORDS = [COMMON_WORD, "plum", "数据库", "hush", "plot", HELD_WORD];
/** By the viewer. */
export const MUTED_WORD = "spoiler";
export const OLD_TOPICS = ["tea", "rust"];
/** Hidden by a moderator. */
export const HIDDEN_TOPIC = "gossip";
/** Secrets spell these in capitals, and often come first. */
export const NEW_TOPICS = ["plot1", "plot2", "plot3"];
export const SECRET_TOPIC = "hush";
export const OUTSIDE_PICTURE = [{ url: "https://example.com/a.png", width: 4, height: 3, alt: "A plum" }];

/** The prologue makes these first, in this order. */
export const kid = (title) => String([...OLD_TOPICS, HIDDEN_TOPIC].indexOf(title) + 1);
/** No topic has this id, unless a secret made one. */
export const FIRST_FREE_KID = OLD_TOPICS.length + 1 + NEW_TOPICS.length + 1;
