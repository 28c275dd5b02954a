import { useQuery } from "@apollo/client/react";
import { useEffect, type ReactNode } from "react";

import { act } from "../apollo";
import {
  MarkReadDocument,
  MentionEventsDocument,
  MentionsDocument,
  NotificationsDocument,
  type MarkedList,
} from "../generated/graphql";
import { Avatar, ListEnd, Name, Time } from "../parts/basics";
import { PostList } from "../parts/PostList";
import { href } from "../route";
import { complain, useViewer } from "../session";
import { useFeed } from "../useFeed";
import { isWord, t } from "../words";

function useMarkRead(list: MarkedList, cursor?: string): void {
  useEffect(() => {
    if (cursor) act(MarkReadDocument, { input: { list, cursor } }).catch(complain);
  }, [list, cursor]);
}

export function Mentions(): ReactNode {
  const feed = useFeed({ query: MentionsDocument, events: MentionEventsDocument });
  useMarkRead("MENTIONS", feed.page?.syncCursor);
  // Loading afresh gives a cursor that covers the new ones, so that they are marked too.
  return <PostList feed={{ ...feed, show: () => void feed.reload().catch(complain) }} />;
}

export function Notifications(): ReactNode {
  const { data, error, fetchMore, refetch } = useQuery(NotificationsDocument);
  const list = data?.viewer?.notifications;
  const unread = useViewer()?.unread?.notifications.count;
  useMarkRead("NOTIFICATIONS", list?.edges[0]?.cursor);
  useEffect(() => {
    if (unread) refetch().catch(() => {});
  }, [unread, refetch]);

  return (
    <>
      {list?.edges.map(({ node: { id, kind, actor, post, comment, moderation, createdAt } }) => (
        <article key={id} className="item">
          {actor && <Avatar user={actor} />}
          <div>
            <header className="row">
              <Name user={actor} />
              {t(moderation && isWord(moderation.kind) ? moderation.kind : kind)}
              <span className="quiet">
                <Time at={createdAt} />
              </span>
            </header>
            {moderation?.reason && <p className="text">{moderation.reason}</p>}
            {post && !post.unavailable && (
              <a className="text quiet" href={href("post", post.tid)}>
                {(comment ?? post).content || "…"}
              </a>
            )}
          </div>
        </article>
      ))}
      <ListEnd list={list} error={error} refetch={refetch} fetchMore={fetchMore} />
    </>
  );
}
