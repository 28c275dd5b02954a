// Every mutation: aimed at what the viewer cannot see, and then used as it is meant to be.

import assert from "node:assert/strict";

import { getNamedType, isRequiredInputField } from "graphql";

import { signIn } from "../server.mjs";
import { BACK_END, BYSTANDER, HELD_WORD, isRepostable, OBSERVERS, PUBLIC, SENTRY, uid, VIEWER } from "./model.mjs";
import { call, document, fieldsOf, ROOTS, selection } from "./selections.mjs";

const PASSWORD = "correct horse";
/** What each input field of type ID names. A new one has to be added, and so gets its probes. */
const ID_TYPES = {
  postId: "Post", commentId: "Comment", replyToId: "Comment", submissionId: "Submission",
  userId: "User", topicId: "Topic", reportId: "Report", tokenId: "Token",
};
const USUAL = {
  content: "Well", reason: "Spam", audience: "ONLY_ME", list: "HOME", userId: uid(BYSTANDER), reportId: "1", tokenId: "999",
  name: "newcomer", password: PASSWORD, currentPassword: PASSWORD, newPassword: PASSWORD,
  commentPolicy: "NOBODY", topicId: "1", words: ["unheard"], action: "REFUSE", externalId: "outsider",
};
const FOR_KEYS = ["upsertUser", "issueToken"];

const inputFields = ({ args }) => args.flatMap(({ type }) => fieldsOf(getNamedType(type)));

function inputFor(mutation, values) {
  const input = {};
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
export async function probe(pair, random, when, { pinned, lastAffair }) {
  const { model } = pair;
  const hidden = (items) => random.shuffle(items.filter((item) => !model.sees(VIEWER, item)));
  const sample = (items) => [...hidden(items).slice(0, 1), ...hidden(items).filter((item) => item.isGone).slice(0, 1)];
  const targets = {
    Post: [lastAffair.post, ...sample(model.posts)],
    Comment: [lastAffair.comment, ...sample(model.comments)],
    Submission: sample(model.submissions),
  };

  for (const mutation of Object.values(ROOTS.mutation)) {
    for (const { name } of inputFields(mutation).filter((field) => targets[ID_TYPES[field.name]])) {
      // Text that would be held takes another path, which must refuse as early.
      const texts = inputFields(mutation).some((field) => field.name === "content") ? [USUAL.content, HELD_WORD] : [undefined];
      for (const [observer, content] of OBSERVERS.flatMap((observer) => texts.map((text) => [observer, text]))) {
        const aim = async (item) => {
          const answer = await attempt(pair, `${when}, ${item.label}`, observer, mutation, { postId: pinned[SENTRY], content, [name]: item });
          return JSON.stringify(answer).replaceAll(item.label, "N");
        };
        const missing = await aim(model.item(ID_TYPES[name]));
        assert.match(missing, /NOT_FOUND|FORBIDDEN|UNAUTHENTICATED/, `${mutation.name} of nothing`);
        for (const item of targets[ID_TYPES[name]].slice(0, observer ? undefined : 1)) {
          pair.expect(`${when}, ${mutation.name} of nothing and of ${item.label}`, JSON.parse(missing), JSON.parse(await aim(item)));
        }
      }
    }
  }
  // The refusal must not say what became of the original.
  const orphans = model.live(model.posts).filter((post) => post.audience === PUBLIC && post.source && model.isSecret(post.source));
  for (const postId of orphans) {
    const { data } = await attempt(pair, `${when}, ${postId.label}`, VIEWER, ROOTS.mutation.repost, { postId });
    pair.expect(`${when}, reposting ${postId.label}, whose original is hidden`, data.repost.post, null);
  }
}

/** The payloads hold the viewer, posts and topics, with their counters. This uses the viewer up. */
export async function useEveryMutation(pair, { steps, pinned }) {
  const { model } = pair;
  const rank = ({ name }) => ["logout", "deleteAccount"].indexOf(name);
  for (const mutation of Object.values(ROOTS.mutation).sort((a, b) => rank(a) - rank(b))) {
    const fresh = async (step) => (await pair.perform(step), step.made);
    const names = inputFields(mutation).map(({ name }) => name);
    const values = { password: PASSWORD, content: USUAL.content };
    if (names.includes("postId")) values.postId = await fresh(steps.post(VIEWER, PUBLIC, "#tea# #rust#"));
    if (names.includes("commentId")) values.commentId = await fresh(steps.comment(VIEWER, pinned[SENTRY], "Hm"));
    if (names.includes("submissionId")) values.submissionId = await fresh(steps.hold(steps.post(VIEWER, PUBLIC, "#tea#")));
    if (mutation.name === "repost") values.postId = model.posts.find(isRepostable);
    const when = "using every mutation";
    const actor = FOR_KEYS.includes(mutation.name) ? BACK_END : VIEWER;
    const { errors = [] } = await pair.compare(`${when}, ${mutation.name}`, actor, async (world) => {
      const field = call(mutation, { input: inputFor(mutation, values) }, world);
      const answer = await world.ask(actor, document(`mutation { __typename ${field} ${selection(mutation.type, "brief")} }`));
      world.adopt(answer.data?.[mutation.name], mutation.name);
      return answer;
    });
    assert.deepEqual(errors.filter((error) => model.isAdmin || !error.includes("FORBIDDEN")), [], mutation.name);
    if (mutation.name === "logout") await pair.both(async (world) => (world.tokens[VIEWER] = await signIn(world.server, "login", VIEWER)));
  }
}
