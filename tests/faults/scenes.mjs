// What the club does. No post of its own is public, so that the other clients' lists stay as they are.

import assert from "node:assert/strict";
import { until } from "./util.mjs";

const PIXEL = Buffer.from("R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=", "base64");
const fromNow = (seconds) => JSON.stringify(new Date(Date.now() + seconds * 1000));

async function post(club, token, input) {
  const keyed = `content: "hello", idempotencyKey: "${club.unique("k")}", ${input}`;
  return (await club.write(token, "createPost", keyed, "post { id }")).post.id;
}

async function hostAndGuest(club) {
  const [[host, hostId], [guest, guestId]] = [await club.person(), await club.person()];
  await club.write(guest, "followUser", `userId: "${hostId}"`);
  return { host, hostId, guest, guestId };
}

async function community(club) {
  const [[host], [guest, guestId]] = [await club.person(), await club.person()];
  const { id } = (await club.write(host, "createCommunity", 'name: "Club", isPrivate: true', "community { id }")).community;
  const step = async (token, mutation, input, reader, field, expected) => {
    await club.write(token, mutation, /pinIn/.test(mutation) ? input : `communityId: "${id}", ${input}`);
    await club.expect(reader, `community(id: "${id}") { ${field} }`, expected);
  };
  const [them, postId] = [`userId: "${guestId}"`, `postId: "${await post(club, host, `communityId: "${id}"`)}"`];
  const posts = "timeline { nodes { content } }";
  await step(guest, "joinCommunity", "", guest, "viewerRequested", true);
  await step(host, "setMember", `${them}, role: MEMBER`, guest, posts, ["hello"]);
  await step(host, "pinInCommunity", postId, guest, "pinnedPosts { content }", ["hello"]);
  await step(host, "unpinInCommunity", postId, guest, "pinnedPosts { content }", []);
  await step(guest, "setCommunityInHome", "isInHome: false", guest, "isInHome", false);
  await step(host, "removeMember", `${them}, ban: true`, guest, posts, []);
  await step(host, "unbanMember", them, guest, "viewerIsBanned", false);
  await step(host, "updateCommunity", "joinPolicy: OPEN", guest, "joinPolicy", "OPEN");
  await step(guest, "joinCommunity", "", host, "memberCount", 2);
  await step(guest, "leaveCommunity", "", host, "memberCount", 1);
  await step(host, "deleteCommunity", "", host, "name", null);
}

async function responses(club) {
  const { host, guest } = await hostAndGuest(club);
  const id = await post(club, host, `audience: FOLLOWERS, poll: { options: ["Tea", "Coffee"], endsAt: ${fromNow(3600)} }`);
  const of = (field) => `post(id: "${id}") { ${field} }`;
  const [, coffee] = await club.read(guest, of("poll { options { id } }"));
  await club.write(guest, "vote", `postId: "${id}", optionIds: ["${coffee}"]`);
  await club.expect(host, of("poll { options { voteCount } }"), [0, 1]);
  for (const emoji of ["😂", "😮"]) {
    await club.write(guest, "likePost", `postId: "${id}", emoji: "${emoji}"`);
    await club.expect(host, of("reactions { emoji }"), [emoji]);
  }
  const [likes] = await club.read(host, "viewer { notificationGroups { nodes { id } } }");
  await club.write(host, "markGroupRead", `groupId: "${likes}"`);
  await club.expect(host, "viewer { notificationGroups { nodes { unreadCount } } }", [0, 1]);
  await club.write(host, "setNotificationPreference", "kind: COMMENT, from: NOBODY");
  await club.write(guest, "createComment", `postId: "${id}", content: "hi", idempotencyKey: "${club.unique("k")}"`);
  await club.expect(host, "viewer { notifications { nodes { kind } } }", ["LIKE", "FOLLOW"]);
}

async function scheduling(club) {
  const { host, guest } = await hostAndGuest(club);
  const input = (text, seconds) => `content: "${text}", audience: FOLLOWERS, idempotencyKey: "${text}", publishAt: ${fromNow(seconds)}`;
  // It is refused if a fault holds it up until its time has passed.
  const { userErrors } = await club.attempt(host, "createPost", input("soon", 3));
  const { submission } = await club.write(host, "createPost", input("never", 3600), "submission { id }");
  await club.write(host, "withdrawSubmission", `submissionId: "${submission.id}"`);
  await club.write(host, "cancelSend", 'idempotencyKey: "cancelled"');
  const waiting = () => club.read(host, "viewer { submissions(status: SCHEDULED) { nodes { content } } }");
  await until("the scheduled post to be sent", async () => (await waiting()).length === 0, 90);
  const home = "viewer { timeline { nodes { content } } }";
  const wasRefused = userErrors.length > 0 && (await club.read(guest, home)).length === 0;
  await club.expect(guest, home, wasRefused ? [] : ["soon"]);
}

async function reading(club) {
  const { host, hostId, guest } = await hostAndGuest(club);
  const [id, home] = [await post(club, host, "audience: FOLLOWERS"), "viewer { timeline { nodes { content } } }"];
  await club.write(guest, "muteWord", 'text: "hello"');
  await club.expect(guest, home, []);
  await club.write(guest, "unmuteWord", 'text: "hello"');
  await club.expect(guest, home, ["hello"]);
  await club.write(host, "editPost", `postId: "${id}", content: "goodbye"`);
  await club.write(host, "deleteRevision", `postId: "${id}", number: 0`);
  await club.expect(guest, `post(id: "${id}") { revisions { content } }`, []);
  await club.write(host, "updateProfile", "isPrivate: true");
  await club.expect(null, `user(id: "${hostId}") { postsHiddenBy }`, "PRIVACY");

  const [status, body] = await club.http("/media", { method: "POST", headers: { authorization: `Bearer ${host}` }, body: PIXEL });
  assert.equal(status, 200, `an upload was refused: ${body}`);
  const { pathname } = new URL(JSON.parse(body).url);
  assert.equal((await club.http(pathname))[0], 200, "an upload is not served");
  await club.write(host, "deleteUpload", `url: "${JSON.parse(body).url}"`);
  assert.equal((await club.http(pathname))[0], 404, "a deleted upload is served");

  const external = `externalId: "${club.unique("object")}"`;
  await club.write(club.key, "upsertPost", `${external}, kind: "route", content: "loop"`);
  await club.expect(guest, `post(${external}) { content }`, "loop");
  await club.write(club.key, "upsertCommunity", `${external}, name: "Class"`);
  await club.expect(guest, `community(${external}) { name }`, "Class");
}

export const SCENES = [community, responses, scheduling, reading];

/** A suspension resets every stream that resumes, so this has a time of its own, and faults of its own. */
export async function removals(world, random) {
  const { club } = world.load;
  let isOver = false;
  const remove = async () => {
    do {
      const { host, hostId } = await hostAndGuest(club);
      const [id, them] = [await post(club, host, "audience: FOLLOWERS"), `userId: "${hostId}"`];
      for (const mutation of ["suspendUser", "removeUserContent", "restoreUser"]) await club.write(club.key, mutation, them);
      await club.expect(host, `post(id: "${id}") { content }`, "");
      await club.write(club.key, "eraseUser", them);
      await club.expect(null, `user(id: "${hostId}") { name }`, null);
    } while (!isOver);
  };
  const torment = async () => {
    for (const [name, fault] of Object.entries(world.faults)) if (/^(kill \w+ node|cut after)/.test(name)) await fault(world, random);
  };
  await Promise.all([remove(), torment().finally(() => (isOver = true))]);
  const counts = [...club.done.values()];
  return { complaints: [], summary: `the club made ${counts.reduce((a, b) => a + b)} writes of ${counts.length} kinds, with ${club.repeats} repeats` };
}
