use async_graphql::{Context, ID, InputObject, Object};

use super::payload::{UserError, payloads, respond};
use crate::graphql::types::{Comment, CommentPolicy, Post, Submission};
use crate::graphql::{Nullable, caller};
use crate::model::{CommentDraft, CommentId, Id, PostId};
use crate::writer::publish::Published;

/// A new comment.
#[derive(InputObject)]
struct CreateCommentInput {
    /// The `id` or `tid` of the post.
    post_id: ID,
    /// The `id` of the comment under that post which this one answers.
    reply_to_id: Option<ID>,
    /// Plain text, as long as a post's may be. Whoever it mentions is notified.
    content: String,
    /// Any unique text. For at least 24 hours, a retry with the same key returns the same comment.
    idempotency_key: Option<String>,
}

/// The comment to delete.
#[derive(InputObject)]
struct DeleteCommentInput {
    /// Its `id`.
    comment_id: ID,
}

/// A post of the viewer's, and who may comment on it.
#[derive(InputObject)]
struct SetCommentPolicyInput {
    /// Its `id` or `tid`.
    post_id: ID,
    /// From now on.
    comment_policy: CommentPolicy,
}

payloads! {
    /// The outcome of `createComment`.
    CreateCommentPayload {
        /// The new comment.
        comment: Nullable<Comment>,
        /// The post, whose `commentCount` changed.
        post: Nullable<Post>,
        /// Set beside `HELD_FOR_REVIEW`.
        submission: Option<Submission>,
    }
    /// The outcome of `setCommentPolicy`.
    SetCommentPolicyPayload {
        /// The post.
        post: Nullable<Post>,
    }
    /// The outcome of `deleteComment`.
    DeleteCommentPayload {
        /// The tombstone.
        comment: Nullable<Comment>,
        /// The post, whose `commentCount` changed.
        post: Nullable<Post>,
    }
}

#[derive(Default)]
pub struct CommentMutation;

#[Object(crate = "crate::engine::bridge")]
impl CommentMutation {
    /// Comments under a post, or answers a comment there.
    async fn create_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: CreateCommentInput,
    ) -> Nullable<CreateCommentPayload> {
        respond(async {
            let (post, parent) = (
                PostId::parse(&input.post_id)?,
                input.reply_to_id.map(|id| CommentId::parse(&id)).transpose()?,
            );
            let draft = CommentDraft { post, parent, content: input.content };
            Ok(match caller(ctx).create_comment(draft, input.idempotency_key).await? {
                Published::Made(id) => CreateCommentPayload::new(
                    Comment::asked(ctx, id).await,
                    Post::asked(ctx, post).await,
                    None,
                ),
                Published::Held(it) => CreateCommentPayload {
                    submission: Some((*it).into()),
                    ..UserError::held().into()
                },
            })
        })
        .await
    }

    /// Says who may comment on one of the viewer's posts. The comments that it has stay.
    async fn set_comment_policy(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: SetCommentPolicyInput,
    ) -> Nullable<SetCommentPolicyPayload> {
        respond(async {
            let post = PostId::parse(&input.post_id)?;
            caller(ctx).set_comment_policy(post, input.comment_policy.into()).await?;
            Ok(SetCommentPolicyPayload::new(Post::asked(ctx, post).await))
        })
        .await
    }

    /// Erases a comment of the viewer's, or one under their post. Its replies stay. Doing it twice
    /// changes nothing.
    async fn delete_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: DeleteCommentInput,
    ) -> Nullable<DeleteCommentPayload> {
        respond(async {
            let comment = CommentId::parse(&input.comment_id)?;
            let post = caller(ctx).delete_comment(comment).await?;
            Ok(DeleteCommentPayload::new(
                Comment::asked(ctx, comment).await,
                Post::linked(ctx, post).await,
            ))
        })
        .await
    }
}
