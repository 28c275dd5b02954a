//! What the lists of posts have in common.

use std::collections::BTreeSet;

use async_graphql::{Context, InputObject, SimpleObject};

use super::int;
use crate::graphql::{Nullable, caller};
use crate::model::{Cursor, KindHash};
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
}

impl PostFilter {
    pub fn options(filter: Option<Self>) -> FeedOptions {
        let Some(Self { include_reposts, include_own, kinds, has_media }) = filter else {
            return FeedOptions::default();
        };
        let hashes =
            |kinds: Vec<String>| BTreeSet::from_iter(kinds.iter().map(|it| KindHash::of(it)));
        let kinds = kinds.map(|kinds| hashes(kinds).into_iter().collect());
        FeedOptions { include_reposts, include_own, kinds, has_media }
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
