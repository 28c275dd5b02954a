import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { CombinedGraphQLErrors, HttpLink, gql } from "@apollo/client";
import { BatchHttpLink } from "@apollo/client/link/batch-http";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";

import { apolloClient, numberedPosts } from "./apollo.mjs";
import { BOUNDED, createPosts, signIn, startServer } from "./server.mjs";

const TIMELINE = gql`
  query Timeline($first: Int, $after: String, $last: Int, $before: String) {
    viewer {
      id
      timeline(first: $first, after: $after, last: $last, before: $before) {
        edges { cursor node { id content } }
        pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
      }
    }
  }
`;

const USER = gql`
  query User($name: String) { user(name: $name) { id name } }
`;

/** A `fetch` for a link, and the list of what went through it. */
function recordingFetch() {
  const exchanges = [];
  const record = async (url, options) => {
    const response = await fetch(url, options);
    const sent = options.body
      ? JSON.parse(options.body)
      : Object.fromEntries(new URL(url).searchParams);
    exchanges.push({ method: options.method, sent, received: await response.clone().json() });
    return response;
  };
  return { fetch: record, exchanges };
}

test("relayStylePagination joins older and newer pages into one list", BOUNDED, async (t) => {
  const server = await startServer(t);
  const token = await signIn(server, "register", "alice");
  await createPosts(server, token, numberedPosts(1, 12));
  const client = apolloClient(
    new HttpLink({ uri: server.url, headers: { authorization: `Bearer ${token}` } }),
  );
  const watched = client.watchQuery({ query: TIMELINE, variables: { first: 5 } });
  const cached = () => client.readQuery({ query: TIMELINE }).viewer.timeline;
  const assertShows = (oldest, newest, flags) => {
    const { edges, pageInfo } = cached();
    assert.deepEqual(edges.map(({ node }) => node.content), numberedPosts(oldest, newest).reverse());
    assert.deepEqual({ older: pageInfo.hasNextPage, newer: pageInfo.hasPreviousPage }, flags);
  };
  const loadOlder = () => watched.fetchMore({ variables: { after: cached().pageInfo.endCursor } });
  // Without the null, fetchMore would keep the first call's `first`.
  const loadNewer = () =>
    watched.fetchMore({ variables: { first: null, last: 5, before: cached().pageInfo.startCursor } });

  await watched.refetch();
  assertShows(8, 12, { older: true, newer: false });
  // These would shift the pages if cursors were offsets.
  await createPosts(server, token, numberedPosts(13, 19));
  await loadOlder();
  assertShows(3, 12, { older: true, newer: false });
  await loadNewer();
  assertShows(3, 17, { older: true, newer: true });
  await loadOlder();
  assertShows(1, 17, { older: false, newer: true });
  await loadNewer();
  assertShows(1, 19, { older: false, newer: false });
});

for (const method of ["POST", "GET"]) {
  test(`a persisted query misses once, then hits, over ${method}`, BOUNDED, async (t) => {
    const server = await startServer(t);
    await signIn(server, "register", "alice");
    await signIn(server, "register", "bob");
    const { fetch, exchanges } = recordingFetch();
    const sha256 = (query) => createHash("sha256").update(query).digest("hex");
    const client = apolloClient(
      new PersistedQueryLink({ sha256 }).concat(
        new HttpLink({ uri: server.url, fetch, useGETForQueries: method === "GET" }),
      ),
    );

    for (const name of ["alice", "bob"]) {
      const { data } = await client.query({ query: USER, variables: { name } });
      assert.equal(data.user.name, name);
    }

    assert.deepEqual(
      exchanges.map(({ method, sent, received }) => ({
        method,
        withText: "query" in sent,
        error: received.errors?.[0].message,
      })),
      [
        { method, withText: false, error: "PersistedQueryNotFound" },
        { method, withText: true, error: undefined },
        { method, withText: false, error: undefined },
      ],
    );
  });
}

test("BatchHttpLink gets each operation's own outcome from one request", BOUNDED, async (t) => {
  const server = await startServer(t);
  await signIn(server, "register", "alice");
  await signIn(server, "register", "bob");
  const { fetch, exchanges } = recordingFetch();
  const client = apolloClient(new BatchHttpLink({ uri: server.url, fetch }));

  const [alice, invalid, bob] = await Promise.allSettled([
    client.query({ query: USER, variables: { name: "alice" } }),
    client.query({ query: gql`query Invalid { noSuchField }` }),
    client.query({ query: USER, variables: { name: "bob" } }),
  ]);

  assert.deepEqual(exchanges.map(({ sent }) => sent.length), [3]);
  assert.equal(alice.value?.data.user.name, "alice");
  assert.equal(bob.value?.data.user.name, "bob");
  assert.ok(CombinedGraphQLErrors.is(invalid.reason));
  assert.match(invalid.reason.message, /noSuchField/);
});
