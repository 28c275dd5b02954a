use std::collections::BTreeMap;

use async_graphql::Object;
use futures_util::future::join_all;

use super::{Comment, Global, Notification, NotificationKind, Post, Reaction, User, int};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{NotificationId, Reach, Result};
use crate::service;

#[derive(derive_more::From)]
pub struct NotificationGroup(service::NotificationGroup);

/// Notifications of one kind about one thing, such as 13 likes of a post. A mention, a reply and
/// a moderator's notice each stand alone.
#[Object(crate = "crate::engine::bridge")]
impl NotificationGroup {
    /// That of `latest`.
    fn id(&self) -> Global<NotificationId> {
        Global(self.0.latest.id)
    }

    /// What happened.
    fn kind(&self) -> NotificationKind {
        self.0.latest.kind.into()
    }

    /// How many notifications it stands for, up to 1,000.
    fn count(&self) -> i32 {
        int(self.0.members.len())
    }

    /// For `LIKE`, their emoji as they are now, the commonest first.
    async fn reactions(&self, ctx: &Context<'_>) -> Result<Vec<Reaction>> {
        let mut counts = BTreeMap::new();
        for mark in Box::pin(caller(ctx).reactions_told_of(&self.0.members)).await? {
            *counts.entry(mark).or_default() += 1;
        }
        Box::pin(Reaction::list(ctx, counts.into_iter())).await
    }

    /// The latest three people who did it.
    async fn actors(&self, ctx: &Context<'_>) -> Result<Vec<User>> {
        Ok(Box::pin(caller(ctx).users(&self.0.actors))
            .await?
            .into_iter()
            .flatten()
            .map(User::from)
            .collect())
    }

    /// How many different people did it.
    fn actor_count(&self) -> i32 {
        int(self.0.actor_count)
    }

    /// The post that they are about. For `REPOST`, the viewer's.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        match self.0.post {
            Some(id) => Post::linked(ctx, id).await,
            None if self.0.latest.cause.action.is_none() => None,
            None => Notification::from(self.0.latest).its_post(ctx).await,
        }
    }

    /// The latest comment among them, if they are comments.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Notification::from(self.0.latest).its_comment(ctx).await
    }

    /// The latest three comments among them, newest first.
    async fn comments(&self, ctx: &Context<'_>) -> Result<Vec<Comment>> {
        let loads = self.0.comments.iter().map(|&id| Comment::load(ctx, id, Reach::Linked));
        join_all(Vec::from_iter(loads)).await.into_iter().flatten().collect()
    }

    /// The latest of them.
    fn latest(&self) -> Notification {
        self.0.latest.into()
    }

    /// How many of them are unread. Those of all groups add up to the badge.
    async fn unread_count(&self, ctx: &Context<'_>) -> Result<i32> {
        caller(ctx).count_unread_in(&self.0).await.map(int)
    }

    /// Whether all of them have been read.
    async fn is_read(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(caller(ctx).count_unread_in(&self.0).await? == 0)
    }
}
