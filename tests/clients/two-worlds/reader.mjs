// Muted words and collapsed reposts. A secret must neither hide a post from the viewer nor stand in for one.

import { AUTHORS, PUBLIC, SENTRY, VIEWER } from "./model.mjs";
import { COMMON_WORD, MUTED_WORD } from "./words.mjs";

const SPOILER = `${COMMON_WORD} ${MUTED_WORD} #tea# @${VIEWER}`;

/** No random step touches it. */
function* kept(step) {
  step.made.isAnchor = true;
  yield step;
  return step.made;
}

export function* firstChoices({ steps }) {
  yield { actor: VIEWER, name: "muteWord", input: { text: MUTED_WORD } };
  yield* kept(steps.post(SENTRY, PUBLIC, SPOILER));
}

export function* readInSecret({ steps }, model) {
  const [author] = AUTHORS;
  yield { actor: author, name: "muteWord", input: { text: "unsaid" }, isSecret: true };
  yield { actor: author, name: "setNotificationPreference", input: { kind: "LIKE", from: "NOBODY" }, isSecret: true };
  const secret = yield* kept(steps.post(author, model.ceiling(author) + 1, SPOILER));
  yield steps.edit(secret, COMMON_WORD);
  yield steps.edit(secret, SPOILER);
}

/** A secret repost comes before one that the viewer sees, and another after it. Then the first goes. */
export function* relayed({ steps }, model) {
  const [author, other] = AUTHORS;
  const original = yield* kept(steps.post(other, PUBLIC, `${other} ${COMMON_WORD}`));
  const inSecret = () => kept(steps.repost(author, model.ceiling(author) + 1, "", original));
  const first = yield* inSecret();
  yield* kept(steps.repost(SENTRY, PUBLIC, "", original));
  yield* inSecret();
  yield steps.erase(author, "deletePost", first);
}
