//! What a deleted account still has, a handful at a time.

use entity::{idempotency_key, notification, report};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::Store;
use crate::model::{Comment, EdgeKind, Entry, ListId, Pair, PostId, Result, Scan, Target, UserId};

pub enum Remains {
    Posts(Vec<PostId>),
    /// Other people's posts that mention the user.
    Mentions(Vec<PostId>),
    Edges(Vec<Pair>),
    Comments(Vec<Comment>),
    Notifications(Vec<i64>),
    Reports(Vec<i64>),
    Receipts(Vec<Vec<u8>>),
}

impl Remains {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Posts(_) => "posts",
            Self::Mentions(_) => "mentions",
            Self::Edges(_) => "likes, follows, blocks or mutes",
            Self::Comments(_) => "comments",
            Self::Notifications(_) => "notifications",
            Self::Reports(_) => "reports",
            Self::Receipts(_) => "idempotency keys",
        }
    }
}

/// Returns from the function if `rows` has any.
macro_rules! found {
    ($kind:expr, $rows:expr) => {
        let rows: Vec<_> = $rows.into_iter().collect();
        if !rows.is_empty() {
            return Ok(Some($kind(rows)));
        }
    };
}

impl Store {
    /// Posts come first, so that followers' streams hear of their removal.
    pub async fn remains(&self, user: UserId, limit: usize) -> Result<Option<Remains>> {
        let newest = async |list| self.scan_merged(&[list], Scan::newest(limit)).await;
        let post = |entry: Entry| PostId(entry.key.id);
        found!(Remains::Posts, newest(ListId::Authored(user)).await?.into_iter().map(post));
        found!(Remains::Mentions, newest(ListId::Mentions(user)).await?.into_iter().map(post));
        found!(Remains::Comments, self.comments_by(user, limit).await?);
        for party in [notification::Column::Uid, notification::Column::ActorUid] {
            found!(
                Remains::Notifications,
                self.some::<notification::Entity, _>(notification::Column::Id, party, user, limit)
                    .await?
            );
        }
        for &kind in EdgeKind::PLAIN {
            let made = newest(ListId::EdgesFrom(kind, user)).await?.into_iter();
            found!(Remains::Edges, made.map(|it| Pair { kind, owner: user, target: it.author.0 }));
            if kind.rules().target == Target::User {
                let received = newest(ListId::EdgesTo(kind, user.0)).await?.into_iter();
                found!(
                    Remains::Edges,
                    received.map(|it| Pair { kind, owner: it.author, target: user.0 })
                );
            }
        }
        for party in [report::Column::Uid, report::Column::TargetUid] {
            found!(
                Remains::Reports,
                self.some::<report::Entity, _>(report::Column::Id, party, user, limit).await?
            );
        }
        let (key, owner) = (idempotency_key::Column::KeyHash, idempotency_key::Column::Uid);
        found!(
            Remains::Receipts,
            self.some::<idempotency_key::Entity, _>(key, owner, user, limit).await?
        );
        Ok(None)
    }

    async fn some<E: EntityTrait, T: sea_orm::TryGetable>(
        &self,
        wanted: E::Column,
        owner: E::Column,
        user: UserId,
        limit: usize,
    ) -> Result<Vec<T>> {
        let rows =
            E::find().select_only().column(wanted).filter(owner.eq(user.0)).limit(limit as u64);
        Ok(rows.into_tuple().all(&self.sql).await?)
    }
}
