//! What is left under deleted posts, and the queue of those posts.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use entity::{comment, notification, purge};
use sea_orm::sea_query::{Expr, Query};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IdenStatic, QueryFilter, QueryOrder, QuerySelect,
};

use super::edge_table::{EdgeTable, ID};
use super::{Store, Transaction};
use crate::model::{EdgeKind, PostId, Result, Target};

impl Store {
    /// The first in the queue.
    pub async fn purges(&self, limit: u64) -> Result<Vec<PostId>> {
        let first = purge::Entity::find().order_by_asc(purge::Column::Tid).limit(limit);
        Ok(first.all(&self.sql).await?.iter().map(|row| PostId(row.tid)).collect())
    }

    pub async fn purges_within(&self, ids: &RangeInclusive<i64>) -> Result<HashSet<PostId>> {
        let rows =
            purge::Entity::find().filter(purge::Column::Tid.between(*ids.start(), *ids.end()));
        Ok(rows.all(&self.sql).await?.iter().map(|row| PostId(row.tid)).collect())
    }

    /// The ids of some notifications about these posts, their likes and comments included.
    pub async fn notifications_under(&self, posts: &[PostId], limit: usize) -> Result<Vec<i64>> {
        let post = notification::Column::Tid.as_str();
        self.ids_under((notification::Entity.as_str(), post), posts, limit).await
    }

    async fn ids_under(
        &self,
        (table, column): (&'static str, &'static str),
        parents: &[impl Copy + Into<i64>],
        limit: usize,
    ) -> Result<Vec<i64>> {
        if limit == 0 || parents.is_empty() {
            return Ok(Vec::new());
        }
        let is_under =
            self.one_of(Expr::col(column), parents.iter().map(|&it| it.into().into()).collect());
        let mut select = Query::select();
        select.column(ID).from(table).and_where(is_under).limit(limit as u64);
        let rows = self.sql.query_all(&select).await?;
        rows.iter().map(|row| Ok(row.try_get_by_index(0)?)).collect()
    }
}

impl Transaction {
    /// Deletes up to `limit` of the edges to these posts, then of their comments and those
    /// comments' likes. Returns how many, and at least `limit` if any are left.
    pub async fn delete_under(&self, posts: &[PostId], limit: usize) -> Result<usize> {
        let mut deleted = 0;
        for &kind in EdgeKind::PLAIN.iter().filter(|kind| kind.rules().target == Target::Post) {
            deleted += self.delete_edges_to(kind, posts, limit - deleted).await?;
        }
        let table = (comment::Entity.as_str(), comment::Column::Tid.as_str());
        let comments = self.ids_under(table, posts, limit - deleted).await?;
        deleted += self.delete_edges_to(EdgeKind::CommentLike, &comments, limit - deleted).await?;
        if deleted < limit {
            self.delete_ids(table.0, &comments).await?;
            deleted += comments.len();
        }
        Ok(deleted)
    }

    async fn delete_edges_to(
        &self,
        kind: EdgeKind,
        targets: &[impl Copy + Into<i64>],
        limit: usize,
    ) -> Result<usize> {
        let table = EdgeTable::of(kind);
        let ids = self.ids_under((table.name, table.target), targets, limit).await?;
        self.delete_ids(table.name, &ids).await?;
        Ok(ids.len())
    }

    /// None of them may be queued already.
    pub async fn insert_purges(&self, posts: &[PostId]) -> Result<()> {
        self.insert(posts.iter().map(|post| purge::Model { tid: post.0 }).collect::<Vec<_>>()).await
    }

    pub async fn delete_purges(&self, posts: &[PostId]) -> Result<()> {
        self.delete_with::<purge::Entity>(purge::Column::Tid, posts.iter().map(|post| post.0)).await
    }
}
