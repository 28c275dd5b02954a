//! Table E, and the blocks and mutes that have its shape.

use std::collections::HashMap;

use entity::{block, follow, mute};
use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Expr, Query};

use super::edge::{EdgeTable, ID, OWNER};
use super::{Store, Transaction};
use crate::model::{EdgeKind, Relation, Result, Tie, UserId, UserSet};

fn table_and_target(relation: Relation) -> (&'static str, &'static str) {
    let table = EdgeTable::of(EdgeKind::Tie(relation));
    (table.name, table.target)
}

impl Store {
    /// The targets of each relation and user, even if there are none.
    pub async fn related(
        &self,
        keys: &[(Relation, UserId)],
    ) -> Result<HashMap<(Relation, UserId), UserSet>> {
        let mut targets: HashMap<_, Vec<UserId>> =
            keys.iter().map(|&key| (key, Vec::new())).collect();
        let mut keys = keys.to_vec();
        keys.sort_unstable();
        keys.dedup();
        for chunk in
            keys.chunk_by(|a, b| a.0 == b.0).flat_map(|same_relation| same_relation.chunks(1024))
        {
            let relation = chunk[0].0;
            let (table, target) = table_and_target(relation);
            let mut select = Query::select();
            select.column(OWNER).column(target).from(table);
            select.and_where(
                self.one_of(
                    Expr::col(OWNER),
                    chunk.iter().map(|(_, user)| user.0.into()).collect(),
                ),
            );
            for row in self.sql.query_all(&select).await? {
                targets
                    .entry((relation, UserId(row.try_get_by_index(0)?)))
                    .or_default()
                    .push(UserId(row.try_get_by_index(1)?));
            }
        }
        Ok(targets.into_iter().map(|(key, users)| (key, users.into())).collect())
    }

    /// Those that exist, each with its row id.
    pub async fn find_ties(&self, ties: &[Tie]) -> Result<Vec<(i64, Tie)>> {
        let mut found = Vec::new();
        for relation in Relation::ALL {
            let (table, target) = table_and_target(relation);
            let pairs = ties.iter().filter(|tie| tie.relation == relation);
            let pairs = pairs.map(|tie| [tie.user.0.into(), tie.target.0.into()]).collect();
            for condition in self.pairs_in([OWNER, target], pairs) {
                let mut select = Query::select();
                select.columns([ID, OWNER]).column(target).from(table).and_where(condition);
                for row in self.sql.query_all(&select).await? {
                    let (id, user, target) = row.try_get_many_by_index()?;
                    found.push((id, Tie { relation, user: UserId(user), target: UserId(target) }));
                }
            }
        }
        Ok(found)
    }
}

impl Transaction {
    /// Each tie comes with its row id.
    pub async fn insert_ties(&self, ties: &[(i64, Tie)]) -> Result<()> {
        let (mut follows, mut blocks, mut mutes) = (Vec::new(), Vec::new(), Vec::new());
        for &(id, Tie { relation, user: UserId(uid), target: UserId(target_uid) }) in ties {
            match relation {
                Relation::Follow => follows.push(follow::Model { id, uid, follow_uid: target_uid }),
                Relation::Block => blocks.push(block::Model { id, uid, target_uid }),
                Relation::Mute => mutes.push(mute::Model { id, uid, target_uid }),
            }
        }
        self.insert(follows).await?;
        self.insert(blocks).await?;
        self.insert(mutes).await
    }

    pub async fn delete_ties(&self, ties: &[(i64, Tie)]) -> Result<()> {
        for alike in ties.chunk_by(|a, b| a.1.relation == b.1.relation) {
            let (table, _) = table_and_target(alike[0].1.relation);
            let ids = self.one_of(Expr::col(ID), alike.iter().map(|&(id, _)| id.into()).collect());
            self.sql.execute(Query::delete().from_table(table).and_where(ids)).await?;
        }
        Ok(())
    }
}
