// Two servers get the same history, but one also gets posts that the viewer cannot see, all that
// happens to them, and other people's bookmarks and lists. The viewer must not be able to tell which is which.
// TWO_WORLDS_SEED picks another history.

import assert from "node:assert/strict";
import { test } from "node:test";

import { isObjectType } from "graphql";

import { seeded } from "./differential/random.mjs";
import { LiveFeeds, probeLists, resume } from "./two-worlds/feeds.mjs";
import { historyOf } from "./two-worlds/history.mjs";
import { AUTHORS, FOLLOWERS, Model, MUTUALS, OBSERVERS, PUBLIC, VIEWER } from "./two-worlds/model.mjs";
import { probe, signInAs, useEveryMutation } from "./two-worlds/mutations.mjs";
import { page } from "./two-worlds/paging.mjs";
import { Pair } from "./two-worlds/pair.mjs";
import { fieldsOf, schema } from "./two-worlds/selections.mjs";
import { checkSight } from "./two-worlds/sight.mjs";
import { guessIds, survey } from "./two-worlds/survey.mjs";
import { awaitLapses } from "./two-worlds/review.mjs";
import { endQuiet, resumeComments, watchFrom, watchInbox, watchPosts } from "./two-worlds/watchers.mjs";

const SEED = process.env.TWO_WORLDS_SEED ?? "1";
const ROUNDS = 2;
/** So that lists are read from SQL as well as from memory. */
const CRAMPED = ["--window-size", "4"];

/** No event is recorded, so this only makes the servers tidy up every second. */
const SWEEPING = ["--event-retention", "1s"];

/** These may be a minute old. `hotPosts` is compared where it is not. */
const NO_RANKINGS = ["--for-you-weights", "hot=0,popular=0"];

/** By author, the narrowest audience that the viewer is in. */
const VIEWERS = {
  "a stranger": { ceilings: { ann: PUBLIC, bob: PUBLIC, cyd: PUBLIC, dee: PUBLIC }, flags: [] },
  "a follower": { ceilings: { ann: FOLLOWERS, bob: FOLLOWERS, cyd: FOLLOWERS, dee: PUBLIC }, flags: CRAMPED },
  "a mutual": { ceilings: { ann: MUTUALS, bob: MUTUALS, cyd: FOLLOWERS, dee: MUTUALS }, flags: [] },
  "an admin": { ceilings: { ann: PUBLIC, bob: FOLLOWERS, cyd: MUTUALS, dee: FOLLOWERS }, flags: CRAMPED, isAdmin: true },
};
const SECRET_STEPS = [
  "createPost", "repost", "likePost", "createComment", "deleteComment", "restrictPost", "deletePost", "reportPost", "removePost",
  "setCommentPolicy", "reportComment", "removeComment",
  "held createPost", "held repost", "held createComment", "approveSubmission", "rejectSubmission",
  "upload", "editPost", "held editPost", "bookmarkPost", "unbookmarkPost", "pinPost", "unpinPost", "likeComment",
  "createUserList", "updateUserList", "deleteUserList", "followTopic", "unfollowTopic",
  "createCommunity", "joinCommunity", "setMember", "removeMember", "pinInCommunity", "vote", "withdrawSubmission", "muteWord", "setNotificationPreference",
];
/** Only a key with `events` gets these, and it is meant to see every audience. Viewers do ask, and are refused. */
const ALL_SEEING = ["Event", "EventConnection", "EventEdge"];
/** Compared like the rest, but this history never makes them other than empty, zero or false. */
const NEVER_FILLED = [
  "Badge.capped", "NewPosts.capped", "Query.events", "Query.event", "Post.kind", "Submission.comment", "Submission.replyTo", "ResolveReportPayload.report",
  "ModerationAction.keyName", "ModerationAction.comment", "ModerationAction.until", "ModerationNotice.until",
  "User.data", "User.suspendedUntil", "User.blockedUsers", "ModerationNotice.commentId", "Suspension.until",
  "UserError.limitName", "UserError.limit", "UserError.itemIndex", "Instance.requiresSignIn", "Instance.managesProfiles",
  "Comment.externalId", "Comment.data", "CancelSendPayload.wasSent", "Poll.isClosed", "Notification.submission", "MutedWord.until", "Attachment.durationSeconds", "Instance.acceptsVideo",
];
/** No feed should tell of these, so there is nothing to wait for. If one does, the next comparison has it. */
const ASIDE_FROM_FEEDS = /^((un)?(like|bookmark|pin)|report|upload|markRead|(create|delete)Comment|setCommentPolicy)/;

test("posts that a viewer cannot see change nothing that the viewer can", { timeout: 600_000, concurrency: 2 }, async (t) => {
  const covered = new Set();
  await Promise.all(Object.entries(VIEWERS).map(([who, { ceilings, flags, isAdmin }]) =>
    t.test(`for ${who}`, async (t) => {
      const pair = await Pair.start(t, new Model(ceilings, isAdmin), [...flags, ...SWEEPING, ...NO_RANKINGS], covered);
      await live(t, pair, seeded(SEED, who)).catch((error) => pair.complaints.unshift(error.stack));
      if (pair.complaints.length) assert.fail(describe(pair.complaints));
    })));

  await t.test("and that was shown for every field of the schema", () => {
    const types = Object.values(schema.getTypeMap()).filter((type) => isObjectType(type) && !type.name.startsWith("__"));
    const fields = types.filter(({ name }) => !ALL_SEEING.includes(name)).flatMap((type) => fieldsOf(type).map(({ name }) => `${type.name}.${name}`));
    const filled = fields.filter((field) => !field.endsWith(".userErrors") && !NEVER_FILLED.includes(field));
    const wanted = [...fields, ...filled.map((field) => `filled ${field}`), ...SECRET_STEPS.map((name) => `secret ${name}`)];
    t.diagnostic(`${fields.length} fields, of which ${fieldsOf(schema.getMutationType()).length} are mutations`);
    assert.deepEqual(wanted.filter((each) => !covered.has(each)), []);
  });
});

async function live(t, pair, random) {
  const history = historyOf(pair.model, random);
  const mark = () => pair.both((world) => world.syncCursor());
  for (const step of history.prologue()) await pair.perform(step);
  const feeds = await LiveFeeds.open(t, pair, history);
  const play = async (when, steps) => {
    for (const step of steps) {
      await pair.perform(step);
      // A stream skips a post that is gone by the time that it is sent, so none may lag.
      if (!step.isSecret && !ASIDE_FROM_FEEDS.test(step.name)) await feeds.settle(`${when}, after ${step.actor}'s ${step.name}`);
    }
  };

  for (let round = 1; round <= ROUNDS; round++) {
    const [when, isLast] = [`round ${round}`, round === ROUNDS];
    const marks = {};
    await play(when, history.changesOfTies());
    marks["the ties changed"] = await mark();
    await play(when, history.everydayLife());
    await play(when, history.reviews());
    await play(when, history.relays());
    await play(when, history.affair(isLast));
    marks["before the loss"] = await mark();
    const posts = await watchPosts(t, pair, when, marks["the ties changed"]);
    await play(when, [history.lastAffair.lose()]);
    await posts.expectLosses();
    await awaitLapses(pair);
    marks["before the secrets"] = await mark();

    const endInbox = await watchInbox(t, pair, when);
    await checkSight(pair, `${when}, before the secrets`);
    await play(when, history.secrets(random.chance(0.5)));
    const endResumed = watchFrom(t, pair, when, marks["before the secrets"], history);
    const options = { withRankings: isLast };
    await survey(pair, when, options);
    await page(pair, random, when, marks, history, options);
    await resume(pair, when, marks, history);
    await resumeComments(pair, when, marks["before the secrets"]);
    await probe(pair, random, when, history);
    await probeLists(pair, when);
    await checkSight(pair, when, options);
    await endQuiet(pair, history, posts, endInbox);
    await endResumed();
    await feeds.settle(`${when}, after the secrets`);
  }
  await epilogue(pair, random, history, play);
}

/** A private account, a block, a suspension and a deleted account each have a refusal or a tombstone of their own. */
async function epilogue(pair, random, history, play) {
  const { steps } = history;
  const [ann, bob, cyd, dee] = AUTHORS;
  await play("the epilogue", history.quietSuspension());
  await play("the epilogue", history.closing(dee));
  await checkSight(pair, "with one account private");
  await survey(pair, "with one account private");
  await play("the epilogue", [steps.block(ann, VIEWER)]);
  await awaitLapses(pair);
  await play("the epilogue", [steps.suspend(bob)]);
  await signInAs(pair, bob);
  await survey(pair, "blocked by one and with another suspended", { observers: [VIEWER], withRankings: true });
  await probe(pair, random, "blocked by one and with another suspended", history);
  await useEveryMutation(pair, history);

  await pair.perform({ actor: cyd, name: "deleteAccount", input: { password: "correct horse" } });
  // Counters move while the accounts are being erased.
  const tombstones = () => "{ __typename id }";
  await guessIds(pair, "after accounts are deleted", OBSERVERS.at(-1), tombstones);
}

/** One fault shows in many places, so each kind of complaint is given once. */
function describe(complaints) {
  const kinds = new Map();
  for (const complaint of complaints) {
    const gist = /\S+ shows the hidden/.exec(complaint)?.[0] ?? complaint.split(" is ")[0];
    const kind = gist.replace(/\d+/g, "").split("/").at(-1).slice(0, 90);
    if (!kinds.has(kind)) kinds.set(kind, complaint);
  }
  return [`TWO_WORLDS_SEED=${SEED}: ${complaints.length} complaints`, ...[...kinds.values()].slice(0, 25)].join("\n");
}
