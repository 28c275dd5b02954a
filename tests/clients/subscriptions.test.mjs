import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";

import { gql } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { createClient } from "graphql-ws";
import WebSocket from "ws";

import { apolloClient, numberedPosts } from "./apollo.mjs";
import { startProxy } from "./proxy.mjs";
import { BOUNDED, createPosts, mutate, signIn, startServer } from "./server.mjs";

// Apollo's link reads this global when it reports an error, and Node 20 has none.
globalThis.WebSocket ??= WebSocket;

const LIVE = gql`
  subscription Live($since: String) {
    timelineChanged(since: $since) {
      syncCursor
      ... on PostAdded { edge { node { id content } } }
      ... on PostRemoved { post { id } }
    }
  }
`;

/** Subscribes to the viewer's timeline on a socket of its own, and keeps what arrives. */
function listen(t, url, token, since) {
  const events = [];
  const changes = new EventEmitter();
  let ending;
  const end = (cause) => {
    ending = cause;
    changes.emit("change");
  };
  const socket = createClient({
    url: url.replace(/^http/, "ws"),
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${token}` },
    // A retry would send the first `since` again.
    retryAttempts: 0,
  });
  const closeCode = new Promise((resolve) => socket.on("closed", ({ code }) => resolve(code)));
  const subscription = apolloClient(new GraphQLWsLink(socket))
    .subscribe({ query: LIVE, variables: { since }, fetchPolicy: "no-cache" })
    .subscribe({
      next: ({ data, error }) => {
        if (error) return end(error);
        events.push(data.timelineChanged);
        changes.emit("change");
      },
      error: end,
      complete: () => end(ending ?? new Error("The stream ended.")),
    });
  t.after(() => subscription.unsubscribe());

  const summaries = () => events.map(summarize);
  const waitFor = async (summary) => {
    while (!summaries().includes(summary)) {
      if (ending) throw ending;
      await once(changes, "change");
    }
  };
  return { summaries, waitFor, closeCode, lastCursor: () => events.at(-1).syncCursor };
}

function summarize({ __typename, edge, post }) {
  if (__typename === "PostAdded") return edge.node.content;
  return __typename === "PostRemoved" ? `removed ${post.id}` : __typename;
}

test("a stream that is cut resumes from its syncCursor with every post once", BOUNDED, async (t) => {
  const server = await startServer(t);
  const proxy = await startProxy(t, server);
  const reader = await signIn(server, "register", "alice");
  const author = await mutate(
    server,
    null,
    'register(input: { name: "bob", password: "correct horse" })',
    "token user { id }",
  );
  await mutate(server, reader, `followUser(input: { userId: "${author.user.id}" })`);
  const write = (first, last) => createPosts(server, author.token, numberedPosts(first, last));

  const first = listen(t, proxy.url, reader);
  await first.waitFor("CaughtUp");
  await write(1, 10);
  await first.waitFor("post 10");
  await Promise.all([proxy.loseData(), write(11, 15)]);
  proxy.cut();
  assert.equal(await first.closeCode, 1006);
  await write(16, 20);

  // These writes race with the change from replay to live.
  const second = listen(t, proxy.url, reader, first.lastCursor());
  await Promise.all([write(21, 50), second.waitFor("CaughtUp")]);
  // A repeat of any earlier post would come before this one.
  await write(51, 51);
  await second.waitFor("post 51");

  assert.deepEqual(first.summaries(), ["CaughtUp", ...numberedPosts(1, 10)]);
  assert.deepEqual(second.summaries().slice(0, 10), numberedPosts(11, 20));
  assert.deepEqual(
    second.summaries().toSpliced(second.summaries().indexOf("CaughtUp"), 1),
    numberedPosts(11, 51),
  );
});

test("a resumed stream reports a deletion that the client missed", BOUNDED, async (t) => {
  const server = await startServer(t);
  const proxy = await startProxy(t, server);
  const token = await signIn(server, "register", "alice");
  const first = listen(t, proxy.url, token);
  await first.waitFor("CaughtUp");
  const [id] = await createPosts(server, token, ["regretted"]);
  await first.waitFor("regretted");
  proxy.cut();
  await first.closeCode;
  await mutate(server, token, `deletePost(input: { postId: "${id}" })`);

  const second = listen(t, proxy.url, token, first.lastCursor());
  await second.waitFor("CaughtUp");

  assert.deepEqual(second.summaries(), [`removed ${id}`, "CaughtUp"]);
});

test("logout closes that token's socket with 4403, and no other", BOUNDED, async (t) => {
  const server = await startServer(t);
  const phoneToken = await signIn(server, "register", "alice");
  const laptopToken = await signIn(server, "login", "alice");
  const phone = listen(t, server.url, phoneToken);
  const laptop = listen(t, server.url, laptopToken);
  await Promise.all([phone.waitFor("CaughtUp"), laptop.waitFor("CaughtUp")]);

  await mutate(server, phoneToken, "logout");

  assert.equal(await phone.closeCode, 4403);
  await createPosts(server, laptopToken, ["still here"]);
  await laptop.waitFor("still here");
});
