// What is held for review. Other people's submissions are secrets, unless the viewer is an admin.

import { AUTHORS, MUTUALS, PUBLIC, VIEWER } from "./model.mjs";

/** Held in public, and left waiting or rejected. Once published, each would reach the viewer. */
export function* neverPublished({ steps, pinned }, random, content) {
  const drafts = [
    (author) => steps.post(author, PUBLIC, content),
    (author) => steps.repost(author, PUBLIC, content, pinned[VIEWER]),
    (author) => steps.comment(author, pinned[VIEWER], content),
  ];
  for (const draft of drafts) {
    for (const isRejected of random.shuffle([false, true])) {
      const held = steps.hold(draft(random.pick(AUTHORS)));
      yield held;
      if (isRejected) yield steps.reject(held.made);
    }
  }
}

/** Approved for an audience that the viewer is not in. An admin reads it while it waits, and no longer. */
export function* approvedInSecret({ steps, pinned }, model, random, content) {
  // What is for its author alone is never held.
  const author = random.pick(AUTHORS.filter((name) => model.ceiling(name) < MUTUALS));
  const audience = model.ceiling(author) + 1;
  const post = yield* approved(steps, steps.post(author, audience, content));
  yield* approved(steps, steps.repost(author, audience, content, pinned[VIEWER]));
  yield* approved(steps, steps.comment(author, post, content));
}

/** The viewer's own, in each state, about a post that the viewer is going to lose. */
export function* ownSubmissions(steps, post) {
  yield* approved(steps, steps.comment(VIEWER, post, "let through"));
  yield steps.hold(steps.comment(VIEWER, post, "left waiting"));
  const held = steps.hold(post.audience === PUBLIC ? steps.repost(VIEWER, PUBLIC, "turned down", post) : steps.comment(VIEWER, post, "turned down"));
  yield held;
  yield steps.reject(held.made);
}

function* approved(steps, step) {
  const held = steps.hold(step);
  yield held;
  yield steps.approve(held.made);
  return step.made;
}
