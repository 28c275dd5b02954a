import { Heart, Reply } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { Composer, openComposer } from "../compose/Composer";
import { blankDraft } from "../compose/drafts";
import {
  AllCommentsDocument,
  DeleteCommentDocument,
  LikeCommentDocument,
  RemoveCommentDocument,
  RepliesDocument,
  ReportCommentDocument,
  ThreadsDocument,
  UnlikeCommentDocument,
  type CommentOrder,
  type FullCommentFragment,
  type PostByIdQuery,
} from "../generated/graphql";
import { Listing } from "../lists/Items";
import { Remove, Report } from "../moderation/actions";
import { Avatar, Name, Quote } from "../people/Person";
import { setOpened, useOpened } from "../state/opened";
import { useMember, useViewer } from "../state/session";
import { Action } from "../ui/Action";
import { Delete } from "../ui/Delete";
import { Menu } from "../ui/Menu";
import { Tabs } from "../ui/Page";
import { Time } from "../ui/Time";
import { t } from "../words";
import { Count } from "./Count";
import { Text, textOf } from "./Text";

type Post = NonNullable<PostByIdQuery["post"]>;

export function Comments({ post }: { post: Post }): ReactNode {
  const viewer = useViewer();
  const { id } = post;
  const shared = { changesWith: post.commentCount, empty: t("noComments") };
  const threads = (order: CommentOrder): ReactNode => (
    <Listing query={ThreadsDocument} variables={{ id, order }} {...shared}>
      {(comment) => <Comment post={post} comment={comment} />}
    </Listing>
  );
  // Only this list has the replies to a comment that has been deleted.
  const flat = (
    <Listing query={AllCommentsDocument} variables={{ id }} {...shared}>
      {(comment) => <Comment post={post} comment={comment} isFlat />}
    </Listing>
  );
  return (
    <>
      {viewer && post.viewerCanComment ? (
        <Composer blank={blankDraft(viewer.id, { kind: "comment", postId: id })} />
      ) : (
        <p className="notice">
          {viewer ? t("commentsLimited") : <Link to="/sign-in">{t("signInToComment")}</Link>}
        </p>
      )}
      <Tabs
        name="order"
        tabs={{
          newest: threads("NEWEST"),
          mostLiked: threads("MOST_LIKED"),
          oldest: threads("OLDEST"),
          withReplies: flat,
        }}
      />
    </>
  );
}

interface Props {
  post: Post;
  comment: FullCommentFragment;
  isFlat?: boolean;
}

function Comment({ post, comment, isFlat }: Props): ReactNode {
  const viewer = useViewer();
  const { id, author, replyTo, replyCount } = comment;
  const isOpen = useOpened(`replies ${id}`);
  if (comment.unavailable) return null;
  const hasThread = !isFlat && replyCount > 0;
  const likes = <Count icon={Heart} label={t("like")} count={comment.likeCount} />;
  return (
    <>
      <article className="item comment">
        <Avatar user={author} />
        <div>
          <header className="byline">
            <Name user={author} />
            {replyTo?.author && (
              <span className="quiet">{t("replyingTo", replyTo.author.name)}</span>
            )}
            <Time at={comment.createdAt} />
          </header>
          <Text of={comment} />
          <footer className="actions">
            {viewer ? (
              <Action
                className="plain"
                mutation={comment.viewerHasLiked ? UnlikeCommentDocument : LikeCommentDocument}
                variables={{ id }}
                aria-pressed={comment.viewerHasLiked}
                isSelfContained
              >
                {likes}
              </Action>
            ) : (
              <span className="plain">{likes}</span>
            )}
            {hasThread && (
              <button
                className="link"
                aria-expanded={isOpen}
                onClick={() => setOpened(`replies ${id}`, !isOpen)}
              >
                {t("replies", replyCount)}
              </button>
            )}
            {viewer && <CommentActions post={post} comment={comment} />}
          </footer>
        </div>
      </article>
      {hasThread && isOpen && (
        <div className="replies">
          <Listing
            query={RepliesDocument}
            variables={{ id }}
            changesWith={post.commentCount}
            isInline
          >
            {(reply) => <Comment post={post} comment={reply} />}
          </Listing>
        </div>
      )}
    </>
  );
}

function CommentActions({ post, comment }: Props): ReactNode {
  const viewer = useMember();
  const { id, author } = comment;
  const isOwn = author?.id === viewer.id;
  const subject = <Quote user={author} text={textOf(comment)} />;
  const reply = blankDraft(viewer.id, { kind: "comment", postId: post.id, replyToId: id });
  return (
    <>
      {post.viewerCanComment && (
        <button className="plain" onClick={() => openComposer(reply, subject)}>
          <Reply /> {t("reply")}
        </button>
      )}
      <Menu>
        {(isOwn || post.author?.id === viewer.id) && (
          <Delete mutation={DeleteCommentDocument} id={id} subject={subject} />
        )}
        {!isOwn && <Report mutation={ReportCommentDocument} id={id} subject={subject} />}
        {!isOwn && viewer.isAdmin && (
          <Remove
            mutation={RemoveCommentDocument}
            label="removeComment"
            id={id}
            subject={subject}
          />
        )}
      </Menu>
    </>
  );
}
