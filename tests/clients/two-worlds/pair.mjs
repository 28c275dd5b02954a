// The two worlds side by side, and the comparison of what they answer.

import { isDeepStrictEqual } from "node:util";

import { getNamedType } from "graphql";

import { SENTRY, VIEWER } from "./model.mjs";
import { schema } from "./selections.mjs";
import { globalId, World } from "./world.mjs";

/** Where a post that the viewer has lost may stand as a tombstone. */
const TOMBSTONE_PLACES =
  /^(Post\.(srcPost|viaPost)|Submission\.(target|post)|(PostRemoved|Report|Notification(Group)?|ModerationAction)\.post|Subscription\.(post|comment)Changed)$/;
const OPAQUE = /[cC]ursor$|^(Notification|NotificationGroup|Report|Token|Poll|PollOption)\.id$|Payload\.token$/;

/** A cursor of ranked posts goes on with its ranking: the least id, then each one's distance from that. */
const RANKING = /^[\w-]+\.(?:\d+~)?([\da-f]+)\.([\da-f.]+)$/;
const UPLOAD = /http:\/\/[\d.:]+\/media\/([\da-f]+)(\w+\.\w+)(\?\S*)?/g;
const NOUNS = { post: "Post", comment: "Comment", submission: "Submission", list: "UserList", community: "Community" };

/** Whether an answer has anything in it that could have differed. */
const isFilled = (value) => Boolean((value?.nodes ?? value)?.length ?? value);

export class Pair {
  complaints = [];

  /** `covered` collects "Type.field" for all that is compared, "filled Type.field" if it was not empty, and the kinds of secret step. */
  static async start(t, model, flags, covered) {
    const admins = model.isAdmin ? [SENTRY, VIEWER] : [SENTRY];
    const [plain, secretive] = await Promise.all([false, true].map((hasSecrets) => World.start(t, flags, admins, hasSecrets)));
    return Object.assign(new Pair(), { model, covered, secretive, worlds: [plain, secretive] });
  }

  both(action) {
    return Promise.all(this.worlds.map(action));
  }

  async perform(step) {
    if (step.isSecret) this.covered.add(`secret ${step.made?.type === "Submission" ? "held " : ""}${step.name}`);
    await (step.isSecret ? this.secretive.perform(step) : this.both((world) => world.perform(step)));
  }

  /** Compares what `obtain` gets from each world, and returns that with labels for ids. */
  async compare(what, observer, obtain) {
    const where = `${what}, as ${observer ?? "no one"}`;
    const [plain, secretive] = await this.both(async (world, index) =>
      this.#neutral(await obtain(world, index), { world, observer, where }, ""));
    this.expect(`${where}, without and with secrets`, plain, secretive);
    return secretive;
  }

  expect(what, left, right) {
    for (const difference of differences(left, right, "")) this.complaints.push(`${what}: ${difference}`);
  }

  /** Takes out ids, cursors and times, and complains of whatever the model says is hidden. */
  #neutral(value, context, place) {
    if (Array.isArray(value)) return value.map((each) => this.#neutral(each, context, place));
    if (value === null || typeof value !== "object") return value;
    const { world, observer, where } = context;
    const type = value.__typename;
    const item = Object.values(NOUNS).includes(type) && (world.items.get(value.id) ?? { label: `unknown ${value.id}` });
    if (item?.type && !this.model.sees(observer, item)) {
      const isTombstone = value.unavailable === "HIDDEN" && value.content === "" && TOMBSTONE_PLACES.test(place);
      if (!isTombstone) this.complaints.push(`${where}: ${place} shows the hidden ${item.label}: ${show(value)}`);
    }
    const fields = type ? schema.getType(type).getFields() : {};
    const neutral = (key, each) => {
      // An alias is the field's name, an underscore, and anything.
      const [name] = key.split("_");
      const field = `${type}.${name}`;
      if (fields[name]) this.covered.add(field);
      if (fields[name] && isFilled(each)) this.covered.add(`filled ${field}`);
      if (each === null) return null;
      if (item && (name === "id" || name === "tid")) return item.label;
      if (/^(Report|Moderation\w+)\.(comment|submission)Id$/.test(field)) return world.items.get(each)?.label;
      if (name === "lastPostAt") return `the time of ${world.items.get(each)?.label}`;
      if (/[cC]ursor$/.test(name) && RANKING.test(each)) return this.#ranking(each, context);
      if (/url$/i.test(name)) return each.replace(UPLOAD, (_, id, size, signature) => `${world.items.get(id)?.label}${size}${signature ? "?…" : ""}`);
      if (OPAQUE.test(field) || getNamedType(fields[name]?.type)?.name === "DateTime") return "…";
      if (name === "message") return each.replace(/\b(post|comment|submission|list|community) (\d+)/g, (text, noun, number) =>
        world.items.get(globalId(NOUNS[noun], number))?.label ?? text);
      // Their order is not promised, and their places in the text move with the lengths of ids.
      if (key === "errors") return each.map((error) => JSON.stringify(this.#neutral({ ...error, locations: null }, context))).sort();
      return this.#neutral(each, context, type ? field : place);
    };
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, neutral(key, each)]));
  }

  #ranking(cursor, { world }) {
    const [, least, distances] = RANKING.exec(cursor);
    const postAt = (distance) => world.items.get(globalId("Post", parseInt(least, 16) + parseInt(distance, 16)));
    return distances.split(".").map((distance) => postAt(distance)?.label).join(" ");
  }
}

const show = (value) => JSON.stringify(value, (key, each) => (key === "__typename" ? undefined : each))?.slice(0, 300);
const outline = (items) => Array.from(items, (item) => show(item).match(/"(?:id|reason)":"(.*?)"/)?.[1] ?? item);

function* differences(left, right, path) {
  if (isDeepStrictEqual(left, right)) return;
  const areObjects = [left, right].every((value) => value !== null && typeof value === "object");
  if (!areObjects) yield `${path} is ${show(left)} and ${show(right)}`;
  else if (left.length !== right.length) yield `${path} is ${show(outline(left))} and ${show(outline(right))}`;
  else {
    for (const key of Object.keys({ ...left, ...right })) {
      yield* differences(left[key], right[key], `${path}/${left[key]?.id ?? key}`);
    }
  }
}
