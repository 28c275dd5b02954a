// Reactions, polls and scheduled posts. What others have scheduled is a secret even from an admin, and so is a
// voter's choice: the two worlds get different votes in a poll that the viewer sees and has not voted in.

import { AUTHORS, PUBLIC, SENTRY, VIEWER } from "./model.mjs";
import { COMMON_WORD } from "./words.mjs";

export const TOMORROW = new Date(Date.now() + 86_400_000).toISOString();
const endsAt = new Date(Date.now() + 2 * 86_400_000).toISOString();

/** Its post is an anchor, since a poll that has votes cannot be edited. */
export function ask(steps, author, audience, content) {
  const step = steps.post(author, audience, content);
  step.input.poll = { options: ["plum", "pear", "hush"], maxChoices: 2, endsAt };
  step.made.isAnchor = true;
  return step;
}

export const option = (poll, place, placeAmongSecrets = place) => ({ poll, places: [place, placeAmongSecrets] });

const vote = (actor, chosen, isSecret = false) => ({ actor, name: "vote", input: { postId: chosen.poll, optionIds: [chosen] }, isSecret });

function schedule(model, steps, author, content) {
  const { input } = ask(steps, author, PUBLIC, content);
  model.posts.pop();
  const made = model.item("Submission", { author, status: "SCHEDULED" });
  model.submissions.push(made);
  return { actor: author, name: "createPost", input: { ...input, publishAt: TOMORROW }, made, isSecret: author !== VIEWER };
}

export function* firstPolls(history, model) {
  const { steps, anchors } = history;
  const [voted, unvoted] = [0, 1].map(() => ask(steps, SENTRY, PUBLIC, `${SENTRY} ${COMMON_WORD} which?`));
  yield voted;
  yield unvoted;
  history.poll = voted.made;
  yield vote(VIEWER, option(voted.made, 0));
  yield vote(AUTHORS[0], option(voted.made, 1));
  for (const author of AUTHORS) yield vote(author, option(unvoted.made, 0, 2));
  yield steps.report(AUTHORS[0], unvoted.made);
  const repost = steps.repost(AUTHORS[0], PUBLIC, `${AUTHORS[0]} ${COMMON_WORD}`, unvoted.made);
  yield repost;
  yield steps.report(VIEWER, repost.made);
  yield schedule(model, steps, VIEWER, "tomorrow");
  const like = steps.toggleLike(AUTHORS[1], anchors[VIEWER]);
  yield like;
  yield { ...like, input: { ...like.input, emoji: "😂" } };
}

export function* polledInSecret({ steps }, model, content) {
  const [author] = AUTHORS;
  const secret = ask(steps, author, model.ceiling(author) + 1, content);
  yield secret;
  yield vote(author, option(secret.made, 2), true);
  yield schedule(model, steps, author, content);
  const undone = schedule(model, steps, author, content);
  yield undone;
  undone.made.status = "WITHDRAWN";
  yield { actor: author, name: "withdrawSubmission", input: { submissionId: undone.made }, isSecret: true };
}
