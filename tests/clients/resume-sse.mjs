import { createClient } from "graphql-sse";

export function followTimeline({ url, token, query, since }, sink) {
  const client = createClient({
    url,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    retryAttempts: Infinity,
    retry: () => new Promise((resolve) => setTimeout(resolve, 1000)),
  });
  // Each retry serialises this same object again, so it sends the latest `since`.
  const variables = { since };
  const next = (result) => {
    variables.since = result.data?.timelineChanged.syncCursor ?? variables.since;
    sink.next(result);
  };
  return client.subscribe({ query, variables }, { ...sink, next });
}
