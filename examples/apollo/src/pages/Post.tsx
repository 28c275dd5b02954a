import type { ReactNode } from "react";
import { useParams } from "react-router";

import {
  LikersDocument,
  PostByIdDocument,
  RepostsDocument,
  RevisionsDocument,
} from "../generated/graphql";
import { Posts } from "../lists/Posts";
import { useWatchedPosts } from "../lists/useWatchedPosts";
import { People } from "../people/People";
import { Comments } from "../posts/Comments";
import { Pictures } from "../posts/Pictures";
import { PostCard } from "../posts/PostCard";
import { useFresh } from "../state/fresh";
import { Heading, Tabs } from "../ui/Page";
import { Status } from "../ui/Status";
import { fullTime } from "../ui/Time";
import { t } from "../words";

export function Post(): ReactNode {
  const reading = useFresh(PostByIdDocument, { id: useParams().id! });
  const post = reading.data?.post;
  useWatchedPosts(post ? [post] : [], post?.moment.syncCursor, reading.retry);
  const variables = { id: post?.id ?? "" };
  return (
    <>
      <Heading title={t("post")} hasBack />
      <Status {...reading}>{!post && t("notFound")}</Status>
      {post && <PostCard post={post} isWhole />}
      {post && !post.unavailable && (
        <Tabs
          tabs={{
            comments: <Comments post={post} />,
            reposts: (
              <Posts query={RepostsDocument} variables={variables} changesWith={post.repostCount} />
            ),
            likes: (
              <People query={LikersDocument} variables={variables} changesWith={post.likeCount} />
            ),
            edits: post.editedAt && <Revisions key={post.editedAt} id={post.id} />,
          }}
        />
      )}
    </>
  );
}

function Revisions({ id }: { id: string }): ReactNode {
  const reading = useFresh(RevisionsDocument, { id });
  return (
    <>
      {reading.data?.post?.revisions.map(({ content, attachments, createdAt }, index) => (
        <article key={index} className="panel">
          <p className="quiet">{fullTime(createdAt)}</p>
          <p className="text">{content}</p>
          <Pictures of={attachments} />
        </article>
      ))}
      <Status {...reading} />
    </>
  );
}
