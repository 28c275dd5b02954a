use async_graphql::{Context, Enum, Object};

use super::{CommentConnection, DateTime, Global, Post, Segment, Unavailability, User, int};
use crate::graphql::{Nullable, caller};
use crate::model::{self, CommentId, PageRequest, Reach, Result, Seen};

/// The order of a post's threads.
#[derive(Enum, Clone, Copy, PartialEq, Eq, Default)]
#[graphql(remote = "model::ThreadOrder")]
pub enum CommentOrder {
    /// The newest first.
    #[default]
    Newest,
    /// The oldest first.
    Oldest,
    /// The most liked first, then the newest. One whose likes change between pages may move past the cursor.
    MostLiked,
}

#[derive(derive_more::From)]
pub struct Comment(Seen<model::Comment>);

impl Comment {
    pub async fn load(ctx: &Context<'_>, id: CommentId, reach: Reach) -> Nullable<Self> {
        Some(Box::pin(caller(ctx).comment(id, reach)).await.transpose()?.map(Self))
    }

    /// The comment that the viewer named.
    pub async fn asked(ctx: &Context<'_>, id: CommentId) -> Nullable<Self> {
        Self::load(ctx, id, Reach::Asked).await
    }
}

/// A remark under a post. It is in no timeline, and goes when its post does. Reached through a
/// reply, one that is deleted, or whose author the viewer hides, is a tombstone.
#[Object(crate = "crate::engine::bridge")]
impl Comment {
    /// Global and opaque.
    pub fn id(&self) -> Global<CommentId> {
        Global(self.0.id)
    }

    /// Set on a tombstone.
    fn unavailable(&self) -> Option<Unavailability> {
        Unavailability::of(self.0.state)
    }

    /// The post that it is under.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::linked(ctx, self.0.post).await
    }

    /// Null on a tombstone.
    async fn author(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.is_live().then_some(self.0.author)?).await
    }

    /// Plain text, as it was typed.
    fn content(&self) -> &str {
        &self.0.content
    }

    /// As for a post, except that a topic links only if it already existed.
    fn segments(&self) -> Vec<Segment<'_>> {
        Segment::split(&self.0.content, &self.0.links)
    }

    /// When it was written.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// The comment that this one answers, if any.
    async fn reply_to(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Self::load(ctx, self.0.parent?, Reach::Linked).await
    }

    /// How many people like it. None on a tombstone.
    fn like_count(&self) -> i32 {
        if self.0.is_live() { int(self.0.counts.likes) } else { 0 }
    }

    /// Whether the viewer likes this comment.
    async fn viewer_has_liked(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).has_liked_comment(&self.0).await
    }

    /// The length of `replies`, before any viewer's filters.
    fn reply_count(&self) -> i32 {
        int(self.0.counts.replies)
    }

    /// The comments that answer this one, newest first.
    async fn replies(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
    ) -> Result<CommentConnection> {
        let request = PageRequest::new(first, after, last, before)?;
        Ok(Box::pin(caller(ctx).replies(&self.0, request)).await?.into())
    }
}
