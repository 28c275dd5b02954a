use async_graphql::{Context, Enum, Object};

use super::{Comment, DateTime, Global, Post, User};
use crate::graphql::{Nullable, caller};
use crate::model::{self, MarkedList, NotificationId, Reach, Result};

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
}

/// Something that someone did to the viewer. It goes when that is undone.
#[Object(crate = "crate::engine::bridge")]
impl Notification {
    /// Opaque.
    async fn id(&self) -> Global<NotificationId> {
        Global(self.0.id)
    }

    /// What happened.
    async fn kind(&self) -> NotificationKind {
        self.0.kind.into()
    }

    /// Who did it.
    async fn actor(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.cause.actor).await
    }

    /// The post concerned, for every kind but those about follows.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::linked(ctx, self.0.cause.post?).await
    }

    /// The comment concerned, if there is one.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Comment::load(ctx, self.0.cause.comment?, Reach::Linked).await
    }

    /// When it happened.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// Whether `markRead` has passed it.
    async fn is_read(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(self.0.entry().key
            <= caller(ctx).marker(self.0.recipient, MarkedList::Notifications).await?)
    }
}
