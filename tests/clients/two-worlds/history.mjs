// A seeded history. Its generators change the model one step at a time, as they are read.

import { communedInSecret, communitySteps, firstCommunities } from "./communities.mjs";
import { changesOfSources, firstKeepsakes, keptInSecret } from "./keeping.mjs";
import {
  AUDIENCES, AUTHORS, BYSTANDER, COMMENT_POLICIES, FOLLOWERS, isRepostable, ONLY_ME, PEOPLE, PUBLIC, SENTRY, VIEWER,
} from "./model.mjs";
import { firstPolls, polledInSecret } from "./polls.mjs";
import { firstChoices, readInSecret, relayed } from "./reader.mjs";
import { approvedInSecret, neverPublished, ownSubmissions } from "./review.mjs";
import { stepsOf } from "./steps.mjs";
import { COMMON_WORD, NEW_TOPICS, OLD_TOPICS, OUTSIDE_PICTURE, SECRET_TOPIC } from "./words.mjs";

export function historyOf(model, random) {
  const steps = stepsOf(model);
  const { pick, chance, between } = random;
  const others = (name) => PEOPLE.filter((other) => other !== name);
  const audienceFor = (author, isSecret) =>
    isSecret ? between(model.ceiling(author) + 1, ONLY_ME) : pick([PUBLIC, between(PUBLIC, model.ceiling(author))]);
  const text = (author, isSecret) => {
    const topics = isSecret ? [SECRET_TOPIC, pick(NEW_TOPICS).toUpperCase()] : [pick(NEW_TOPICS)];
    const extras = [
      ...[...OLD_TOPICS, ...topics].map((topic) => `#${topic}#`),
      ...new Set([VIEWER, pick(AUTHORS)].filter((name) => name !== author).map((name) => `@${name}`)),
      "plum", "数据库",
    ];
    return [author, COMMON_WORD, ...extras.filter(() => chance(0.5))].join(" ");
  };
  const among = (items, isSecret) => model.live(items).filter((item) => model.isSecret(item) === isSecret);
  const aPost = (isSecret, holds = () => true) =>
    pick(among(model.posts, isSecret).filter((post) => !post.isAnchor && holds(post)));
  const aComment = (isSecret) => pick(among(model.comments, isSecret));
  const aReader = (item) => pick(PEOPLE.filter((name) => model.sees(name, item)));
  const aCommenter = (post) => pick(PEOPLE.filter((name) => model.mayComment(name, post)));
  const aPolicy = () => pick(["EVERYONE", pick(COMMENT_POLICIES)]);
  const loudText = () => `${COMMON_WORD} @${VIEWER} plum #rust# #${SECRET_TOPIC}# #${pick(NEW_TOPICS).toUpperCase()}#`;
  const ifAny = (item, make) => item && make(item);

  /** Each gives a step, or nothing if there is nothing to do it to. */
  const deeds = {
    post(isSecret) {
      const author = pick(isSecret ? AUTHORS : PEOPLE);
      return steps.post(author, audienceFor(author, isSecret), text(author, isSecret), pick([OUTSIDE_PICTURE, null, null]), aPolicy());
    },
    repost(isSecret) {
      const author = pick(isSecret ? AUTHORS : PEOPLE);
      const source = pick(model.posts.filter(isRepostable));
      return steps.repost(author, audienceFor(author, isSecret), text(author, isSecret), source, aPolicy());
    },
    edit: (isSecret) =>
      ifAny(aPost(isSecret), (post) =>
        steps.edit(post, text(post.author, isSecret), post.source ? null : pick([OUTSIDE_PICTURE, [], null]))),
    bookmark: (isSecret) =>
      ifAny(aPost(isSecret, (post) => isSecret || model.sees(VIEWER, post)), (post) =>
        steps.toggleBookmark(isSecret ? aReader(post) : VIEWER, post)),
    // The first author's pins are kept for the affairs.
    pin: (isSecret) => ifAny(aPost(isSecret, ({ author }) => author !== AUTHORS[0]), steps.togglePin),
    likeComment: (isSecret) => ifAny(aComment(isSecret), (comment) => steps.toggleLike(aReader(comment), comment)),
    like: (isSecret) => ifAny(aPost(isSecret), (post) => steps.toggleLike(aReader(post), post)),
    comment: (isSecret) =>
      ifAny(aPost(isSecret), (post) => steps.comment(aCommenter(post), post, `hm @${VIEWER} #${SECRET_TOPIC}#`)),
    reply: (isSecret) =>
      ifAny(aComment(isSecret), (to) => steps.comment(aCommenter(to.post), to.post, "so #tea#", to)),
    deleteComment: (isSecret) =>
      ifAny(aComment(isSecret), (comment) => steps.erase(comment.post.author, "deleteComment", comment)),
    setCommentPolicy: (isSecret) => ifAny(aPost(isSecret), (post) => steps.setCommentPolicy(post, pick(COMMENT_POLICIES))),
    restrict: (isSecret) =>
      ifAny(aPost(isSecret, ({ audience }) => audience < ONLY_ME), (post) => steps.restrict(post, between(post.audience + 1, ONLY_ME))),
    delete: (isSecret) => ifAny(aPost(isSecret), (post) => steps.erase(post.author, "deletePost", post)),
  };
  const deck = [...Object.values(deeds), deeds.post, deeds.post, deeds.repost];

  function* befriend(name, target) {
    const isAllowed = model.mayFollow(name, target);
    if (isAllowed || model.approvers.has(target)) yield steps.follow(name, target);
    // A request that is left waiting opens nothing.
    if (isAllowed && model.approvers.has(target)) yield steps.accept(target, name);
  }

  function* write(step) {
    yield step;
    return step.made;
  }

  function* upload(author, isSecret = false) {
    return [{ url: yield* write(steps.upload(author, isSecret)), alt: "A pear" }];
  }

  const history = {
    steps,
    inCommunity: communitySteps(model, steps),
    /** By the viewer and by the sentry. Both stay public. */
    anchors: {},
    /** The viewer's. */
    list: null,
    /** A comment under the sentry's anchor, with a reply and a like. */
    thread: null,

    *prologue() {
      yield steps.listHeldWord();
      yield steps.approveFollowers(AUTHORS.at(-1));
      yield steps.follow(VIEWER, SENTRY);
      for (const name of PEOPLE) {
        for (const target of others(name)) {
          if ([name, target].includes(VIEWER) || chance(0.7)) yield* befriend(name, target);
        }
      }
      yield steps.approveFollowers(VIEWER);
      yield steps.follow(BYSTANDER, VIEWER);
      for (const name of [VIEWER, SENTRY]) {
        const post = yield* write(steps.post(name, PUBLIC, `${name} ${COMMON_WORD} #tea# #rust#`, yield* upload(name)));
        history.anchors[name] = Object.assign(post, { isAnchor: true });
      }
      const { [VIEWER]: own, [SENTRY]: hot } = history.anchors;
      yield steps.edit(own, `${own.content} https://example.com`, OUTSIDE_PICTURE);
      yield steps.setAvatar(AUTHORS[0], yield* upload(AUTHORS[0]));
      yield steps.report(AUTHORS[0], hot);
      yield steps.report(AUTHORS[0], own);
      yield steps.report(VIEWER, yield* write(steps.repost(AUTHORS[0], PUBLIC, `${AUTHORS[0]} ${COMMON_WORD}`, hot)));
      const first = yield* write(steps.comment(AUTHORS[0], hot, "first"));
      yield steps.report(VIEWER, first);
      yield steps.comment(VIEWER, hot, "second", first);
      yield steps.comment(AUTHORS[1], hot, "third");
      yield steps.toggleLike(VIEWER, first);
      history.thread = first;
      yield* firstKeepsakes(history);
      yield* firstCommunities(history);
      yield* firstPolls(history, model);
      yield* firstChoices(history);
      for (const author of AUTHORS) {
        for (const audience of AUDIENCES.keys()) {
          yield steps.post(author, audience, text(author, audience > model.ceiling(author)));
        }
      }
    },

    *changesOfTies() {
      for (const name of [VIEWER, pick(AUTHORS), pick(AUTHORS)]) {
        const target = pick(others(name));
        if (!model.follows.has(`${name} ${target}`)) yield* befriend(name, target);
        else yield chance(0.5) ? steps.unfollow(name, target) : steps.removeFollower(target, name);
      }
      yield steps.toggleMute(AUTHORS[2]);
      yield* changesOfSources(history, random);
    },

    *everydayLife() {
      for (const deed of random.shuffle(deck)) {
        for (const [each, isSecret] of [[pick(deck), true], [deed, false]]) {
          const step = each(isSecret);
          if (step) yield step;
        }
        if (chance(0.15)) yield steps.markRead(pick(["HOME", "MENTIONS", "NOTIFICATIONS"]));
      }
    },

    relays: () => relayed(history, model),

    *reviews() {
      yield* neverPublished(history, random, loudText());
      yield* approvedInSecret(history, model, random, loudText());
    },

    /** A post that the viewer gets involved with, and then loses when `lose` is called. */
    *affair(byRemoval) {
      const author = AUTHORS[0];
      const audience = byRemoval && model.ceiling(author) > PUBLIC ? FOLLOWERS : PUBLIC;
      if (model.standing(VIEWER, author) < audience) {
        // Following back would open what is for mutuals.
        if (!model.mayFollow(VIEWER, author)) yield steps.unfollow(author, VIEWER);
        yield* befriend(VIEWER, author);
      }
      const picture = yield* upload(author);
      const post = yield* write(steps.post(author, audience, `${author} ${COMMON_WORD} #tea#`, picture));
      yield steps.edit(post, `${post.content} @${VIEWER}`);
      yield steps.togglePin(post);
      yield steps.toggleLike(VIEWER, post);
      yield steps.toggleBookmark(VIEWER, post);
      const comment = yield* write(steps.comment(VIEWER, post, "really?"));
      yield steps.toggleLike(VIEWER, yield* write(steps.comment(author, post, "really", comment)));
      yield* ownSubmissions(steps, post);
      if (audience === PUBLIC) {
        const via = yield* write(steps.repost(AUTHORS[1], PUBLIC, `bob ${COMMON_WORD} #rust#`, post));
        yield steps.repost(VIEWER, PUBLIC, `${VIEWER} ${COMMON_WORD} so`, via);
        if (chance(0.5)) yield steps.restrict(via, model.ceiling(via.author) + 1);
      }
      const lose = () => {
        if (audience === PUBLIC) return steps.restrict(post, model.ceiling(author) + 1);
        model.ceilings[author] = PUBLIC;
        return steps.removeFollower(author, VIEWER);
      };
      history.lastAffair = { post, comment, picture, lose };
    },

    /** The suspension of someone whose only post is a secret that mentions the viewer. */
    *quietSuspension() {
      model.ceilings[BYSTANDER] = PUBLIC;
      const post = yield* write(steps.post(BYSTANDER, FOLLOWERS, loudText()));
      yield steps.tie(SENTRY, "suspendUser", BYSTANDER);
      yield steps.tie(SENTRY, "restoreUser", BYSTANDER);
      yield steps.erase(BYSTANDER, "deletePost", post);
    },

    /** An author goes private, and then what was public goes on changing in secret. */
    *closing(author) {
      const post = yield* write(steps.post(author, PUBLIC, `${COMMON_WORD} #tea# @${VIEWER}`, yield* upload(author)));
      const comment = yield* write(steps.comment(VIEWER, post, "nice"));
      yield steps.toggleBookmark(VIEWER, post);
      const repost = yield* write(steps.repost(VIEWER, PUBLIC, `${VIEWER} ${COMMON_WORD} look`, post));
      for (const word of ["here", "now"]) yield steps.edit(repost, `${repost.content} ${word}`);
      yield steps.removeFollower(author, VIEWER);
      yield steps.goPrivate(author);
      yield steps.edit(post, `${post.content} plum`, []);
      yield steps.toggleLike(author, post);
      yield steps.comment(author, post, `between us, @${VIEWER}`, comment);
      yield steps.post(author, FOLLOWERS, loudText());
      yield steps.repost(author, FOLLOWERS, loudText(), history.anchors[VIEWER]);
    },

    /** Nothing here reaches the world without secrets. */
    *secrets(erasesAffair) {
      const { post, comment } = history.lastAffair;
      yield steps.toggleLike(post.author, post);
      yield steps.comment(post.author, post, `between us, @${VIEWER}`, comment);
      yield steps.toggleLike(post.author, comment);
      yield steps.setCommentPolicy(post, "NOBODY");
      // It loses its picture, its topic and its mention, and then gains others.
      yield steps.edit(post, COMMON_WORD, []);
      yield steps.edit(post, loudText());
      if (chance(0.5)) yield steps.togglePin(post);
      if (post.audience < ONLY_ME) yield steps.restrict(post, ONLY_ME);
      if (erasesAffair) yield steps.erase(post.author, "deletePost", post);
      for (const deed of random.shuffle(deck)) {
        const step = deed(true);
        if (step) yield step;
      }
      // An admin may see what has been reported.
      const reported = !model.isAdmin && aPost(true, (each) => others(each.author).some((name) => model.sees(name, each)));
      if (reported) {
        const reporter = others(reported.author).find((name) => model.sees(name, reported));
        const remark = yield* write(steps.comment(reported.author, reported, `rude, @${VIEWER}`));
        for (const item of [remark, reported]) {
          yield steps.report(reporter, item);
          yield steps.erase(SENTRY, `remove${item.type}`, item);
        }
      }
      if (!model.isAdmin) yield* history.reviews();
      yield* keptInSecret(history, random);
      yield* polledInSecret(history, model, loudText());
      yield* readInSecret(history, model);
      yield* communedInSecret(history, model, loudText);
      // These are left at the top of every list.
      const loud = loudText();
      yield steps.repost(AUTHORS[1], model.ceiling(AUTHORS[1]) + 1, loud, history.anchors[VIEWER]);
      for (const author of AUTHORS) {
        const last = yield* write(steps.post(author, model.ceiling(author) + 1, loud));
        yield steps.edit(last, `${loud} #tea#`, yield* upload(author, true));
        // They would be hot, if they were public.
        for (const name of others(author).filter((name) => model.sees(name, last))) yield steps.toggleLike(name, last);
        const pin = author !== AUTHORS[0] && steps.togglePin(last);
        if (pin) yield pin;
      }
    },
  };
  return history;
}
