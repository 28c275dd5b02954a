// A list of posts that stays current. New posts wait apart until the reader asks for them.

import type { TypedDocumentNode } from "@apollo/client";
import { useEffect, useEffectEvent, useState } from "react";

import type { EventFragment, FullPostFragment, PostPageFragment } from "../generated/graphql";
import { api, useViewer } from "../state/session";
import { CARD, changeFeed, newestFirst, type PostEdge } from "./feedCache";
import { pageOf, type ListData } from "./pages";
import { useList, type List } from "./useList";

export interface FeedSource {
  query: TypedDocumentNode<
    ListData<FullPostFragment>,
    { id: string; last?: number; before?: string }
  >;
  events: TypedDocumentNode<{ event: EventFragment }, { id: string; since: string }>;
  /** The topic or the group whose posts these are. */
  id?: string;
  /** Even at the top of the page, it is loaded again only when the reader asks. */
  isHeld?: boolean;
}

export interface Feed extends List<FullPostFragment> {
  waiting: number;
  /** Events cannot bring it up to date, and loading it again would cost the reader their place. */
  isStale: boolean;
  showLatest: () => Promise<void>;
}

const NEAR_TOP_PX = 200;
const RESET_PAUSE_MS = 1000;

export function useFeed({ query, events, id = "", isHeld }: FeedSource): Feed {
  const viewer = useViewer();
  const variables = { id };
  const list = useList({ query, variables, isSnapshot: true });
  const start = list.page?.syncCursor;
  const [arrived, setArrived] = useState<PostEdge[]>([]);
  const [resets, setResets] = useState(0);

  const show = (more: PostEdge[]): void =>
    changeFeed(api.client, query, variables, (edges) => [...edges, ...more]);
  const onAdded = useEffectEvent((edge: PostEdge) => {
    if (viewer && edge.node.author?.id === viewer.id) show([edge]);
    else setArrived((edges) => [...edges, edge]);
  });
  const onRemoved = useEffectEvent((postId: string) => {
    const rest = (edges: PostEdge[]): PostEdge[] => edges.filter(({ node }) => node.id !== postId);
    setArrived(rest);
    changeFeed(api.client, query, variables, rest);
  });

  useEffect(() => {
    if (!start) return;
    const { client, keepSubscribed } = api;
    // Only the stream and the poll move it. One's own new post must not: others may precede it.
    let since = start;
    setArrived([]);
    setResets(0);
    return keepSubscribed(events, {
      variables: () => ({ id, since }),
      onData({ event }) {
        since = event.syncCursor;
        if ("edge" in event) onAdded(event.edge);
        else if ("post" in event) onRemoved(event.post.id);
        else if (event.__typename === "FeedReset") setResets((count) => count + 1);
      },
      async whileDown() {
        const newer = { id, last: 100, before: since };
        const { data } = await client.query({ query, variables: newer, fetchPolicy: "no-cache" });
        const polled = pageOf(data) as PostPageFragment | undefined;
        if (!polled) return;
        for (const edge of polled.edges) {
          client.writeFragment({ ...CARD, data: edge.node });
          onAdded(edge);
        }
        const { hasPreviousPage, startCursor } = polled.pageInfo;
        since = (hasPreviousPage && startCursor) || polled.syncCursor;
      },
    });
  }, [query, events, id, start]);

  async function reload(): Promise<void> {
    await list.reload();
    setResets(0);
  }

  // An import sends many resets, so they are given time to end.
  const [isStale, setStale] = useState(false);
  const onReset = useEffectEvent(() =>
    scrollY < NEAR_TOP_PX && !isHeld ? void reload() : setStale(true),
  );
  useEffect(() => {
    if (!resets) return setStale(false);
    const timer = setTimeout(onReset, RESET_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [resets]);

  const listed = new Set(list.edges.map(({ node }) => node.id));
  const waiting = newestFirst(arrived.filter(({ node }) => !listed.has(node.id)));
  return {
    ...list,
    waiting: waiting.length,
    isStale,
    showLatest: async () => (resets ? reload() : show(waiting)),
  };
}
