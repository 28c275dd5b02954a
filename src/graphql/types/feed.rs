//! What the lists of posts have in common.

use async_graphql::{Context, InputObject, SimpleObject};

use super::int;
use crate::graphql::{Nullable, caller};
use crate::model::Cursor;
use crate::service::{FeedOptions, NewCount, Sources};

/// Which posts to leave out. Give a list, its "new" count and its stream the same filter.
#[derive(InputObject)]
pub struct PostFilter {
    /// False leaves only originals.
    #[graphql(default = true)]
    include_reposts: bool,
    /// False leaves out, on a user's lists, that user's posts, and on a topic, the viewer's.
    #[graphql(default = true)]
    include_own: bool,
}

impl PostFilter {
    pub fn options(filter: Option<Self>) -> FeedOptions {
        filter.map_or_else(FeedOptions::default, |Self { include_reposts, include_own }| {
            FeedOptions { include_reposts, include_own }
        })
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
