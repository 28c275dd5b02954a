// What the club does. No post of its own is public, so that the other clients' lists stay as they are.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { runProgram, sleep, until } from "./util.mjs";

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

async function removing(club) {
  const { host, hostId } = await hostAndGuest(club);
  const [id, them] = [await post(club, host, "audience: FOLLOWERS"), `userId: "${hostId}"`];
  for (const mutation of ["suspendUser", "removeUserContent", "restoreUser"]) await club.write(club.key, mutation, them);
  await club.expect(host, `post(id: "${id}") { content }`, "");
  await club.write(club.key, "eraseUser", them);
  await club.expect(null, `user(id: "${hostId}") { name }`, null);
}

/** Only an import can make a poll that ends within five minutes. */
async function closing(club, { app, database }) {
  const [[host, , author], [guest]] = [await club.person(), await club.person()];
  const [name, file] = [club.unique("poll"), `${database.folder}/posts.csv`];
  await writeFile(file, `post_external_id,external_id,content,created_at,poll_options,poll_ends_at\n${name},${author},Now?,${fromNow(-600)},yes|no,${fromNow(3)}\n`);
  await app.command("import", file);
  const of = (field) => `post(externalId: "${name}") { ${field} }`;
  const [id, [yes]] = [await until("the poll", () => club.read(guest, of("id"))), await club.read(guest, of("poll { options { id } }"))];
  // It is refused if a fault holds it up until the end.
  const { userErrors } = await club.attempt(guest, "vote", `postId: "${id}", optionIds: ["${yes}"]`);
  const [hasVoted, kinds] = [userErrors.length === 0, "viewer { notifications { nodes { kind } } }"];
  for (const token of hasVoted ? [host, guest] : [host]) await until("word that the poll has closed", async () => (await club.read(token, kinds)).length, 90);
  await club.expect(host, kinds, ["POLL_CLOSED"]);
  await club.expect(guest, kinds, hasVoted ? ["POLL_CLOSED"] : []);
  await club.expect(null, of("poll { options { voteCount } }"), [Number(hasVoted), 0]);
}

async function filming(club, { database }) {
  const file = `${database.folder}/clip.mp4`;
  await runProgram("ffmpeg", ["-y", "-f", "lavfi", "-i", "testsrc=duration=1:size=64x48", "-pix_fmt", "yuv420p", file]);
  // One whose node was killed never finishes, and is sent again.
  const send = async () => {
    const [token] = await club.person();
    const headers = { authorization: `Bearer ${token}` };
    let [status, body] = await club.http("/media", { method: "POST", headers, body: await readFile(file) });
    for (let looks = 0; status === 202 && looks < 30; looks++) {
      await sleep(100);
      [status, body] = await club.http(`/media/uploads/${JSON.parse(body).id}`, { headers });
    }
    assert([200, 202, 404].includes(status), `a video was refused: ${body}`);
    return status === 200 && [token, JSON.parse(body).url];
  };
  const [host, url] = await until("a video to be stored", send, 90);
  const id = await post(club, host, `audience: FOLLOWERS, attachments: [{ kind: VIDEO, url: "${url}" }]`);
  await club.expect(host, `post(id: "${id}") { attachments { durationSeconds } }`, [1]);
  const [served] = await club.read(host, `post(id: "${id}") { attachments { url } }`);
  const { pathname, search } = new URL(served);
  assert.deepEqual(await club.http(pathname + search, { headers: { range: "bytes=4-7" } }), [206, "ftyp"]);
}

export const SCENES = [community, responses, scheduling, reading];

/** A suspension or an import resets streams, and ffmpeg slows everyone, so these have a time and faults of their own. */
export async function upheavals(world, random) {
  const { club } = world.load;
  let isOver = false;
  const repeat = async (scene) => {
    do await scene(club, world);
    while (!isOver);
  };
  const torment = async () => {
    for (const [name, fault] of Object.entries(world.faults)) if (/^(kill \w+ node|cut after)/.test(name)) await fault(world, random);
  };
  await Promise.all([...[removing, closing, filming].map(repeat), torment().finally(() => (isOver = true))]);
  const counts = [...club.done.values()];
  return { complaints: [], summary: `the club made ${counts.reduce((a, b) => a + b)} writes of ${counts.length} kinds, with ${club.repeats} repeats` };
}
