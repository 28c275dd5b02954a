// Bookmarks, pins, lists and followed topics. Other people's bookmarks and lists are secrets, even of public things.

import { AUTHORS, PEOPLE, PUBLIC, SENTRY, VIEWER } from "./model.mjs";
import { COMMON_WORD, HIDDEN_TOPIC, OLD_TOPICS } from "./words.mjs";

/** Writes the hidden topic's only post, so that following it adds nothing to their timeline, which anyone can read. */
const GOSSIP = AUTHORS[1];

/** The viewer's list has people whom they follow and people whom they may not, and the sentry for the sentinels. */
export function* firstKeepsakes(history) {
  const { steps, anchors } = history;
  const making = steps.createList(VIEWER, "Everyone");
  yield making;
  history.list = making.made;
  yield steps.toggleMembers(history.list, [...AUTHORS, SENTRY]);
  yield steps.toggleTopic(VIEWER, OLD_TOPICS[1]);
  yield steps.toggleTopic(AUTHORS[0], OLD_TOPICS[0]);
  yield steps.togglePin(anchors[VIEWER]);
  yield steps.toggleBookmark(VIEWER, anchors[SENTRY]);

  const gossip = steps.post(GOSSIP, PUBLIC, `${GOSSIP} ${COMMON_WORD} #${HIDDEN_TOPIC}#`);
  gossip.made.isAnchor = true;
  yield gossip;
  yield steps.hideTopic(HIDDEN_TOPIC);
}

/** Each resets one of the viewer's streams. */
export function* changesOfSources({ steps, list }, { pick }) {
  yield steps.toggleMembers(list, [pick(AUTHORS.slice(1))]);
  yield steps.toggleTopic(pick(PEOPLE), OLD_TOPICS[0]);
}

/** All of it is about the viewer or what the viewer can see. */
export function* keptInSecret({ steps, anchors }, { pick }) {
  for (const post of Object.values(anchors)) yield steps.toggleBookmark(pick(AUTHORS), post);
  yield steps.toggleTopic(GOSSIP, HIDDEN_TOPIC);
  for (const isDeleted of [false, true]) {
    const making = steps.createList(pick(AUTHORS));
    yield making;
    yield steps.toggleMembers(making.made, [VIEWER, SENTRY, pick(AUTHORS)]);
    yield isDeleted ? steps.deleteList(making.made) : steps.toggleMembers(making.made, [SENTRY]);
  }
}
