import { useFragment } from "@apollo/client/react";
import type { ReactNode } from "react";

import { act } from "../apollo";
import {
  DeletePostDocument,
  FullPostFragmentDoc,
  LikeDocument,
  ReportPostDocument,
  RepostDocument,
  UnlikeDocument,
  type PostBodyFragment,
} from "../generated/graphql";
import { href } from "../route";
import { complain, useViewer } from "../session";
import { t } from "../words";
import { Avatar, Name, Text, Time } from "./basics";
import { ComposerButton } from "./Composer";

/** Read from the cache, so that a change reaches every place that shows the post. */
export function PostCard({
  id,
  showsTombstone,
}: {
  id: string;
  showsTombstone?: boolean;
}): ReactNode {
  const { data: post, complete } = useFragment({
    fragment: FullPostFragmentDoc,
    fragmentName: "FullPost",
    from: `Post:${id}`,
  });
  if (!complete) return null;
  if (post.unavailable) return showsTombstone && <p className="status">{t(post.unavailable)}</p>;
  return (
    <article className="item">
      {post.author && <Avatar user={post.author} />}
      <div>
        <Body post={post} />
        {post.srcPost && (
          <blockquote>
            <Body post={post.srcPost} />
          </blockquote>
        )}
        <Actions post={post} />
      </div>
    </article>
  );
}

function Body({ post }: { post: PostBodyFragment }): ReactNode {
  if (post.unavailable) return <p className="quiet">{t(post.unavailable)}</p>;
  return (
    <>
      <header className="row">
        <Name user={post.author} />
        <a className="quiet" href={href("post", post.tid)}>
          <Time at={post.createdAt} />
        </a>
      </header>
      <Text segments={post.segments} />
      {post.attachments.length > 0 && (
        <div className="attachments">
          {post.attachments.map(({ kind, url, alt }, index) => (
            <a key={index} href={url} target="_blank" rel="noreferrer nofollow ugc">
              {kind === "IMAGE" ? (
                <img src={url} alt={alt || t("addPictures")} loading="lazy" />
              ) : (
                `▶ ${alt || t("video")}`
              )}
            </a>
          ))}
        </div>
      )}
    </>
  );
}

function Actions({ post }: { post: PostBodyFragment }): ReactNode {
  const viewer = useViewer();
  const { id } = post;
  const counted = (label: string, count: number): string => (count ? `${label} ${count}` : label);
  const comments = <a href={href("post", post.tid)}>{counted(t("comment"), post.commentCount)}</a>;
  if (!viewer) return <footer className="row">{comments}</footer>;
  return (
    <footer className="row">
      <ComposerButton
        action="repost"
        initial={post.repostPrefill}
        mayBeEmpty
        send={({ content, idempotencyKey }) =>
          act(RepostDocument, { input: { postId: id, content, idempotencyKey } })
        }
      >
        {counted(t("repost"), post.repostCount)}
      </ComposerButton>
      {comments}
      <button
        aria-pressed={post.viewerHasLiked}
        onClick={() =>
          act(post.viewerHasLiked ? UnlikeDocument : LikeDocument, { id }).catch(complain)
        }
      >
        {counted(t("like"), post.likeCount)}
      </button>
      <span className="push" />
      {post.author?.id === viewer.id ? (
        <button
          onClick={() =>
            confirm(t("confirmDelete")) && act(DeletePostDocument, { id }).catch(complain)
          }
        >
          {t("delete")}
        </button>
      ) : (
        <ComposerButton
          action="report"
          prompt="reason"
          send={({ content }) => act(ReportPostDocument, { id, reason: content })}
        >
          {t("report")}
        </ComposerButton>
      )}
    </footer>
  );
}
