import { useQuery } from "@apollo/client/react";
import { useState, type ReactNode } from "react";

import { act } from "../apollo";
import {
  CommentsDocument,
  CreateCommentDocument,
  DeleteCommentDocument,
  PostByIdDocument,
  RepostsDocument,
  type FullPostFragment,
} from "../generated/graphql";
import { Avatar, ListEnd, Name, Status, Text, Time } from "../parts/basics";
import { Composer, ComposerButton, type Draft } from "../parts/Composer";
import { PostCard } from "../parts/PostCard";
import { Posts } from "../parts/PostList";
import { complain, useViewer } from "../session";
import { useWatchedPosts } from "../useFeed";
import { t } from "../words";

export function Post({ argument: id }: { argument: string }): ReactNode {
  const { data, error, refetch } = useQuery(PostByIdDocument, { variables: { id } });
  const [tab, setTab] = useState<"comments" | "reposts">("comments");
  const post = data?.post;
  useWatchedPosts(post ? [post] : []);
  if (!post)
    return <Status error={error} isLoaded={Boolean(data)} retry={refetch} ifNone="notFound" />;
  return (
    <>
      <PostCard id={post.id} showsTombstone />
      <div className="panel row">
        {(["comments", "reposts"] as const).map((name) => (
          <button key={name} aria-pressed={tab === name} onClick={() => setTab(name)}>
            {t(name)}
          </button>
        ))}
      </div>
      {tab === "comments" ? (
        <Comments post={post} />
      ) : (
        <Posts query={RepostsDocument} subject={post.id} />
      )}
    </>
  );
}

function Comments({ post }: { post: FullPostFragment }): ReactNode {
  const viewer = useViewer();
  const { data, error, fetchMore, refetch } = useQuery(CommentsDocument, {
    variables: { id: post.id },
  });
  const list = data?.post?.comments;
  const comments =
    list?.edges.map(({ node }) => node).filter(({ unavailable }) => !unavailable) ?? [];

  async function send({ content, idempotencyKey }: Draft, replyToId?: string): Promise<void> {
    await act(CreateCommentDocument, {
      input: { postId: post.id, replyToId, content, idempotencyKey },
    });
    refetch().catch(complain);
  }

  return (
    <>
      {viewer && !post.unavailable && <Composer action="comment" prompt="comment" send={send} />}
      {comments.map(({ id, author, replyTo, segments, createdAt }) => (
        <article key={id} className="item">
          {author && <Avatar user={author} />}
          <div>
            <header className="row">
              <Name user={author} />
              {replyTo?.author && (
                <>
                  → <Name user={replyTo.author} />
                </>
              )}
              <span className="quiet">
                <Time at={createdAt} />
              </span>
            </header>
            <Text segments={segments} />
            {viewer && (
              <footer className="row">
                <ComposerButton action="reply" prompt="reply" send={(draft) => send(draft, id)}>
                  {t("reply")}
                </ComposerButton>
                {[author?.id, post.author?.id].includes(viewer.id) && (
                  <button
                    onClick={() =>
                      confirm(t("confirmDelete")) &&
                      act(DeleteCommentDocument, { id }).catch(complain)
                    }
                  >
                    {t("delete")}
                  </button>
                )}
              </footer>
            )}
          </div>
        </article>
      ))}
      <ListEnd
        list={list && { ...list, edges: comments }}
        error={error}
        refetch={refetch}
        fetchMore={fetchMore}
      />
    </>
  );
}
