import { useReactiveVar } from "@apollo/client/react";
import { ChartBar, Clock, Shield } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { markGroupRead, notificationGroups } from "tidings-client/personal";
import { useBadges, useLive, useNotifications } from "tidings-client/react";

import {
  AcceptFollowerDocument,
  FollowRequestsDocument,
  NoticeFragmentDoc,
  RemoveFollowerDocument,
  type NoticeFragment,
} from "../generated/graphql";
import { Items } from "../lists/Items";
import { UNPUBLISHED_PATH, communityPath, postPath } from "../paths";
import { People } from "../people/People";
import { Avatar, Name, Quote } from "../people/Person";
import { marking } from "../state/marking";
import { api } from "../state/session";
import { Action } from "../ui/Action";
import { Heading, Tabs } from "../ui/Page";
import { Time, fullTime } from "../ui/Time";
import { complain } from "../ui/Toasts";
import { isWord, shortCount, t } from "../words";

export function Notifications(): ReactNode {
  const all = useReactiveVar(marking) === "oneByOne" ? <NoticesToMark /> : <Notices />;
  return (
    <>
      <Heading title={t("notifications")} />
      <Tabs
        tabs={{ all, followRequests: <Requests /> }}
        counts={{ followRequests: useBadges().followRequests }}
      />
    </>
  );
}

function Notices(): ReactNode {
  const list = useNotifications(NoticeFragmentDoc);
  return <Items list={list}>{(notice) => <Notice {...notice} isNew={list.isNew(notice)} />}</Items>;
}

function NoticesToMark(): ReactNode {
  return (
    <Items list={useLive(notificationGroups(api, NoticeFragmentDoc))}>
      {(notice) => (
        <Notice {...notice} isNew={!notice.isRead}>
          {!notice.isRead && (
            <p className="row">
              <span className="tag">{t("unreadCount", notice.unreadCount)}</span>
              <button onClick={() => markGroupRead(api, notice).catch(complain)}>
                {t("markRead")}
              </button>
            </p>
          )}
        </Notice>
      )}
    </Items>
  );
}

/** For what no one did. */
const ICONS: Partial<Record<NoticeFragment["kind"], ReactNode>> = {
  MODERATED: <Shield />,
  POLL_CLOSED: <ChartBar />,
  NOT_SENT: <Clock />,
};

function Notice(notice: NoticeFragment & { isNew: boolean; children?: ReactNode }): ReactNode {
  const { kind, actors, actorCount, reactions, post, comments, latest, isNew } = notice;
  const { moderation, community, submission } = latest;
  const icon = ICONS[kind];
  const told = `told.${moderation?.kind}`;
  const others = actorCount - actors.length;
  return (
    <article className={isNew ? "item new" : "item"}>
      {icon ? <span className="avatar">{icon}</span> : <Avatar user={actors[0]} />}
      <div>
        <header className="byline">
          {actors.map((actor) => (
            <Name key={actor.id} user={actor} />
          ))}
          {!icon && others > 0 && <span>{t("andOthers", others)}</span>}
          <span>{t(isWord(told) ? told : kind)}</span>
          {reactions.map(({ emoji, count }) => (
            <span key={emoji}>
              {emoji}
              {actorCount > 1 && ` ${shortCount(count)}`}
            </span>
          ))}
          {community && (
            <Link
              to={communityPath(community) + (kind === "JOIN_REQUEST" ? "?tab=moderation" : "")}
            >
              <bdi>{community.name}</bdi>
            </Link>
          )}
          <Time at={latest.createdAt} />
        </header>
        {moderation?.reason && <p className="text">{moderation.reason}</p>}
        {moderation?.until && <p className="quiet">{t("until", fullTime(moderation.until))}</p>}
        {kind === "FOLLOW_REQUEST" && <Link to="?tab=followRequests">{t("answerRequests")}</Link>}
        {moderation?.content && <p className="excerpt">{moderation.content}</p>}
        {submission?.note && <p className="text">{submission.note}</p>}
        {submission && (
          <Link className="quiet excerpt" to={UNPUBLISHED_PATH}>
            {submission.content || t("unpublished")}
          </Link>
        )}
        {post &&
          comments.map(
            ({ id, author, content }) =>
              content && (
                <Link key={id} className="excerpt" to={`${postPath(post)}?comment=${id}`}>
                  {actorCount > 1 && kind !== "COMMENT_LIKE" && `@${author?.name}: `}
                  {content}
                </Link>
              ),
          )}
        {post && !post.unavailable && (
          <Link className="quiet excerpt" to={postPath(post)}>
            {post.content || t("viewPost")}
          </Link>
        )}
        {/* Its words are kept only for a while. */}
        {moderation?.kind === "REMOVE_POST" && latest.post && (
          <Link to={postPath(latest.post)}>{t("postOf", fullTime(latest.post.createdAt))}</Link>
        )}
        {notice.children}
      </div>
    </article>
  );
}

function Requests(): ReactNode {
  return (
    <People
      query={FollowRequestsDocument}
      changesWith={useBadges().followRequests}
      buttons={(user) => (
        <>
          <Action className="primary" mutation={AcceptFollowerDocument} variables={{ id: user.id }}>
            {t("accept")}
          </Action>
          <Action
            mutation={RemoveFollowerDocument}
            variables={{ id: user.id }}
            ask={{ title: t("confirmDecline"), answer: t("decline"), body: <Quote user={user} /> }}
          >
            {t("decline")}
          </Action>
        </>
      )}
    />
  );
}
