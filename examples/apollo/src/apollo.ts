// Everything that Apollo Client needs to know about Tidings. It imports nothing from this app, so
// it can be copied into another.

import {
  ApolloClient,
  ApolloLink,
  CombinedGraphQLErrors,
  HttpLink,
  InMemoryCache,
  makeVar,
  type FieldPolicy,
  type OperationVariables,
  type TypedDocumentNode,
} from "@apollo/client";
import { SetContextLink } from "@apollo/client/link/context";
import { ErrorLink } from "@apollo/client/link/error";
import { RetryLink } from "@apollo/client/link/retry";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { createClient } from "graphql-ws";

const ENDPOINT = new URL("/graphql", location.href).href;
const RECONNECT_MS = 2000;

const token = localStorage.getItem("token");
const authorization = token ? { authorization: `Bearer ${token}` } : {};

/** Reloading is the sure way to leave nothing of one viewer in the cache or on the socket. */
export function switchViewer(next: string | null): void {
  if (next) localStorage.setItem("token", next);
  else localStorage.removeItem("token");
  location.reload();
}

/** False from a request that got no answer until one that does. */
export const isReachable = makeVar(true);

function extension(error: unknown, name: string): unknown {
  return CombinedGraphQLErrors.is(error) ? error.errors[0]?.extensions?.[name] : undefined;
}

const signOutWhenRefused = new ErrorLink(({ error }) => {
  if (token && extension(error, "code") === "UNAUTHENTICATED") switchViewer(null);
});

// A retry is safe for a query, and for a mutation with an idempotency key, which it sends again.
const retry = new RetryLink({
  delay: { initial: 500, max: 4000 },
  attempts: (count, { operationType, variables }, error) => {
    const isPassing =
      !CombinedGraphQLErrors.is(error) || extension(error, "code") === "UNAVAILABLE";
    return (
      count < 12 &&
      isPassing &&
      (operationType === "query" || Boolean(variables.input?.idempotencyKey))
    );
  },
});

const http = new HttpLink({
  uri: ENDPOINT,
  fetch: async (...request) => {
    try {
      const response = await fetch(...request);
      isReachable(response.status < 502);
      return response;
    } catch (error) {
      if (!request[1]?.signal?.aborted) isReachable(false);
      throw error;
    }
  },
});

// Its own reconnection would send the first `since` again, so `keepSubscribed` does that instead.
const socket = createClient({
  url: ENDPOINT.replace(/^http/, "ws"),
  connectionParams: authorization,
  retryAttempts: 0,
  lazyCloseTimeout: 5000,
  on: { connected: () => isReachable(true) },
});

/** Each older page goes at the end. A request with no cursor starts the list afresh. */
function pages(
  ...keyArgs: string[]
): FieldPolicy<{ edges: unknown[]; syncCursor?: string } | null> {
  return {
    keyArgs,
    merge: (list, page, { args }) =>
      list && page && args?.after
        ? // The list is only as fresh as its first page, so that page's `syncCursor` stays.
          { ...page, syncCursor: list.syncCursor, edges: [...list.edges, ...page.edges] }
        : page,
  };
}

export const client = new ApolloClient({
  link: ApolloLink.split(
    ({ operationType }) => operationType === "subscription",
    new GraphQLWsLink(socket),
    ApolloLink.from([
      signOutWhenRefused,
      retry,
      new SetContextLink(() => ({ headers: authorization })),
      http,
    ]),
  ),
  cache: new InMemoryCache({
    possibleTypes: { FeedEvent: ["PostAdded", "PostRemoved", "CaughtUp", "FeedReset"] },
    typePolicies: {
      Query: {
        fields: { publicTimeline: pages(), searchPosts: pages("query"), reports: pages("status") },
      },
      User: {
        fields: {
          timeline: pages("filter"),
          mentions: pages("filter"),
          posts: pages("filter"),
          notifications: pages(),
        },
      },
      Topic: { fields: { timeline: pages("filter") } },
      // A deleted post arrives as a tombstone, which replaces it everywhere. Never evict one:
      // Apollo would fetch each list that held it again, from its first page.
      Post: {
        fields: {
          reposts: pages(),
          comments: pages(),
          segments: { merge: false },
          attachments: { merge: false },
        },
      },
      Comment: { fields: { segments: { merge: false } } },
      Unread: { merge: true },
    },
  }),
  defaultOptions: { watchQuery: { fetchPolicy: "network-only", nextFetchPolicy: "cache-first" } },
});

interface Listener<Data, Variables> {
  /** Asked for each connection, so that it can give the last `syncCursor` as `since`. */
  variables: () => Variables;
  onData?: (data: Data) => void;
  /** Runs between tries. Where WebSockets never work, this is the polling. */
  whileDown?: () => Promise<void>;
}

/** Stays subscribed through lost connections, until the function that it returns is called. */
export function keepSubscribed<Data, Variables extends OperationVariables>(
  query: TypedDocumentNode<Data, Variables>,
  listener: Listener<Data, Variables>,
): () => void {
  let isStopped = false;
  let subscription: { unsubscribe: () => void } | undefined;

  function connect(): void {
    if (isStopped) return;
    const options = {
      query,
      variables: listener.variables(),
      context: { queryDeduplication: false },
    };
    subscription = client.subscribe<Data, Variables>(options).subscribe({
      next: ({ data }) => data && listener.onData?.(data as Data),
      // Apollo reports a lost connection as a last result with an error, and then completes.
      complete: async () => {
        await listener.whileDown?.().catch(() => {});
        setTimeout(connect, RECONNECT_MS * (0.5 + Math.random()));
      },
    });
  }

  connect();
  return () => {
    isStopped = true;
    subscription?.unsubscribe();
  };
}

interface Payload {
  userErrors: { message: string }[];
}

/** Runs a mutation whose field is aliased `result`, and throws its first `userErrors` entry. */
export async function act<Result extends Payload, Variables extends OperationVariables>(
  mutation: TypedDocumentNode<{ result?: Result | null }, Variables>,
  variables: Variables,
): Promise<Result> {
  const { data } = await client.mutate<{ result?: Result | null }, Variables>({
    mutation,
    variables,
  });
  const problem = data?.result?.userErrors[0];
  if (problem || !data?.result) throw new Error(problem?.message);
  return data.result;
}
