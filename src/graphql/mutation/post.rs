use async_graphql::{ID, InputObject, MaybeUndefined, Object};

use super::payload::{UserError, payloads, respond};
use crate::graphql::types::{
    AttachmentInput, Audience, CommentPolicy, DateTime, Json, PollInput, Post, PostEdge,
    Submission, Topic, User,
};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{Draft, SubmissionStatus};
use crate::service::EditInput;
use crate::writer::publish::Published;

/// A new post.
#[derive(InputObject)]
struct CreatePostInput {
    /// Plain text, in which `#topics#`, `@names` and links are found. It may be empty if there are
    /// attachments, a poll or `data`.
    #[graphql(default)]
    content: String,
    /// The `id` of a community of the viewer's to post in. In a private one the post is for its `MEMBERS`.
    community_id: Option<ID>,
    /// Up to 18 pictures and videos.
    attachments: Option<Vec<AttachmentInput>>,
    /// Its text is the question.
    poll: Option<PollInput>,
    /// Up to 90 days ahead. The payload then has `submission`, and no `post` and no error.
    publish_at: Option<DateTime>,
    /// One line of at most 64 characters. Only a service key can set it, so a client can trust it.
    kind: Option<String>,
    /// For the app's own use. Whoever sees the post sees this.
    data: Option<Json>,
    /// Who sees it. It can be narrowed later, but never widened. A private account's is `FOLLOWERS` at most.
    #[graphql(default_with = "Audience::Public")]
    audience: Audience,
    /// Who may comment. It can be changed later.
    #[graphql(default_with = "CommentPolicy::Everyone")]
    comment_policy: CommentPolicy,
    /// The app's own id, which only a service key can set. If the author has used it, this gives that post, for ever.
    external_id: Option<String>,
    /// Any unique text. For at least 24 hours, a retry with the same key returns the same post.
    idempotency_key: Option<String>,
}

/// A new repost.
#[derive(InputObject)]
struct RepostInput {
    /// The `id` or `tid` of the post or repost to pass on.
    post_id: ID,
    /// Stored as typed, and may be empty. Start from the post's `repostPrefill`.
    content: Option<String>,
    /// Who sees it. It can be narrowed later, but never widened. A private account's is `FOLLOWERS` at most.
    #[graphql(default_with = "Audience::Public")]
    audience: Audience,
    /// Who may comment. It can be changed later.
    #[graphql(default_with = "CommentPolicy::Everyone")]
    comment_policy: CommentPolicy,
    /// The app's own id, which only a service key can set. If the author has used it, this gives that repost, for ever.
    external_id: Option<String>,
    /// Any unique text. For at least 24 hours, a retry with the same key returns the same repost.
    idempotency_key: Option<String>,
}

/// Changes to one of the viewer's posts. A field that is absent or null stays as it is, but for `data`.
#[derive(InputObject)]
struct EditPostInput {
    /// Its `id` or `tid`.
    post_id: ID,
    /// As in `createPost`.
    content: Option<String>,
    /// All of them, in their new order. A repost has none.
    attachments: Option<Vec<AttachmentInput>>,
    /// All the options of its poll. After the first vote these, the text and the attachments stay as they are.
    poll_options: Option<Vec<String>>,
    /// Null takes it away. If the post has a `kind`, only a service key can change it.
    data: MaybeUndefined<Json>,
    /// Any unique text. For at least 24 hours, a retry with the same key changes nothing more.
    idempotency_key: Option<String>,
}

/// The post to delete.
#[derive(InputObject)]
struct DeletePostInput {
    /// The `id` or `tid` of one of the viewer's posts or, for a key with `act`, of an object.
    post_id: ID,
}

/// The send to stop.
#[derive(InputObject)]
struct CancelSendInput {
    /// As it was given to `createPost`, `repost`, `createComment` or `editPost`.
    idempotency_key: String,
}

/// The post to narrow.
#[derive(InputObject)]
struct RestrictPostInput {
    /// The `id` or `tid` of one of the viewer's posts.
    post_id: ID,
    /// No wider than the one that it has.
    audience: Audience,
}

payloads! {
    /// The outcome of `createPost`.
    CreatePostPayload {
        /// The new post.
        post: Option<Post>,
        /// For showing the post at once. `before` and `since` refuse its cursor, since unseen posts may precede it.
        edge: Option<PostEdge>,
        /// Set beside `HELD_FOR_REVIEW`, and for a post that is scheduled.
        submission: Option<Submission>,
    }

    /// The outcome of `repost`.
    RepostPayload {
        /// The new repost.
        post: Option<Post>,
        /// For showing the post at once. `before` and `since` refuse its cursor, since unseen posts may precede it.
        edge: Option<PostEdge>,
        /// Set beside `HELD_FOR_REVIEW`.
        submission: Option<Submission>,
    }
    /// The outcome of `editPost`.
    EditPostPayload {
        /// The post.
        post: Option<Post>,
        /// The topics that the post left, whose `total` changed.
        topics: Nullable<Vec<Topic>>,
        /// Set beside `HELD_FOR_REVIEW`.
        submission: Option<Submission>,
    }
    /// The outcome of `restrictPost`.
    RestrictPostPayload {
        /// The post.
        post: Nullable<Post>,
        /// The viewer, whose `postCount` may have changed.
        viewer: Nullable<User>,
        /// The topics that the post left, whose `total` changed.
        topics: Nullable<Vec<Topic>>,
    }
    /// The outcome of `cancelSend`.
    CancelSendPayload {
        /// True if it came too late. Repeating the request then gives what it made, or a `submission` that can be withdrawn.
        was_sent: Option<bool>,
    }
    /// The outcome of `deletePost`.
    DeletePostPayload {
        /// The tombstone.
        post: Nullable<Post>,
        /// The viewer, whose `postCount` changed.
        viewer: Nullable<User>,
        /// The topics that the post was in, whose `total` changed.
        topics: Nullable<Vec<Topic>>,
    }
}

#[derive(Default)]
pub struct PostMutation;

#[Object(crate = "crate::engine::bridge")]
impl PostMutation {
    /// Posts as the viewer.
    async fn create_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: CreatePostInput,
    ) -> Nullable<CreatePostPayload> {
        respond(async {
            let draft = Draft {
                content: input.content,
                parent: None,
                community: input
                    .community_id
                    .map(|id| caller(ctx).community_meant(&id))
                    .transpose()?,
                attachments: input.attachments.into_iter().flatten().map(Into::into).collect(),
                audience: input.audience.into(),
                comment_policy: input.comment_policy.into(),
                kind: input.kind,
                external_id: input.external_id,
                data: input.data.map(Json::checked).transpose()?,
                poll: input.poll.map(Into::into),
            };
            let publish_at = input.publish_at.map(|it| it.0);
            Ok(match caller(ctx).publish(draft, publish_at, input.idempotency_key).await? {
                Published::Held(it) if it.status == SubmissionStatus::Scheduled => {
                    CreatePostPayload::new(None, None, Some((*it).into()))
                }
                Published::Made(post) => CreatePostPayload::new(
                    Some(post.clone().into()),
                    Some(Post::from(post).new_edge()),
                    None,
                ),
                Published::Held(it) => {
                    CreatePostPayload { submission: Some((*it).into()), ..UserError::held().into() }
                }
            })
        })
        .await
    }

    /// Passes a post on to the viewer's followers. It and its original must be public, and still
    /// there.
    async fn repost(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RepostInput,
    ) -> Nullable<RepostPayload> {
        respond(async {
            let draft = Draft {
                content: input.content.unwrap_or_default(),
                parent: Some(caller(ctx).post_meant(&input.post_id).await?),
                audience: input.audience.into(),
                comment_policy: input.comment_policy.into(),
                external_id: input.external_id,
                ..Draft::default()
            };
            Ok(match caller(ctx).publish(draft, None, input.idempotency_key).await? {
                Published::Made(post) => RepostPayload::new(
                    Some(post.clone().into()),
                    Some(Post::from(post).new_edge()),
                    None,
                ),
                Published::Held(it) => {
                    RepostPayload { submission: Some((*it).into()), ..UserError::held().into() }
                }
            })
        })
        .await
    }

    /// Changes one of the viewer's posts, which keeps its id, its time and its place. The version
    /// that it replaces joins `revisions`. Doing it twice changes nothing.
    async fn edit_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: EditPostInput,
    ) -> Nullable<EditPostPayload> {
        respond(async {
            let edit = EditInput {
                post: caller(ctx).post_meant(&input.post_id).await?,
                content: input.content,
                attachments: input.attachments.map(|all| all.into_iter().map(Into::into).collect()),
                poll_options: input.poll_options,
                data: input.data.map_value(Json::checked).transpose()?.into(),
            };
            Ok(match caller(ctx).edit_post(edit, input.idempotency_key).await? {
                (Published::Made(post), mut topics) => {
                    let kept = post.topics();
                    topics.retain(|topic| !kept.contains(topic));
                    EditPostPayload::new(
                        Some(post.into()),
                        Some(Topic::load_all(ctx, &topics).await),
                        None,
                    )
                }
                (Published::Held(it), _) => {
                    EditPostPayload { submission: Some((*it).into()), ..UserError::held().into() }
                }
            })
        })
        .await
    }

    /// Narrows who sees one of the viewer's posts. Its reposts show a tombstone to those who lose
    /// it. Doing it twice changes nothing.
    async fn restrict_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RestrictPostInput,
    ) -> Nullable<RestrictPostPayload> {
        respond(async {
            let post = caller(ctx).post_meant(&input.post_id).await?;
            let topics = caller(ctx).restrict_post(post, input.audience.into()).await?;
            let topics = Some(Topic::load_all(ctx, &topics).await);
            Ok(RestrictPostPayload::new(
                Post::asked(ctx, post).await,
                User::viewer(ctx).await,
                topics,
            ))
        })
        .await
    }

    /// Erases one of the viewer's posts, with its likes and comments. Its reposts stay. Doing it
    /// twice changes nothing.
    async fn delete_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: DeletePostInput,
    ) -> Nullable<DeletePostPayload> {
        respond(async {
            let post = caller(ctx).post_meant(&input.post_id).await?;
            let topics = caller(ctx).delete_post(post).await?;
            let topics = Some(Topic::load_all(ctx, &topics).await);
            Ok(DeletePostPayload::new(
                Post::asked(ctx, post).await,
                User::viewer(ctx).await,
                topics,
            ))
        })
        .await
    }

    /// Settles a send whose answer has not come: either it has been carried out, or it now never
    /// will be, even if it is still on its way. Doing it twice changes nothing.
    async fn cancel_send(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: CancelSendInput,
    ) -> Nullable<CancelSendPayload> {
        respond(async {
            let was_sent = caller(ctx).cancel_send(input.idempotency_key).await?;
            Ok(CancelSendPayload::new(Some(was_sent)))
        })
        .await
    }
}
