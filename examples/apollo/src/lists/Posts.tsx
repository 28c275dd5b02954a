import type { OperationVariables } from "@apollo/client";
import { ArrowUp } from "lucide-react";
import { useLayoutEffect, useState, type ReactNode } from "react";
import type { Feed, FeedOptions } from "tidings-client";
import { forYou } from "tidings-client/personal";
import { useFeed, useLive } from "tidings-client/react";

import {
  FeedPostFragmentDoc,
  FullPostFragmentDoc,
  type FullPostFragment,
} from "../generated/graphql";
import { PostCard } from "../posts/PostCard";
import { api } from "../state/session";
import { t } from "../words";
import { Items, Listing, type SourceOf } from "./Items";
import { NEAR_TOP_PX } from "./place";

/** `except` are posts that the page shows elsewhere. */
export function Posts<Data, Variables extends OperationVariables>(
  props: SourceOf<FullPostFragment, Data, Variables> & { except?: { id: string }[] },
): ReactNode {
  const card = (post: FullPostFragment): ReactNode =>
    !props.except?.some(({ id }) => id === post.id) && <PostCard post={post} />;
  return <Listing {...props}>{card as never}</Listing>;
}

export function ForYou(): ReactNode {
  const list = useLive(forYou(api, FeedPostFragmentDoc));
  return (
    <Items list={list} empty={t("nothingForYou")}>
      {(post, index) => <PostCard post={post} reason={list.reasons[index]} />}
    </Items>
  );
}

export const COLLAPSED = { collapseReposts: true };

export function useCards(options?: FeedOptions): Feed<FullPostFragment> {
  const fragment = options?.filter?.collapseReposts ? FeedPostFragmentDoc : FullPostFragmentDoc;
  return useFeed<FullPostFragment>(fragment, { ...options, holdsResets: true });
}

interface Props {
  feed: Feed<FullPostFragment>;
  empty?: string;
  /** Even at the top of the page, it is loaded again only when the reader asks. */
  isHeld?: boolean;
}

export function FeedView({ feed, empty, isHeld }: Props): ReactNode {
  const { newCount, showNew } = feed;
  // Loading it again costs the reader their place, unless that is the top.
  const [asks, setAsks] = useState(false);
  useLayoutEffect(() => {
    const mustAsk = isHeld || scrollY >= NEAR_TOP_PX;
    setAsks(feed.isStale && mustAsk);
    if (feed.isStale && !mustAsk) void showNew();
  }, [feed.isStale]);
  function showLatest(): void {
    scrollTo(0, 0);
    void showNew();
  }
  return (
    <>
      <div className="news" aria-live="polite">
        {(asks || newCount > 0) && (
          <button className="primary" onClick={showLatest}>
            <ArrowUp />
            {asks ? t("showLatest") : t("newPosts", newCount)}
          </button>
        )}
      </div>
      <Items list={feed} empty={empty}>
        {(post) => <PostCard post={post} />}
      </Items>
    </>
  );
}

export function LivePosts({ empty, ...options }: FeedOptions & { empty?: string }): ReactNode {
  return <FeedView feed={useCards(options)} empty={empty} />;
}
