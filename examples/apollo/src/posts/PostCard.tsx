import { useReactiveVar } from "@apollo/client/react";
import { Bookmark, Lock, MessageCircle, Pin, Repeat2, Tent } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "react-router";
import type { RecommendationReason } from "tidings-client/personal";

import { openComposer } from "../compose/Composer";
import {
  BookmarkDocument,
  UnbookmarkDocument,
  type FeedPostFragment,
  type FullPostFragment,
  type PostBodyFragment,
} from "../generated/graphql";
import { communityPath, postPath } from "../paths";
import { Avatar, Name, Quote } from "../people/Person";
import { useViewer } from "../state/session";
import { Action } from "../ui/Action";
import { Menu } from "../ui/Menu";
import { Time } from "../ui/Time";
import { isWord, language, t } from "../words";
import { Count } from "./Count";
import { Likes } from "./LikeButton";
import { Pictures } from "./Pictures";
import { Poll } from "./Poll";
import { PostMenu } from "./PostMenu";
import { ReactionButtons, ReactionSummary } from "./Reactions";
import { Reposters } from "./Reposters";
import { Text, textOf } from "./Text";

interface Props {
  post: FullPostFragment | FeedPostFragment;
  /** On its own page it is not folded. */
  isWhole?: boolean;
  isPinned?: boolean;
  reason?: RecommendationReason;
}

/** Memoised, or one like would draw hundreds of cards again. So it watches the language itself. */
export const PostCard = memo(function PostCard(props: Props): ReactNode {
  const { post, isWhole, isPinned, reason } = props;
  const why = `why.${reason}`;
  useReactiveVar(language);
  const viewer = useViewer();
  if (post.unavailable) return <p className="status">{t(post.unavailable)}</p>;
  return (
    <article className="item">
      <Avatar user={post.author} />
      <div>
        <Body post={post} isWhole={isWhole}>
          {reason && <span className="tag">{t(isWord(why) ? why : "recommended")}</span>}
          {post.community && (
            <Link className="tag" to={communityPath(post.community)}>
              <Tent /> <bdi>{post.community.name}</bdi>
            </Link>
          )}
          {isPinned && (
            <span className="tag">
              <Pin /> {t("pinned")}
            </span>
          )}
          {post.audience !== "PUBLIC" && (
            <span className="tag">
              <Lock /> {t(post.audience)}
            </span>
          )}
        </Body>
        {post.srcPost && (
          <blockquote>
            <Body post={post.srcPost} />
          </blockquote>
        )}
        {"followedReposters" in post && <Reposters post={post} />}
        <ReactionSummary post={post} />
        <footer className="actions">
          <RepostButton post={post} />
          <Link className="plain" to={postPath(post)}>
            <Count icon={MessageCircle} label={t("comments")} count={post.commentCount} />
          </Link>
          {viewer ? (
            <ReactionButtons post={post} />
          ) : (
            <Link className="plain" to={`${postPath(post)}?tab=likes`}>
              <Likes of={post} />
            </Link>
          )}
          {viewer && (
            <>
              <Action
                className="plain"
                mutation={post.viewerHasBookmarked ? UnbookmarkDocument : BookmarkDocument}
                variables={{ id: post.id }}
                aria-label={t("bookmark")}
                aria-pressed={post.viewerHasBookmarked}
              >
                <Bookmark />
              </Action>
              <Menu>
                <PostMenu post={post} />
              </Menu>
            </>
          )}
        </footer>
      </div>
    </article>
  );
});

function Body(props: {
  post: PostBodyFragment;
  isWhole?: boolean;
  children?: ReactNode;
}): ReactNode {
  const { post } = props;
  if (post.unavailable) return <p className="quiet">{t(post.unavailable)}</p>;
  return (
    <>
      <header className="byline">
        <Name user={post.author} />
        <Link className="quiet" to={postPath(post)}>
          <Time at={post.createdAt} />
        </Link>
        {post.editedAt && (
          <Link className="quiet" to={`${postPath(post)}?tab=edits`}>
            {t("edited")}
          </Link>
        )}
        {props.children}
      </header>
      <Text of={post} isWhole={props.isWhole} />
      <Pictures of={post.attachments} />
      {post.poll && <Poll postId={post.id} poll={post.poll} />}
    </>
  );
}

function RepostButton({ post }: Props): ReactNode {
  const viewer = useViewer();
  const face = <Count icon={Repeat2} label={t("repost")} count={post.repostCount} />;
  if (!viewer) {
    return (
      <Link className="plain" to={`${postPath(post)}?tab=reposts`}>
        {face}
      </Link>
    );
  }
  const source = post.srcPost ?? post;
  return (
    <button
      className="plain"
      disabled={post.audience !== "PUBLIC" || Boolean(source.unavailable)}
      onClick={() =>
        openComposer(
          { kind: "repost", postId: post.id },
          { content: post.repostPrefill },
          <Quote user={source.author} text={textOf(source)} />,
        )
      }
    >
      {face}
    </button>
  );
}
