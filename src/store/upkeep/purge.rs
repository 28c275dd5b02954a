//! What is left under deleted posts, and the queue of those posts.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use entity::{comment, notification, purge};
use sea_orm::sea_query::{Expr, Query};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IdenStatic, QueryFilter, QueryOrder, QuerySelect,
};

use crate::model::{EdgeKind, PostId, Result, Target};
use crate::store::sql::edge_table::{EdgeTable, ID};
use crate::store::sql::union::union;
use crate::store::{Store, Transaction};

/// A table, and its column that names the parent.
type Source = (&'static str, &'static str);

fn targets_of(kind: EdgeKind) -> Source {
    let table = EdgeTable::of(kind);
    (table.name, table.target)
}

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
        Ok(self.ids_under(&[(notification::Entity.as_str(), post)], posts, limit).await?.concat())
    }

    /// Up to `limit` from each source, in one statement.
    async fn ids_under(
        &self,
        sources: &[Source],
        parents: &[impl Copy + Into<i64>],
        limit: usize,
    ) -> Result<Vec<Vec<i64>>> {
        let mut found = vec![Vec::new(); sources.len()];
        let selects = sources.iter().enumerate().map(|(index, &(table, column))| {
            let is_under = self.id_in(Expr::col(column), parents);
            let mut ids = Query::select();
            ids.column(ID).from(table).and_where(is_under).limit(limit as u64);
            let source = Expr::val(index as i64);
            Query::select().expr(source).column(ID).from_subquery(ids, "ids").take()
        });
        let all = union(selects);
        if limit > 0 && !parents.is_empty() {
            for row in self.sql.query_all(&all).await? {
                let (source, id): (i64, i64) = row.try_get_many_by_index()?;
                found[source as usize].push(id);
            }
        }
        Ok(found)
    }
}

impl Transaction {
    /// Deletes up to `limit` of the edges to these posts, then of their comments and those
    /// comments' edges. Returns how many, and at least `limit` if any are left.
    pub async fn delete_under(&self, posts: &[PostId], limit: usize) -> Result<usize> {
        let edges_to = |target| {
            let kinds = EdgeKind::PLAIN.iter().filter(|kind| kind.rules().target == target);
            Vec::from_iter(kinds.map(|&kind| targets_of(kind)))
        };
        let edges = edges_to(Target::Post);
        let comments = (comment::Entity.as_str(), comment::Column::Tid.as_str());
        let found = self.ids_under(&[&edges[..], &[comments]].concat(), posts, limit).await?;
        let mut deleted = 0;
        for (source, mut ids) in edges.into_iter().chain([comments]).zip(found) {
            ids.truncate(limit - deleted);
            if source == comments {
                let edges = edges_to(Target::Comment);
                let found = self.ids_under(&edges, &ids, limit - deleted).await?;
                for ((table, _), mut ids) in edges.into_iter().zip(found) {
                    ids.truncate(limit - deleted);
                    self.delete_ids(table, ID, &ids).await?;
                    deleted += ids.len();
                }
            }
            if deleted < limit {
                self.delete_ids(source.0, ID, &ids).await?;
                deleted += ids.len();
            }
        }
        Ok(deleted)
    }

    /// None of them may be queued already.
    pub async fn insert_purges(&self, posts: &[PostId]) -> Result<()> {
        self.insert(posts.iter().map(|post| purge::Model { tid: post.0 }).collect::<Vec<_>>()).await
    }

    pub async fn delete_purges(&self, posts: &[PostId]) -> Result<()> {
        self.delete_with::<purge::Entity>(purge::Column::Tid, posts.iter().map(|post| post.0)).await
    }
}
