// Every mutation: aimed at what the viewer cannot see, and then used as it is meant to be.

import assert from "node:assert/strict";

import { getNamedType, isRequiredInputField } from "graphql";

import { signIn } from "../server.mjs";
import { BACK_END, BYSTANDER, HELD_WORD, isRepostable, OBSERVERS, PUBLIC, SENTRY, uid, VIEWER } from "./model.mjs";
import { option } from "./polls.mjs";
import { call, document, fieldsOf, ROOTS, selection } from "./selections.mjs";
import { FIRST_FREE_KID } from "./words.mjs";
import { globalId } from "./world.mjs";

const PASSWORD = "correct horse";
/** What each input field of type ID names. A new one has to be added, and so gets its probes. */
const ID_TYPES = {
  postId: "Post", commentId: "Comment", replyToId: "Comment", submissionId: "Submission",
  userId: "User", topicId: "Topic", reportId: "Report", tokenId: "Token",
  listId: "UserList", communityId: "Community", optionIds: "PollOption", groupId: "Notification",
  add: "User", remove: "User",
};
const USUAL = {
  content: "Well", reason: "Spam", audience: "ONLY_ME", list: "HOME", userId: uid(BYSTANDER), reportId: "1", tokenId: "999",
  name: "newcomer", password: PASSWORD, currentPassword: PASSWORD, newPassword: PASSWORD,
  commentPolicy: "NOBODY", topicId: "1", words: ["unheard"], action: "REFUSE", externalId: "outsider",
  role: "MEMBER", text: "unheard", kind: "EDIT", from: "FOLLOWED", groupId: globalId("Notification", 1), isInHome: true, idempotencyKey: "unsent", number: 1, url: `http://localhost/media/${"0".repeat(32)}_full.png`,
};
/** These work on what is out of sight, and so change the model. */
const TAKE_BACKS = {
  unlikePost: (post) => post.likers.delete(VIEWER),
  unlikeComment: (comment) => comment.likers.delete(VIEWER),
  unbookmarkPost: (post) => post.bookmarkers.delete(VIEWER),
  unpinPost: () => {},
  leaveCommunity: () => {},
  deleteComment: (comment) => (comment.isGone ||= comment.author === VIEWER),
};
const FOR_KEYS = ["upsertUser", "upsertPost", "upsertCommunity", "issueToken"];

const inputFields = ({ args }) => args.flatMap(({ type }) => fieldsOf(getNamedType(type)));

function inputFor(mutation, values) {
  const input = {};
  const names = inputFields(mutation).map(({ name }) => name);
  // These take one of the two.
  if (names.includes("userId") && names.includes("externalId")) values = { userId: USUAL.userId, ...values };
  for (const field of inputFields(mutation)) {
    const { name, type } = field;
    if (getNamedType(type).name === "ID") assert.ok(ID_TYPES[name], `it is not known what ${mutation.name}'s ${name} names`);
    input[name] = values[name] ?? (isRequiredInputField(field) ? USUAL[name] : undefined);
    assert.ok(input[name] || !isRequiredInputField(field), `no value is known for ${mutation.name}'s ${name}`);
  }
  return input;
}

function attempt(pair, when, observer, mutation, values) {
  return pair.compare(`${when}, ${mutation.name}`, observer, (world) => {
    const field = call(mutation, { input: inputFor(mutation, values) }, world);
    return world.ask(observer, document(`mutation { __typename ${field} ${selection(mutation.type, "id")} }`));
  });
}

/** A hidden id must fare as one that nothing has, in either world. */
export async function probe(pair, random, when, { anchors, lastAffair, poll }) {
  const { model } = pair;
  // A block takes nothing from a witness, who may still report.
  const isBlocked = (item) => model.blocks.has(`${(item.post ?? item).author} ${VIEWER}`) && !model.isSecret(item);
  const hidden = (items) => random.shuffle(items.filter((item) => !model.sees(VIEWER, item) && !isBlocked(item)));
  const sample = (items) => [...hidden(items).slice(0, 1), ...hidden(items).filter((item) => item.isGone).slice(0, 1)];
  const targets = {
    Post: [lastAffair.post, ...sample(model.posts)],
    Comment: [lastAffair.comment, ...sample(model.comments)],
    Submission: sample(model.submissions),
    UserList: sample(model.lists),
    Community: sample(model.communities),
  };

  for (const mutation of Object.values(ROOTS.mutation)) {
    for (const { name } of inputFields(mutation).filter((field) => targets[ID_TYPES[field.name]])) {
      // Text that would be held takes another path, which must refuse as early.
      const texts = inputFields(mutation).some((field) => field.name === "content") ? [USUAL.content, HELD_WORD] : [undefined];
      for (const [observer, content] of OBSERVERS.flatMap((observer) => texts.map((text) => [observer, text]))) {
        const aim = async (item) => {
          const answer = await attempt(pair, `${when}, ${item.label}`, observer, mutation, { postId: anchors[SENTRY], optionIds: [option(poll, 0)], content, [name]: item });
          return JSON.stringify(answer).replaceAll(item.label, "N");
        };
        const missing = await aim(model.item(ID_TYPES[name]));
        const takeBack = TAKE_BACKS[mutation.name];
        assert.match(missing, observer && takeBack ? /"userErrors":\[\]/ : /NOT_FOUND|FORBIDDEN|UNAUTHENTICATED/, `${mutation.name} of nothing`);
        for (const item of targets[ID_TYPES[name]].slice(0, observer ? undefined : 1)) {
          pair.expect(`${when}, ${mutation.name} of nothing and of ${item.label}`, JSON.parse(missing), JSON.parse(await aim(item)));
          if (observer) takeBack?.(item);
        }
      }
    }
  }
  // A secret makes no topic.
  for (const name of ["followTopic", "unfollowTopic"]) {
    const answer = await attempt(pair, when, VIEWER, ROOTS.mutation[name], { topicId: String(FIRST_FREE_KID) });
    assert.match(JSON.stringify(answer), /NOT_FOUND/, `${name} of nothing`);
  }
  await probePictures(pair, when, anchors[VIEWER], lastAffair.picture[0].url);
  // The refusal must not say what became of the original.
  const orphans = model.live(model.posts).filter((post) => post.audience === PUBLIC && post.source && model.isSecret(post.source));
  for (const postId of orphans) {
    const { data } = await attempt(pair, `${when}, ${postId.label}`, VIEWER, ROOTS.mutation.repost, { postId });
    pair.expect(`${when}, reposting ${postId.label}, whose original is hidden`, data.repost.post, null);
  }
}

/** The viewer knows the address of a lost post's picture. Its refusal must not say whether it is still in use. */
async function probePictures(pair, when, postId, lost) {
  for (const name of ["createPost", "editPost", "updateProfile"]) {
    const aim = (url) =>
      attempt(pair, `${when}, ${url.label}`, VIEWER, ROOTS.mutation[name], { postId, attachments: [{ url }], avatarUrl: url });
    const missing = await aim(pair.model.item("Picture"));
    assert.equal(missing.data[name].userErrors.length, 1, `${name} with a picture that no one sent`);
    pair.expect(`${when}, ${name} with no picture and with ${lost.label}`, missing, await aim(lost));
  }
}

export const signInAs = (pair, name) => attempt(pair, `signing in as ${name}`, null, ROOTS.mutation.login, { name });

/** The payloads hold the viewer, posts and topics, with their counters. This uses the viewer up. */
export async function useEveryMutation(pair, { steps, anchors, inCommunity, garden, poll }) {
  const { model } = pair;
  const rank = ({ name }) => ["logout", "deleteAccount"].indexOf(name);
  for (const mutation of Object.values(ROOTS.mutation).sort((a, b) => rank(a) - rank(b))) {
    const fresh = async (step) => (await pair.perform(step), step.made);
    const names = inputFields(mutation).map(({ name }) => name);
    const values = { password: PASSWORD, content: USUAL.content };
    if (names.includes("postId")) values.postId = await fresh(steps.post(VIEWER, PUBLIC, "#tea# #rust#"));
    if (names.includes("commentId")) values.commentId = await fresh(steps.comment(VIEWER, anchors[SENTRY], "Hm"));
    if (names.includes("submissionId")) values.submissionId = await fresh(steps.hold(steps.post(VIEWER, PUBLIC, "#tea#")));
    if (names.includes("listId")) Object.assign(values, { listId: await fresh(steps.createList(VIEWER)), add: [uid(SENTRY)] });
    if (names.includes("communityId")) values.communityId = await fresh(inCommunity.create(VIEWER, "Fresh"));
    if (/inInCommunity$/.test(mutation.name)) values.postId = await fresh(inCommunity.post(VIEWER, garden, "Pinned"));
    for (const text of mutation.name === "deleteRevision" ? ["a", "b", "c"] : []) await pair.perform(steps.edit(values.postId, text));
    if (mutation.name === "vote") Object.assign(values, { postId: poll, optionIds: [option(poll, 0)] });
    if (mutation.name === "editPost") values.content = "#tea#";
    if (mutation.name === "repost") values.postId = model.posts.find(isRepostable);
    if (/^upsert(User|Community)$/.test(mutation.name)) values.name = "outsider";
    const when = "using every mutation";
    const actor = FOR_KEYS.includes(mutation.name) ? BACK_END : VIEWER;
    // These two answer as the newcomer, who is no admin.
    const isAdmin = model.isAdmin && actor === VIEWER && !["register", "login"].includes(mutation.name);
    for (const content of names.includes("content") ? [values.content, HELD_WORD] : [undefined]) {
      const { errors = [] } = await pair.compare(`${when}, ${mutation.name}`, actor, async (world) => {
        const field = call(mutation, { input: inputFor(mutation, { ...values, content }) }, world);
        const answer = await world.ask(actor, document(`mutation { __typename ${field} ${selection(mutation.type, "brief")} }`));
        world.adopt(answer.data?.[mutation.name], mutation.name);
        return answer;
      });
      assert.deepEqual(errors.filter((error) => !error.includes(isAdmin ? "only its owner" : "FORBIDDEN")), [], mutation.name);
    }
    if (mutation.name === "logout") await pair.both(async (world) => (world.tokens[VIEWER] = await signIn(world.server, "login", VIEWER)));
  }
}
