// A list of posts that stays current. New posts wait apart until the reader asks for them.

import type { TypedDocumentNode } from "@apollo/client";
import { useQuery } from "@apollo/client/react";
import { useEffect, useEffectEvent, useState } from "react";

import { client, keepSubscribed } from "./apollo";
import {
  FullPostFragmentDoc,
  PostChangesDocument,
  type EventFragment,
  type FullPostFragment,
  type PostPageFragment,
} from "./generated/graphql";

const WATCH_LIMIT = 200;

interface FeedData {
  owner?: { feed: PostPageFragment } | null;
  feed?: PostPageFragment;
}

interface FeedVariables {
  id: string;
  query: string;
  after?: string | null;
  last?: number;
  before?: string;
}

export interface FeedSource {
  query: TypedDocumentNode<FeedData, FeedVariables>;
  events?: TypedDocumentNode<{ event: EventFragment }, { id: string; since: string }>;
  /** The topic, user or post whose list this is, or the words searched for. */
  subject?: string;
}

export interface Feed {
  page?: PostPageFragment;
  error?: Error;
  posts: FullPostFragment[];
  waiting: FullPostFragment[];
  show: (posts: FullPostFragment[]) => void;
  loadMore: () => Promise<unknown>;
  reload: () => Promise<unknown>;
}

function pageOf(data?: FeedData): PostPageFragment | undefined {
  return data?.owner?.feed ?? data?.feed;
}

function newestFirst(posts: FullPostFragment[]): FullPostFragment[] {
  const distinct = [...new Map(posts.map((post) => [post.id, post])).values()];
  return distinct.sort(
    (a, b) => b.createdAt.localeCompare(a.createdAt) || Number(BigInt(b.tid) - BigInt(a.tid)),
  );
}

export function useFeed({ query, events, subject = "" }: FeedSource): Feed {
  const variables = { id: subject, query: subject };
  const { data, error, fetchMore, refetch } = useQuery(query, { variables });
  const [arrived, setArrived] = useState<FullPostFragment[]>([]);
  const [shown, setShown] = useState<FullPostFragment[]>([]);
  const page = pageOf(data);
  const start = page?.syncCursor;

  const reload = async (): Promise<void> => {
    await refetch();
    setArrived([]);
    setShown([]);
  };
  const onReset = useEffectEvent(reload);

  useEffect(() => {
    if (!events || !start) return;
    // Only the stream and the poll move it. One's own new post must not: others may precede it.
    let since = start;
    return keepSubscribed(events, {
      variables: () => ({ id: subject, since }),
      onData: ({ event }) => {
        since = event.syncCursor;
        if ("edge" in event) setArrived((posts) => [...posts, event.edge.node]);
        else if ("post" in event)
          setArrived((posts) => posts.filter(({ id }) => id !== event.post.id));
        else if (event.__typename === "FeedReset") onReset().catch(() => {});
      },
      whileDown: async () => {
        const newer = { id: subject, query: subject, last: 100, before: since };
        const polled = pageOf(
          (await client.query({ query, variables: newer, fetchPolicy: "no-cache" })).data,
        );
        if (!polled) return;
        const posts = polled.edges.map(({ node }) => node);
        for (const post of posts)
          client.writeFragment({
            fragment: FullPostFragmentDoc,
            fragmentName: "FullPost",
            data: post,
          });
        setArrived((earlier) => [...earlier, ...posts]);
        since =
          (polled.pageInfo.hasPreviousPage && polled.pageInfo.startCursor) || polled.syncCursor;
      },
    });
  }, [query, events, subject, start]);

  const posts = newestFirst([...shown, ...(page?.edges.map(({ node }) => node) ?? [])]);
  const listed = new Set(posts.map(({ id }) => id));
  useWatchedPosts(posts, start);
  return {
    page,
    error,
    posts,
    waiting: newestFirst(arrived.filter(({ id }) => !listed.has(id))),
    show: (more) => setShown((earlier) => [...earlier, ...more]),
    loadMore: () => fetchMore({ variables: { after: page?.pageInfo.endCursor } }),
    reload,
  };
}

/** Keeps the counts of these posts and their sources current, and learns of their deletion. */
export function useWatchedPosts(posts: FullPostFragment[], since?: string): void {
  const key = [...new Set(posts.flatMap((post) => [post.id, post.srcPost?.id ?? post.id]))].join();
  useEffect(() => {
    const ids = key ? key.split(",") : [];
    const stops: (() => void)[] = [];
    for (let at = 0; at < ids.length; at += WATCH_LIMIT) {
      stops.push(
        keepSubscribed(PostChangesDocument, {
          variables: () => ({ ids: ids.slice(at, at + WATCH_LIMIT), since }),
        }),
      );
    }
    return () => stops.forEach((stop) => stop());
  }, [key, since]);
}
