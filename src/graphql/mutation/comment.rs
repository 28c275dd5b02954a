use async_graphql::{Context, ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{Comment, Post};
use crate::graphql::{Nullable, caller};
use crate::model::{CommentId, Id, PostId, Reach};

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

payloads! {
    /// The outcome of `createComment`.
    CreateCommentPayload {
        /// The new comment.
        comment: Nullable<Comment>,
        /// The post, whose `commentCount` changed.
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
            let comment = caller(ctx)
                .create_comment(post, parent, &input.content, input.idempotency_key)
                .await?;
            Ok(CreateCommentPayload::new(
                Comment::load(ctx, comment, Reach::Asked).await,
                Post::asked(ctx, post).await,
            ))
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
                Comment::load(ctx, comment, Reach::Asked).await,
                Post::linked(ctx, post).await,
            ))
        })
        .await
    }
}
