// The things that people do. Each changes the model, and returns the mutation that does the same.

import { AUDIENCES, HELD_WORD, SENTRY, uid, VIEWER } from "./model.mjs";

export function stepsOf(model) {
  const step = (actor, name, input, subject, made) => ({
    actor, name, input, made, isSecret: Boolean(subject) && model.isSecret(subject),
  });
  const tie = (actor, name, target) => step(actor, name, { userId: uid(target) });
  const publish = (name, author, audience, content, { commentPolicy = "EVERYONE", ...input }, source) => {
    const post = model.item("Post", { author, audience, content, source, commentPolicy, likers: new Set() });
    model.posts.push(post);
    return step(author, name, { ...input, content, commentPolicy, audience: AUDIENCES[audience] }, post, post);
  };
  const listOf = (item) => (item.post ? model.comments : model.posts);
  const idOf = (item) => (item.post ? { commentId: item } : { postId: item });
  const end = (pair) => [model.follows, model.requests].forEach((ties) => ties.delete(pair));

  return {
    post: (author, audience, content, attachments, commentPolicy) =>
      publish("createPost", author, audience, content, { attachments, commentPolicy }),
    repost: (author, audience, content, of, commentPolicy) =>
      publish("repost", author, audience, content, { postId: of, commentPolicy }, of.source ?? of),
    setCommentPolicy(post, commentPolicy) {
      post.commentPolicy = commentPolicy;
      return step(post.author, "setCommentPolicy", { postId: post, commentPolicy }, post);
    },
    restrict(post, audience) {
      // It is no secret if the viewer could have had the post until now.
      const restriction = step(post.author, "restrictPost", { postId: post, audience: AUDIENCES[audience] }, post);
      post.audience = audience;
      return restriction;
    },
    erase(actor, name, item) {
      item.isGone = true;
      return step(actor, name, idOf(item), item);
    },
    toggleLike(actor, post) {
      const had = post.likers.delete(actor);
      if (!had) post.likers.add(actor);
      return step(actor, had ? "unlikePost" : "likePost", { postId: post }, post);
    },
    comment(author, post, content, replyTo) {
      const comment = model.item("Comment", { author, post, content });
      model.comments.push(comment);
      return step(author, "createComment", { postId: post, content, replyToId: replyTo }, post, comment);
    },
    report: (actor, item) => step(actor, `report${item.type}`, { ...idOf(item), reason: "Spam" }, item),
    listHeldWord: () => step(SENTRY, "addWords", { words: [HELD_WORD], action: "HOLD" }),
    /** Turns the step that was just made, for a post, a repost or a comment, into one that is held. */
    hold({ actor, name, input, made: draft }) {
      listOf(draft).pop();
      draft.content += ` ${HELD_WORD}`;
      const sending = { actor, name, input: { ...input, content: draft.content, idempotencyKey: draft.label } };
      const submission = model.item("Submission", { author: actor, status: "WAITING", draft, sending });
      model.submissions.push(submission);
      return step(actor, name, sending.input, submission, submission);
    },
    approve(submission) {
      const { draft, sending } = submission;
      submission.status = "APPROVED";
      listOf(draft).push(draft);
      // The reviewer may be outside its audience, so its author learns the id by sending it again.
      return { ...step(SENTRY, "approveSubmission", { submissionId: submission }, submission), next: { ...sending, made: draft } };
    },
    reject(submission) {
      submission.status = "REJECTED";
      return step(SENTRY, "rejectSubmission", { submissionId: submission, note: "No" }, submission);
    },
    markRead: (list) => step(VIEWER, "markRead", { list }),
    approveFollowers(actor) {
      model.approvers.add(actor);
      return step(actor, "updateProfile", { approvesFollowers: true });
    },
    follow(actor, target) {
      (model.approvers.has(target) ? model.requests : model.follows).add(`${actor} ${target}`);
      return tie(actor, "followUser", target);
    },
    accept(actor, follower) {
      end(`${follower} ${actor}`);
      model.follows.add(`${follower} ${actor}`);
      return tie(actor, "acceptFollowRequest", follower);
    },
    unfollow(actor, target) {
      end(`${actor} ${target}`);
      return tie(actor, "unfollowUser", target);
    },
    removeFollower(actor, follower) {
      end(`${follower} ${actor}`);
      return tie(actor, "removeFollower", follower);
    },
    block(actor, target) {
      [`${actor} ${target}`, `${target} ${actor}`].forEach(end);
      return tie(actor, "blockUser", target);
    },
    toggleMute(target) {
      const had = model.mutes.delete(`${VIEWER} ${target}`);
      if (!had) model.mutes.add(`${VIEWER} ${target}`);
      return tie(VIEWER, had ? "unmuteUser" : "muteUser", target);
    },
    tie,
  };
}
