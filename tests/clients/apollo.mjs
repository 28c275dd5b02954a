// What the Apollo Client tests share.

import { ApolloClient, InMemoryCache } from "@apollo/client";
import { relayStylePagination } from "@apollo/client/utilities";

/** A client whose cache is set up as an application's would be. */
export function apolloClient(link) {
  const cache = new InMemoryCache({
    typePolicies: { User: { fields: { timeline: relayStylePagination(["filter"]) } } },
  });
  return new ApolloClient({ link, cache });
}

/** The texts "post FIRST" to "post LAST". */
export function numberedPosts(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => `post ${first + index}`);
}
