// Each library that subscribes over plain HTTP, set up as docs/apollo.md says.

import { EventEmitter, once } from "node:events";

import { HttpLink, gql } from "@apollo/client";

import { apolloClient } from "./apollo.mjs";
import * as multipart from "./resume-multipart.mjs";
import * as sse from "./resume-sse.mjs";

export const LIVE = `subscription Live($since: String) {
  timelineChanged(since: $since) {
    __typename
    syncCursor
    ... on PostAdded { edge { node { id content } } }
  }
}`;

/** Each gives the sink `{ data, errors }`, and returns the function that unsubscribes. */
export const LIBRARIES = {
  "Apollo Client": ({ url, token, query, since }, sink) => {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const client = apolloClient(new HttpLink({ uri: url, headers }));
    const subscription = multipart.followTimeline(client, gql(query), since).subscribe({
      ...sink,
      next: ({ data, error }) => sink.next({ data, errors: error?.errors }),
    });
    return () => subscription.unsubscribe();
  },
  "graphql-sse": sse.followTimeline,
};

/** Follows the viewer's timeline for as long as the test lasts, and keeps what arrives. */
export function listen(t, follow, request) {
  const [events, codes] = [[], []];
  const changes = new EventEmitter();
  let ending;
  const end = (cause) => {
    ending = cause;
    changes.emit("change");
  };
  const next = ({ data, errors = [] }) => {
    const event = data?.timelineChanged;
    if (event) events.push(event.edge?.node.content ?? event.__typename);
    codes.push(...errors.map(({ extensions }) => extensions?.code));
    changes.emit("change");
  };
  const completed = new Error("The stream ended.");
  t.after(follow({ query: LIVE, ...request }, { next, error: end, complete: () => end(completed) }));

  async function until(isMet) {
    while (!isMet()) {
      if (ending) throw new Error(`It ended after [${events}] and [${codes}].`, { cause: ending });
      await once(changes, "change");
    }
  }
  return {
    events,
    codes,
    waitFor: (event, times = 1) => until(() => events.filter((it) => it === event).length >= times),
    waitForEnd: () => until(() => ending === completed),
  };
}
