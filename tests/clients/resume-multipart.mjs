import { CombinedGraphQLErrors } from "@apollo/client";
import { defer, repeat, takeWhile, tap } from "rxjs";

const isFinal = (error) =>
  CombinedGraphQLErrors.is(error) &&
  !["UNAVAILABLE", "RATE_LIMITED"].includes(error.errors[0].extensions?.code);

export function followTimeline(client, query, since) {
  const context = { queryDeduplication: false };
  // `defer` reads `since` again for each connection.
  return defer(() => client.subscribe({ query, variables: { since }, context })).pipe(
    tap(({ data }) => (since = data?.timelineChanged.syncCursor ?? since)),
    // Apollo reports a lost connection as a last result with an error, and then completes.
    repeat({ delay: 1000 }),
    takeWhile(({ error }) => !isFinal(error), true),
  );
}
