// The things that people do. Each changes the model, and returns the mutation that does the same.

import { AUDIENCES, uid, VIEWER } from "./model.mjs";

export function stepsOf(model) {
  const step = (actor, name, input, subject, made) => ({
    actor, name, input, made, isSecret: Boolean(subject) && model.isSecret(subject),
  });
  const tie = (actor, name, target) => step(actor, name, { userId: uid(target) });
  const publish = (name, author, audience, content, input, source) => {
    const post = model.item("Post", { author, audience, content, source, likers: new Set() });
    model.posts.push(post);
    return step(author, name, { ...input, content, audience: AUDIENCES[audience] }, post, post);
  };
  const end = (pair) => [model.follows, model.requests].forEach((ties) => ties.delete(pair));

  return {
    post: (author, audience, content, attachments) =>
      publish("createPost", author, audience, content, { attachments }),
    repost: (author, audience, content, of) =>
      publish("repost", author, audience, content, { postId: of }, of.source ?? of),
    restrict(post, audience) {
      // It is no secret if the viewer could have had the post until now.
      const restriction = step(post.author, "restrictPost", { postId: post, audience: AUDIENCES[audience] }, post);
      post.audience = audience;
      return restriction;
    },
    erase(actor, name, item) {
      item.isGone = true;
      return step(actor, name, item.post ? { commentId: item } : { postId: item }, item);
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
    report: (actor, post) => step(actor, "reportPost", { postId: post, reason: "Spam" }, post),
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
