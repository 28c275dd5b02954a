//! Table E, and the blocks and mutes that have its shape.

use std::collections::HashMap;

use entity::{block, follow, mute};
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, IdenStatic};

use super::{Scan, Store, Transaction};
use crate::model::{Relation, Result, SortKey, UserId, UserSet};

/// One user's relation to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tie {
    pub relation: Relation,
    pub user: UserId,
    pub target: UserId,
}

/// Every relation's table has `id`, `uid` and a column for the target.
const ID: follow::Column = follow::Column::Id;
const USER: follow::Column = follow::Column::Uid;

fn table_and_target(relation: Relation) -> (&'static str, &'static str) {
    match relation {
        Relation::Follow => (follow::Entity.as_str(), follow::Column::FollowUid.as_str()),
        Relation::Block => (block::Entity.as_str(), block::Column::TargetUid.as_str()),
        Relation::Mute => (mute::Entity.as_str(), mute::Column::TargetUid.as_str()),
    }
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
            select.column(USER).column(target).from(table);
            select.and_where(
                self.one_of(Expr::col(USER), chunk.iter().map(|(_, user)| user.0.into()).collect()),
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
            for condition in self.pairs_in([USER.as_str(), target], pairs) {
                let mut select = Query::select();
                select.columns([ID, USER]).column(target).from(table).and_where(condition);
                for row in self.sql.query_all(&select).await? {
                    let (id, user, target) = row.try_get_many_by_index()?;
                    found.push((id, Tie { relation, user: UserId(user), target: UserId(target) }));
                }
            }
        }
        Ok(found)
    }

    /// The users whom `user` has this relation to, in the order that the ties were made.
    pub async fn targets_of(
        &self,
        relation: Relation,
        user: UserId,
        scan: Scan,
    ) -> Result<Vec<(SortKey, UserId)>> {
        let (table, target) = table_and_target(relation);
        // One user has few enough to sort. The sum stops PostgreSQL from walking the whole table
        // by id in the hope of meeting them early.
        self.scan_ties(
            table,
            (USER.as_str(), user),
            target,
            Expr::col(ID).add(Expr::cust("0")),
            scan,
        )
        .await
    }

    /// The users who have this relation to `user`.
    pub async fn sources_of(
        &self,
        relation: Relation,
        user: UserId,
        scan: Scan,
    ) -> Result<Vec<(SortKey, UserId)>> {
        let (table, target) = table_and_target(relation);
        self.scan_ties(table, (target, user), USER.as_str(), Expr::col(ID), scan).await
    }

    async fn scan_ties(
        &self,
        table: &'static str,
        (known, user): (&'static str, UserId),
        wanted: &'static str,
        order: Expr,
        scan: Scan,
    ) -> Result<Vec<(SortKey, UserId)>> {
        let mut select = Query::select();
        select.column(ID).column(wanted).from(table).and_where(Expr::col(known).eq(user.0));
        scan.apply_by_id(&mut select, order);
        let rows = self.sql.query_all(&select).await?;
        rows.iter()
            .map(|row| {
                Ok((SortKey::by_id(row.try_get_by_index(0)?), UserId(row.try_get_by_index(1)?)))
            })
            .collect()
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
