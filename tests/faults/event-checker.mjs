// Judges the events against the writes, and what the app paged and was sent against the events.
// Each check returns its complaints.

import { createHmac } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

import { repeats } from "./checker.mjs";
import { deed } from "./community.mjs";
import { FAILURES } from "./receiver.mjs";

/** What the Standard Webhooks libraries allow between a delivery's timestamp and their clock. */
const TOLERANCE = 5 * 60_000;

const tidOf = ({ postId }) => postId && Number(atob(postId).split(":")[1]);
const nameOf = (event) => deed(event.kind, event.actor?.name, tidOf(event) ?? event.user?.name).name;
const idOf = ({ headers }) => headers["webhook-id"];
const accepted = (deliveries) => deliveries.filter(({ accepted }) => accepted < Infinity).sort((a, b) => a.accepted - b.accepted);

/** By the name of each check. `events` were read once the faults were over. */
export function judgeEvents(app, deeds, events, club) {
  const { deliveries } = app.receiver;
  return {
    "each write has one event": [...once(deeds, events.filter((event) => !club.caused(event))), ...clubsOnce(events.filter((event) => club.caused(event)))],
    "events are in the order of the writes": [...inIdOrder(events), ...inRealOrder(deeds, events)],
    "a resuming reader gets every event in order": sameSequence("paged", app.paged.map(({ id }) => id), events),
    "the webhook gets every event in order": [
      ...sameSequence("sent", [...new Set(deliveries.map(idOf))], events),
      ...sameSequence("accepted", [...new Set(accepted(deliveries).map(idOf))], events),
    ],
    "deliveries are signed, and say what their events do": [...signed(app.secret, deliveries), ...faithful(deliveries, events)],
    "enough happened to events": eventCounts(app, deeds, events).flatMap(([what, count, least]) => (count < least ? `only ${count} ${what}` : [])),
  };
}

function once(deeds, events) {
  const own = events.filter(({ kind }) => kind !== "NOTIFIED").map(nameOf);
  const notices = events.filter(({ kind }) => kind === "NOTIFIED").map((event) => `${nameOf(event)} to ${event.user?.name} as ${event.notificationKind}`);
  const [found, expected] = [new Set(own), new Set(deeds.map(({ name }) => name))];
  return [
    ...repeats([...own, ...notices]).map((name) => `repeated event: ${name}`),
    ...[...expected].filter((name) => !found.has(name)).map((name) => `write without an event: ${name}`),
    ...[...found].filter((name) => !expected.has(name)).map((name) => `event without a write: ${name}`),
  ];
}

/** The club does nothing twice, but for joining, editing and what its moderators do. */
function clubsOnce(events) {
  const single = events.filter(({ kind }) => !/MODERATED|MEMBER_JOINED|MEMBER_LEFT|POST_EDITED|NOTIFIED/.test(kind));
  const names = single.map(({ kind, actorId, userId, postId, communityId }) => [kind, actorId, userId, postId, communityId].join(" "));
  return repeats(names).map((name) => `repeated event: ${name}`);
}

function inIdOrder(events) {
  const tids = events.filter(({ kind }) => kind === "POST_CREATED").map(tidOf);
  return tids.flatMap((tid, index) => (tid <= tids[index - 1] ? `posts out of order: ${tid} follows ${tids[index - 1]}` : []));
}

function inRealOrder(deeds, events) {
  const byName = new Map(deeds.map((deed) => [deed.name, deed]));
  let latest = { began: -Infinity };
  return events.flatMap((event) => byName.get(nameOf(event)) ?? []).flatMap((deed) => {
    if (deed.began > latest.began) latest = deed;
    return deed.acknowledged < latest.began ? `overtaken: ${deed.name} follows ${latest.name}, which began after it was acknowledged` : [];
  });
}

function sameSequence(how, ids, events) {
  const places = new Map(events.map(({ id }, index) => [id, index]));
  const [seen, known] = [new Set(ids), ids.filter((id) => places.has(id))];
  const name = (id) => `${atob(id)}${places.has(id) ? `, ${nameOf(events[places.get(id)])}` : ""}`;
  return [
    ...repeats(ids).map((id) => `${how} twice: ${name(id)}`),
    ...events.filter(({ id }) => !seen.has(id)).map(({ id }) => `never ${how}: ${name(id)}`),
    ...ids.filter((id) => !places.has(id)).map((id) => `${how} but not stored: ${name(id)}`),
    ...known.filter((id, index) => places.get(id) < places.get(known[index - 1])).map((id) => `${how} out of order: ${name(id)}`),
  ];
}

function signed(secret, deliveries) {
  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  return deliveries.flatMap(({ headers, body, clock }) => {
    const { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures = "" } = headers;
    const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
    const isValid = signatures.split(" ").includes(`v1,${signature}`) && Math.abs(timestamp * 1000 - clock) < TOLERANCE;
    return isValid ? [] : `bad signature: "${signatures}" at ${timestamp} on ${body}`;
  });
}

function faithful(deliveries, events) {
  const byId = new Map(events.map((event) => [event.id, event]));
  const gist = ({ id, kind, createdAt, actorId, userId, postId, notificationKind }) => [id, kind, Date.parse(createdAt), actorId, userId, postId, notificationKind];
  return deliveries.filter((delivery) => byId.has(idOf(delivery))).flatMap((delivery) => {
    const { type, timestamp, data } = JSON.parse(delivery.body);
    const event = byId.get(idOf(delivery));
    return isDeepStrictEqual(gist({ ...data, kind: type, createdAt: timestamp }), gist(event)) ? [] : `wrong body: ${delivery.body} for ${JSON.stringify(event)}`;
  });
}

/** What happened, each with the least that makes a run mean something. */
export function eventCounts({ receiver: { deliveries }, resumptions, takeovers }, deeds, events) {
  return [
    ["writes", deeds.length, 50],
    ["of them stored without an answer", deeds.filter(({ acknowledged }) => acknowledged === Infinity).length, 0],
    ["events", events.length, 50],
    ["resumptions", resumptions, 2],
    ["deliveries", deliveries.length, 50],
    ...Object.keys(FAILURES).map((sort) => [sort, deliveries.filter(({ failure }) => failure === sort).length, 1]),
    ["repeats of an accepted event", repeats(accepted(deliveries).map(idOf)).length, 0],
    // That fault fails by itself if it finds no sender to kill.
    [`kills of the sender${takeovers.length ? ` (taken over in ${takeovers.join(", ")} ms)` : ""}`, takeovers.length, 0],
  ];
}
