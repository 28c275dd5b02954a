//! What the lists of posts and comments have in common.

use std::collections::BTreeSet;

use async_graphql::{Enum, InputObject, SimpleObject};

use super::int;
use crate::graphql::{Context, Nullable, caller};
use crate::model::{self, Cursor, KindHash, ListId, Result};
use crate::service::{FeedOptions, NewCount, Sources};

/// Which posts to leave out. Give a list, its "new" count and its stream the same filter.
#[derive(InputObject)]
pub struct PostFilter {
    /// False leaves only originals.
    #[graphql(default = true)]
    include_reposts: bool,
    /// False leaves out, on a user's lists, that user's posts, and elsewhere the viewer's.
    #[graphql(default = true)]
    include_own: bool,
    /// Leaves only the posts whose own `kind` is one of these. "" stands for those that have none.
    kinds: Option<Vec<String>>,
    /// Leaves only the posts that have attachments of their own, or only those that have none.
    has_media: Option<bool>,
    /// Leaves out a repost with no text if the list shows its original, or another such repost of that, in the week before. It does not apply to a search.
    collapse_reposts: Option<bool>,
}

impl PostFilter {
    pub fn options(filter: Option<Self>) -> FeedOptions {
        let Some(Self { include_reposts, include_own, kinds, has_media, collapse_reposts }) =
            filter
        else {
            return FeedOptions::default();
        };
        let hashes =
            |kinds: Vec<String>| BTreeSet::from_iter(kinds.iter().map(|it| KindHash::of(it)));
        let kinds = kinds.map(|kinds| hashes(kinds).into_iter().collect());
        FeedOptions {
            include_reposts,
            include_own,
            kinds,
            has_media,
            collapses: collapse_reposts == Some(true),
        }
    }
}

/// Posts newer than `since`; every post when it is absent. Counting stops at 999.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct NewPosts {
    /// How many there are, up to 999.
    count: i32,
    /// Whether there are more than `count`.
    capped: bool,
}

impl NewPosts {
    pub async fn load(
        ctx: &Context<'_>,
        sources: Sources,
        filter: Option<PostFilter>,
        since: Option<String>,
    ) -> Nullable<Self> {
        let caller = caller(ctx);
        let count = Box::pin(async move {
            let since = Cursor::parse("since", since.as_deref())?;
            caller.count_new(&caller.feed(sources, PostFilter::options(filter)).await?, since).await
        });
        Some(count.await.map(Self::from))
    }
}

impl From<NewCount> for NewPosts {
    fn from(NewCount { count, capped }: NewCount) -> Self {
        Self { count: int(count), capped }
    }
}

/// How many posts a list has for this viewer, which a stored counter cannot say.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct PostCount {
    /// The length of the list, if `isExact`. Otherwise the stored counter, or 1,000 if that is more.
    count: i32,
    /// False from 1,000 posts on.
    is_exact: bool,
}

impl PostCount {
    pub async fn load(ctx: &Context<'_>, list: ListId, stored: i64) -> Result<Self> {
        let (count, is_exact) = Box::pin(caller(ctx).count_posts(list, stored)).await?;
        Ok(Self { count: int(count), is_exact })
    }
}

/// Why the viewer sees none of a user's posts. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::service::Barrier")]
pub enum Barrier {
    /// The user is suspended.
    Suspension,
    /// One of the two blocks the other. `viewerBlocks` says whether the viewer does.
    Block,
    /// The account is private, and the viewer does not follow it.
    Privacy,
    /// The viewer mutes the user.
    Mute,
}

/// The order of a post's threads.
#[derive(Enum, Clone, Copy, PartialEq, Eq, Default)]
#[graphql(remote = "model::ThreadOrder")]
pub enum CommentOrder {
    /// The newest first.
    #[default]
    Newest,
    /// The oldest first.
    Oldest,
    /// The 500 most liked first, then the rest, newest first. Paging gives each once, however likes change.
    MostLiked,
}
