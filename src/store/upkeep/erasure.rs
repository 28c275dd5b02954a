//! What a deleted account still has, a handful at a time.

use std::collections::BTreeMap;

use entity::erasure;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, EntityTrait, QueryOrder, Value};

use super::tables::{Erasure, StoredTable, tables};
use crate::model::{
    Comment, EdgeKind, ErasedAccount, Group, ListId, Membership, Pair, PictureKey, PostId, Result,
    Scan, Target, Timestamp, UserId,
};
use crate::store::{Store, Transaction};

pub enum AccountRows {
    Posts(Vec<PostId>),
    /// Other people's posts that mention the user.
    Mentions(Vec<PostId>),
    Comments(Vec<Comment>),
    Notifications(Vec<i64>),
    Edges(Vec<Pair>),
    /// One group at a time, since its members go with it.
    Group(Group),
    Memberships(Vec<Membership>),
    Pictures(Vec<PictureKey>),
    Rows(Rows),
}

/// Rows that nothing counts or caches.
pub struct Rows {
    table: &'static str,
    is_theirs: Expr,
    /// With `is_theirs`, it tells them from all others.
    key: &'static str,
    keys: Vec<Value>,
}

impl Store {
    pub async fn erased_accounts(&self) -> Result<Vec<ErasedAccount>> {
        let rows =
            erasure::Entity::find().order_by_asc(erasure::Column::Uid).all(&self.sql).await?;
        let users = self.users(&Vec::from_iter(rows.iter().map(|it| UserId(it.uid)))).await?;
        let bans =
            BTreeMap::from_iter(users.iter().filter_map(|it| Some((it.id, it.suspended_until?))));
        let account = |it: erasure::Model| ErasedAccount {
            user: UserId(it.uid),
            joined_at: Timestamp(it.joined_at),
            banned_until: bans.get(&UserId(it.uid)).copied(),
        };
        Ok(rows.into_iter().map(account).collect())
    }

    /// Some from the first table that has any, with that table's name.
    pub async fn account_rows(
        &self,
        user: UserId,
        limit: usize,
    ) -> Result<Option<(&'static str, AccountRows)>> {
        for table in tables() {
            if let Some(rows) = self.account_rows_in(&table, user, limit).await? {
                return Ok(Some((table.name, rows)));
            }
        }
        Ok(None)
    }

    async fn account_rows_in(
        &self,
        table: &StoredTable,
        user: UserId,
        limit: usize,
    ) -> Result<Option<AccountRows>> {
        let posts = async |list| -> Result<_> {
            let entries = self.scan_merged(&[list], Scan::newest(limit)).await?;
            Ok(any(entries.iter().map(|entry| PostId(entry.key.id)).collect()))
        };
        Ok(match table.erasure {
            Erasure::Posts => posts(ListId::Authored(user)).await?.map(AccountRows::Posts),
            Erasure::Mentions => posts(ListId::Mentions(user)).await?.map(AccountRows::Mentions),
            Erasure::Comments => {
                any(self.comments_by(user, limit).await?).map(AccountRows::Comments)
            }
            Erasure::Edges(kind) => {
                any(self.edges_of(user, kind, limit).await?).map(AccountRows::Edges)
            }
            Erasure::Groups => self.groups_of(&[user]).await?.pop().map(AccountRows::Group),
            Erasure::Memberships => {
                let mut all = self.memberships_of(&[user]).await?;
                all.truncate(limit);
                any(all).map(AccountRows::Memberships)
            }
            Erasure::Notifications => {
                let rows = self.rows_of(user, table, &["uid", "actor_uid"], None, limit).await?;
                let id = |key| if let Value::BigInt(id) = key { id } else { None };
                rows.map(|rows| {
                    AccountRows::Notifications(rows.keys.into_iter().filter_map(id).collect())
                })
            }
            Erasure::Rows(parties) => {
                self.rows_of(user, table, parties, None, limit).await?.map(AccountRows::Rows)
            }
            Erasure::Reports => {
                let bare = Some(crate::store::moderation::evidence::is_gone_from_report());
                self.rows_of(user, table, &["uid"], bare, limit).await?.map(AccountRows::Rows)
            }
            Erasure::Pictures => {
                let open = self.open_pictures_of(user, limit as u64).await?;
                any(open.iter().map(|it| it.key).collect()).map(AccountRows::Pictures)
            }
            Erasure::Stays(_) => None,
        })
    }

    async fn edges_of(&self, user: UserId, kind: EdgeKind, limit: usize) -> Result<Vec<Pair>> {
        let newest = async |list| self.scan_merged(&[list], Scan::newest(limit)).await;
        let made = newest(ListId::EdgesFrom(kind, user)).await?;
        if !made.is_empty() || kind.rules().target != Target::User {
            return Ok(made
                .iter()
                .map(|it| Pair { kind, owner: user, target: it.related_id })
                .collect());
        }
        let received = newest(ListId::EdgesTo(kind, user.0)).await?;
        Ok(received.iter().map(|it| Pair { kind, owner: it.far_end(), target: user.0 }).collect())
    }

    /// Some that have the user in one of the columns `parties`.
    async fn rows_of(
        &self,
        user: UserId,
        table: &StoredTable,
        parties: &[&'static str],
        only: Option<Expr>,
        limit: usize,
    ) -> Result<Option<Rows>> {
        let Some(key) = table.key.last() else { return Ok(None) };
        for &party in parties {
            let is_theirs = Expr::col(party).eq(user.0);
            let mut select = Query::select();
            select
                .column(key.name)
                .from(table.name)
                .and_where(is_theirs.clone())
                .and_where_option(only.clone())
                .limit(limit as u64);
            let rows = self.sql.query_all(&select).await?;
            let keys = rows.iter().map(|row| key.kind.decode(row, 0)).collect::<Result<_>>()?;
            if let Some(keys) = any(keys) {
                return Ok(Some(Rows { table: table.name, is_theirs, key: key.name, keys }));
            }
        }
        Ok(None)
    }
}

impl Transaction {
    pub async fn save_erased_accounts(&self, accounts: &[ErasedAccount]) -> Result<()> {
        let row = |it: &ErasedAccount| erasure::Model { uid: it.user.0, joined_at: it.joined_at.0 };
        self.save(Vec::from_iter(accounts.iter().map(row))).await
    }

    pub async fn delete_rows(&self, Rows { table, is_theirs, key, keys }: Rows) -> Result<()> {
        let rows = is_theirs.and(Expr::col(key).is_in(keys));
        self.sql.execute(Query::delete().from_table(table).and_where(rows)).await?;
        Ok(())
    }
}

fn any<T>(rows: Vec<T>) -> Option<Vec<T>> {
    Some(rows).filter(|rows| !rows.is_empty())
}
