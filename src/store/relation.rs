//! The sets of users that ties make.

use std::collections::HashMap;

use sea_orm::sea_query::{Expr, ExprTrait, JoinType, Query};
use sea_orm::{ConnectionTrait, DbBackend};

use super::Store;
use super::bulk::{KEYS_PER_STATEMENT, by_kind};
use super::edge_table::{EdgeTable, OWNER};
use super::union::union;
use crate::model::{EdgeKind, Relation, Result, UserId, UserSet};

impl Store {
    /// The targets of each relation and user, even if there are none.
    pub async fn related(
        &self,
        keys: &[(Relation, UserId)],
    ) -> Result<HashMap<(Relation, UserId), UserSet>> {
        let mut sets: HashMap<_, _> = keys.iter().map(|&key| (key, Vec::new())).collect();
        for keys in Vec::from_iter(sets.keys().copied()).chunks(KEYS_PER_STATEMENT) {
            // In one statement, since a request wants several of its viewer's at once.
            let groups =
                Vec::from_iter(by_kind(keys.iter().map(|&(it, user)| (it, user.0.into()))));
            let selects = groups.iter().enumerate().map(|(place, (relation, users))| {
                let table = EdgeTable::of(EdgeKind::Tie(*relation));
                let place =
                    Expr::col(OWNER).mul(Expr::cust("0")).add(Expr::cust(place.to_string()));
                let mut select = Query::select();
                select.expr(place).columns([OWNER, table.target]).from(table.name);
                select.and_where(self.one_of(Expr::col(OWNER), users.clone())).take()
            });
            let select = union(selects);
            for row in self.sql.query_all(&select).await? {
                let (place, user, member): (i64, _, _) = row.try_get_many_by_index()?;
                if let Some(&(relation, _)) = groups.get(place as usize) {
                    sets.entry((relation, UserId(user))).or_default().push(UserId(member));
                }
            }
        }
        Ok(sets.into_iter().map(|(key, members)| (key, members.into())).collect())
    }

    /// Whom each user follows and is followed back by, even if that is no one.
    pub async fn mutuals(&self, users: &[UserId]) -> Result<HashMap<UserId, UserSet>> {
        let table = EdgeTable::of(EdgeKind::Tie(Relation::Follow));
        let ends = |alias| [OWNER, table.target].map(|end| Expr::col((alias, end)));
        let ([user, followed], [follower, of]) = (ends(table.name), ends("back"));
        let is_returned = follower.eq(followed.clone()).and(of.eq(user.clone()));
        let mut select = table.rows();
        select.exprs([user.clone(), followed]);
        // From whom they follow, which has a limit, and never from their followers. This join is
        // how SQLite and MySQL are told so.
        let join = match self.backend() {
            DbBackend::Postgres => JoinType::InnerJoin,
            DbBackend::MySql => JoinType::StraightJoin,
            _ => JoinType::CrossJoin,
        };
        // SeaORM leaves out the condition of a cross join, so it goes in the `WHERE`.
        select.join_as(join, table.name, "back", Expr::cust("true")).and_where(is_returned);
        let mut sets: HashMap<_, _> = users.iter().map(|&user| (user, Vec::new())).collect();
        let users: Vec<_> = sets.keys().map(|user| user.0.into()).collect();
        for users in users.chunks(KEYS_PER_STATEMENT) {
            let mut select = select.clone();
            select.and_where(self.one_of(user.clone(), users.to_vec()));
            for row in self.sql.query_all(&select).await? {
                let (user, member) = row.try_get_many_by_index()?;
                sets.entry(UserId(user)).or_default().push(UserId(member));
            }
        }
        Ok(sets.into_iter().map(|(user, members)| (user, members.into())).collect())
    }
}
