import { useRef, type ReactNode } from "react";
import { flushSync } from "react-dom";

import { useFeed, type Feed, type FeedSource } from "../useFeed";
import { t } from "../words";
import { More, Status } from "./basics";
import { PostCard } from "./PostCard";

export function PostList({ feed }: { feed: Feed }): ReactNode {
  const { page, posts, waiting } = feed;
  const list = useRef<HTMLElement>(null);

  /** At the top the new posts come into view. Further down, what is being read stays put. */
  function showWaiting(): void {
    const cards = [...(list.current?.querySelectorAll("article") ?? [])];
    const anchor = cards.find((card) => card.getBoundingClientRect().bottom > 0);
    const [top, isAtTop] = [anchor?.getBoundingClientRect().top ?? 0, scrollY === 0];
    flushSync(() => feed.show(waiting));
    if (anchor && !isAtTop) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }

  return (
    <section ref={list}>
      <div className="news" aria-live="polite">
        {waiting.length > 0 && (
          <button className="primary" onClick={showWaiting}>
            {t(waiting.length === 1 ? "newPost" : "newPosts", waiting.length)}
          </button>
        )}
      </div>
      {posts.map(({ id }) => (
        <PostCard key={id} id={id} />
      ))}
      <Status
        error={feed.error}
        isLoaded={Boolean(page)}
        retry={feed.reload}
        ifNone={!posts.length && "empty"}
      />
      {page?.pageInfo.hasNextPage && <More key={page.pageInfo.endCursor} load={feed.loadMore} />}
    </section>
  );
}

export function Posts(source: FeedSource): ReactNode {
  return <PostList feed={useFeed(source)} />;
}
