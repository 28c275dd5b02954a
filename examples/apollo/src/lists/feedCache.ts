import type { ApolloClient, OperationVariables, TypedDocumentNode } from "@apollo/client";

import { FullPostFragmentDoc, type FullPostFragment } from "../generated/graphql";
import { pageOf, withPage, type Edge, type ListData } from "./pages";

export type PostEdge = Edge<FullPostFragment>;

export const CARD = { fragment: FullPostFragmentDoc, fragmentName: "FullPost" };

export function newestFirst(edges: PostEdge[]): PostEdge[] {
  const distinct = [...new Map(edges.map((edge) => [edge.node.id, edge])).values()];
  return distinct.sort(
    ({ node: a }, { node: b }) =>
      b.createdAt.localeCompare(a.createdAt) || Number(BigInt(b.tid) - BigInt(a.tid)),
  );
}

/** Changes the posts of a cached feed. Its `syncCursor` stays: unseen posts may precede these. */
export function changeFeed(
  client: ApolloClient,
  query: TypedDocumentNode<ListData<FullPostFragment>, never>,
  variables: OperationVariables,
  change: (edges: PostEdge[]) => PostEdge[],
): void {
  const options = { query: query as TypedDocumentNode<ListData<FullPostFragment>>, variables };
  const data = client.readQuery(options);
  const list = pageOf(data);
  if (!data || !list) return;
  // A post that has waited a while is older than the cache's copy, and must not overwrite it.
  const edges = newestFirst(change(list.edges)).map((edge) => ({
    ...edge,
    node: client.readFragment({ ...CARD, id: `Post:${edge.node.id}` }) ?? edge.node,
  }));
  client.writeQuery({ ...options, data: withPage(data, { ...list, edges }) });
}
