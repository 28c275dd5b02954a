use async_graphql::{Context, Enum, Object, SimpleObject};

use super::{Comment, DateTime, Global, ModerationActionKind, Post, User};
use crate::graphql::{Nullable, caller, then_load};
use crate::model::{self, CommentId, NotificationId, PostId, Reach, Result};

#[derive(derive_more::From)]
pub struct Notification(model::Notification);

/// What happened. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::NotificationKind")]
pub enum NotificationKind {
    /// The viewer was mentioned in `comment` or, if that is null, in `post`.
    Mention,
    /// `post` is a repost of one of the viewer's.
    Repost,
    /// `comment` was left under the viewer's `post`.
    Comment,
    /// `comment` answers one of the viewer's.
    Reply,
    /// The viewer's `post` was liked.
    Like,
    /// The viewer was followed.
    Follow,
    /// The actor asks to follow the viewer. It goes once that is answered.
    FollowRequest,
    /// The actor accepted the viewer's request to follow them.
    FollowAccepted,
    /// A moderator acted on something of the viewer's. `moderation` says what, and why.
    Moderated,
}

/// What a moderator did, as the user concerned is told.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
struct ModerationNotice {
    /// What was done.
    kind: ModerationActionKind,
    /// Why, if the moderator said; plain text.
    reason: String,
    /// When a suspension was to end.
    until: Option<DateTime>,
}

impl Notification {
    /// A moderator's is about a tombstone, which would take it along if it named it as its cause.
    async fn about(&self, ctx: &Context<'_>) -> Result<(Option<PostId>, Option<CommentId>)> {
        let (cause, deed) = (self.0.cause, Box::pin(caller(ctx).deed_told_by(&self.0)).await?);
        Ok(deed.map_or((cause.post, cause.comment), |deed| (deed.post, deed.comment)))
    }
}

/// Something that someone did to the viewer. It goes when that is undone.
#[Object(crate = "crate::engine::bridge")]
impl Notification {
    /// Opaque.
    fn id(&self) -> Global<NotificationId> {
        Global(self.0.id)
    }

    /// What happened.
    fn kind(&self) -> NotificationKind {
        self.0.kind.into()
    }

    /// Who did it. Null for a moderator.
    async fn actor(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.cause.actor).await
    }

    /// The post concerned, if there is one.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        then_load(self.about(ctx).await.map(|it| it.0).transpose()?, |id| Post::linked(ctx, id))
            .await
    }

    /// The comment concerned, if there is one.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        then_load(self.about(ctx).await.map(|it| it.1).transpose()?, |id| {
            Comment::load(ctx, id, Reach::Linked)
        })
        .await
    }

    /// Set on `MODERATED`.
    async fn moderation(&self, ctx: &Context<'_>) -> Nullable<ModerationNotice> {
        let deed = Box::pin(caller(ctx).deed_told_by(&self.0)).await.transpose()?;
        Some(deed.map(|it| ModerationNotice {
            kind: it.kind.into(),
            reason: it.reason,
            until: it.until.map(DateTime),
        }))
    }

    /// When it happened.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// Whether `markRead` has passed it.
    async fn is_read(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).has_read(&self.0).await
    }
}
