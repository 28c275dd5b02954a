// Reads and changes the lists in Apollo's cache.

import type { ApolloClient, OperationVariables, TypedDocumentNode } from "@apollo/client";

export interface Edge<Node> {
  cursor: string;
  node: Node;
}

export interface Page<Node> {
  edges: Edge<Node>[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
  syncCursor?: string;
}

export interface ListData<Node> {
  list?: Page<Node> | null;
  owner?: { id: string; list?: Page<Node> | null } | null;
}

const PAGE_SIZE = 20;
const LARGEST_PAGE = 100;

export function pageOf<Node>(data?: ListData<Node> | null): Page<Node> | undefined {
  return data?.owner?.list ?? data?.list ?? undefined;
}

export function withPage<Node>(data: ListData<Node>, list: Page<Node>): ListData<Node> {
  return data.owner ? { ...data, owner: { ...data.owner, list } } : { ...data, list };
}

export function keyOf({ cursor, node }: Edge<object>): string {
  return "id" in node ? String(node.id) : cursor;
}

/** Reads a list again as far as it is loaded, and swaps it in whole: the reader keeps their place. */
export async function reread<Node extends object>(
  client: ApolloClient,
  query: TypedDocumentNode<ListData<Node>>,
  variables: OperationVariables,
): Promise<void> {
  const loaded = (): Edge<Node>[] => pageOf(client.readQuery({ query, variables }))?.edges ?? [];
  async function read(count: number, after?: string | null): Promise<ListData<Node> | undefined> {
    const first = Math.min(Math.max(count, PAGE_SIZE), LARGEST_PAGE);
    const paging = { ...variables, first, after };
    return (await client.query({ query, variables: paging, fetchPolicy: "no-cache" })).data;
  }
  function reachesFarEnough({ edges }: Page<Node>): boolean {
    const old = loaded();
    const last = old.at(-1);
    // The last item may be gone, so the search for it has an end.
    if (!last || edges.length >= old.length + LARGEST_PAGE) return true;
    return edges.length >= old.length && edges.some((edge) => keyOf(edge) === keyOf(last));
  }

  const data = await read(loaded().length);
  let list = pageOf(data);
  if (!data || !list) return;
  while (list.pageInfo.hasNextPage && !reachesFarEnough(list)) {
    const missing: number = loaded().length - list.edges.length;
    const next: Page<Node> | undefined = pageOf(await read(missing, list.pageInfo.endCursor));
    if (!next) return;
    list = { ...list, pageInfo: next.pageInfo, edges: [...list.edges, ...next.edges] };
  }
  client.writeQuery({ query, variables, data: withPage(data, list) });
}
