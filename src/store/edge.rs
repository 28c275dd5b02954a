//! The queries for edges of every kind, follows included. Their lists are in `lists/single.rs`.

use std::collections::HashMap;

use sea_orm::sea_query::{Expr, ExprTrait, Func, Order, Query, SelectStatement};
use sea_orm::{ConnectionTrait, QueryResult};

use super::lists::single::owner;
use super::sql::bulk::{Table, by_kind};
use super::sql::edge_table::{EdgeTable, ID, MARK, OWNER};
use super::sql::union::union;
use super::{Store, Transaction};
use crate::model::{Edge, EdgeKind, Group, ListId, Mark, Pair, Result, Scan, UserId, UserSet};

impl Store {
    /// The edges of the pairs that have one.
    pub async fn find_edges(&self, pairs: &[Pair]) -> Result<Vec<Edge>> {
        let ends = |pair: &Pair| (pair.kind, [pair.owner.0.into(), pair.target.into()]);
        let (mut kinds, mut found) = (Vec::new(), Vec::new());
        let mut statements: Vec<Vec<SelectStatement>> = Vec::new();
        // A follow asks about several kinds, so they share a statement.
        for (kind, ends) in by_kind(pairs.iter().map(ends)) {
            let table = EdgeTable::of(kind);
            let place = Expr::col(ID).mul(Expr::cust("0")).add(Expr::cust(kinds.len().to_string()));
            kinds.push(kind);
            let mut rows = Query::select();
            rows.expr(place)
                .columns([ID, OWNER, table.target])
                .expr_as(table.mark(), "marked")
                .from(table.name);
            for (at, select) in
                self.with_tuples(rows, [OWNER, table.target], ends).into_iter().enumerate()
            {
                statements.resize_with(statements.len().max(at + 1), Vec::new);
                statements[at].push(select);
            }
        }
        for selects in statements {
            for row in self.sql.query_all(&union(selects.into_iter())).await? {
                let (place, id, owner, target, mark): (i64, _, _, _, i64) =
                    row.try_get_many_by_index()?;
                let edge = |&kind| Edge {
                    kind,
                    id,
                    owner: UserId(owner),
                    target,
                    mark: Mark(mark as i16),
                };
                found.extend(kinds.get(place as usize).map(edge));
            }
        }
        Ok(found)
    }

    /// In the order of their ids.
    pub async fn edges_from(&self, kind: EdgeKind, id: i64, limit: u64) -> Result<Vec<Edge>> {
        let table = EdgeTable::of(kind);
        let mut select = table.rows();
        select
            .columns([ID, OWNER, table.target])
            .expr(table.mark())
            .and_where(Expr::col(ID).gte(id));
        let edge = |row: &QueryResult| {
            let (id, owner, target, mark): (_, _, _, i64) = row.try_get_many_by_index()?;
            Ok(Edge { kind, id, owner: UserId(owner), target, mark: Mark(mark as i16) })
        };
        self.sql
            .query_all(select.order_by(ID, Order::Asc).limit(limit))
            .await?
            .iter()
            .map(edge)
            .collect()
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
            .map(|list| Vec::from_iter(list.iter().map(|it| it.far_end::<UserId>())).into())
            .collect())
    }
}

impl Transaction {
    pub async fn insert_edges(&self, edges: &[Edge]) -> Result<()> {
        for (kind, edges) in by_kind(edges.iter().map(|edge| (edge.kind, edge))) {
            let EdgeTable { name, target, has_marks, .. } = EdgeTable::of(kind);
            let width = if has_marks { 4 } else { 3 };
            let row = |it: &Edge| {
                [it.id.into(), it.owner.0.into(), it.target.into(), it.mark.0.into()][..width]
                    .to_vec()
            };
            let table = Table {
                name,
                columns: [ID, OWNER, target, MARK][..width].to_vec(),
                replace_by: None,
            };
            self.write_values(&table, edges.into_iter().map(row).collect()).await?;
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
