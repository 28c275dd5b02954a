use async_graphql::{Enum, Object, SimpleObject};

use super::int;
use crate::graphql::{Context, caller};
use crate::model::{self, Cursor, Result, UserId};

/// A list that has a read marker.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::MarkedList")]
pub enum MarkedList {
    /// The viewer's `timeline`.
    Home,
    /// The viewer's `mentions`.
    Mentions,
    /// The viewer's `notifications`.
    Notifications,
}

/// What one list holds above its read marker. The viewer's own posts are never unread.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
struct Badge {
    /// How many items, up to 999.
    count: i32,
    /// Whether there are more than `count`.
    capped: bool,
    /// The marker. As `before`, with `includeOwn: false`, it lists exactly these items, and any notifications that were marked read as a group.
    cursor: String,
}

pub struct Unread(pub UserId);

impl Unread {
    async fn badge(
        &self,
        ctx: &Context<'_>,
        list: model::MarkedList,
        narrowed: bool,
    ) -> Result<Badge> {
        let marker = caller(ctx).marker(self.0, list).await?;
        let unread = Box::pin(caller(ctx).count_unread(self.0, list, marker, narrowed)).await?;
        Ok(Badge {
            count: int(unread.count),
            capped: unread.capped,
            cursor: Cursor::Item(marker).encode(),
        })
    }
}

/// The viewer's badges. The markers are kept on the server, so they follow a person across devices.
#[Object(crate = "crate::engine::bridge")]
impl Unread {
    /// For `timeline`.
    async fn home(
        &self,
        ctx: &Context<'_>,
        #[graphql(default, desc = "As in `PostFilter`.")] collapse_reposts: bool,
    ) -> Result<Badge> {
        self.badge(ctx, model::MarkedList::Home, collapse_reposts).await
    }

    /// For `mentions`.
    async fn mentions(&self, ctx: &Context<'_>) -> Result<Badge> {
        self.badge(ctx, model::MarkedList::Mentions, false).await
    }

    /// For `notifications`.
    async fn notifications(
        &self,
        ctx: &Context<'_>,
        #[graphql(
            default,
            desc = "Leaves out those about a post that `mentions` lists, for a screen with both badges."
        )]
        except_mentions: bool,
    ) -> Result<Badge> {
        self.badge(ctx, model::MarkedList::Notifications, except_mentions).await
    }
}
