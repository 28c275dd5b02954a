//! The queries for edges of every kind, follows included. Their lists are in `list.rs`.

use std::collections::HashMap;

use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Expr, Func, Query};

use super::bulk::{Table, by_kind};
use super::edge_table::{EdgeTable, ID, OWNER};
use super::list::owner;
use super::{Store, Transaction};
use crate::model::{Edge, Group, ListId, Pair, Result, Scan, UserId, UserSet};

impl Store {
    /// The edges of the pairs that have one.
    pub async fn find_edges(&self, pairs: &[Pair]) -> Result<Vec<Edge>> {
        let mut found = Vec::new();
        let ends = |pair: &Pair| (pair.kind, [pair.owner.0.into(), pair.target.into()]);
        for (kind, ends) in by_kind(pairs.iter().map(ends)) {
            let table = EdgeTable::of(kind);
            for condition in self.tuples_in([OWNER, table.target], ends) {
                let mut select = Query::select();
                select.columns([ID, OWNER, table.target]).from(table.name).and_where(condition);
                for row in self.sql.query_all(&select).await? {
                    let (id, owner, target) = row.try_get_many_by_index()?;
                    found.push(Edge { kind, id, owner: UserId(owner), target });
                }
            }
        }
        Ok(found)
    }

    /// The length of each of these lists of edges that is not empty.
    pub async fn edge_counts(&self, lists: &[ListId]) -> Result<HashMap<ListId, i64>> {
        let side = |&list: &ListId| {
            Some(((list.edge_kind()?, matches!(list, ListId::EdgesFrom(..))), owner(list).into()))
        };
        let mut counts = HashMap::new();
        for ((kind, is_from), ends) in by_kind(lists.iter().filter_map(side)) {
            let table = EdgeTable::of(kind);
            let (near, mut select) = (if is_from { OWNER } else { table.target }, table.rows());
            select.column(near).expr(Func::count(Expr::col(near))).group_by_col(near);
            for row in
                self.sql.query_all(select.and_where(self.one_of(Expr::col(near), ends))).await?
            {
                let (end, count) = row.try_get_many_by_index()?;
                let list = if is_from {
                    ListId::EdgesFrom(kind, UserId(end))
                } else {
                    ListId::EdgesTo(kind, end)
                };
                counts.insert(list, count);
            }
        }
        Ok(counts)
    }

    /// For lists that name sources, in their order. None is longer than a group.
    pub async fn far_ends(&self, lists: &[ListId]) -> Result<Vec<UserSet>> {
        let whole = self.scan_each(lists, Scan::newest(Group::MAX_MEMBERS)).await?;
        Ok(whole
            .iter()
            .map(|list| Vec::from_iter(list.iter().map(|it| it.author)).into())
            .collect())
    }
}

impl Transaction {
    pub async fn insert_edges(&self, edges: &[Edge]) -> Result<()> {
        let row = |edge: &Edge| [edge.id, edge.owner.0, edge.target].map(Into::into).into();
        for (kind, rows) in by_kind(edges.iter().map(|edge| (edge.kind, row(edge)))) {
            let EdgeTable { name, target, .. } = EdgeTable::of(kind);
            let table = Table { name, columns: vec![ID, OWNER, target], replace_by: None };
            self.write_values(&table, rows).await?;
        }
        Ok(())
    }

    pub async fn delete_edges(&self, edges: &[Edge]) -> Result<()> {
        for (kind, ids) in by_kind(edges.iter().map(|edge| (edge.kind, edge.id))) {
            self.delete_ids(EdgeTable::of(kind).name, ID, &ids).await?;
        }
        Ok(())
    }
}
