//! Rows that have outlived their use.

use entity::{change, idempotency_key, notification, token};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::{Store, Transaction};
use crate::model::{Position, Result, Timestamp};

/// A kind of row, and the point below which it is no longer needed.
#[derive(Clone, Copy)]
pub enum Expired {
    Log(Position),
    Tokens(Timestamp),
    Receipts(Timestamp),
    /// Notifications that were withdrawn.
    Withdrawn(Timestamp),
}

impl Store {
    /// The age of the last of the `limit` oldest expired rows, if there are any.
    pub async fn last_expired(&self, expired: Expired, limit: u64) -> Result<Option<i64>> {
        match expired {
            Expired::Log(before) => {
                self.last_below::<change::Entity>(change::Column::Position, before.0, limit).await
            }
            Expired::Tokens(now) => {
                self.last_below::<token::Entity>(token::Column::ExpiresAt, now.0, limit).await
            }
            Expired::Withdrawn(before) => {
                let age = notification::Column::WithdrawnAt;
                self.last_below::<notification::Entity>(age, before.0, limit).await
            }
            Expired::Receipts(before) => {
                self.last_below::<idempotency_key::Entity>(
                    idempotency_key::Column::CreatedAt,
                    before.0,
                    limit,
                )
                .await
            }
        }
    }

    async fn last_below<E: EntityTrait>(
        &self,
        age: E::Column,
        bound: i64,
        limit: u64,
    ) -> Result<Option<i64>> {
        let oldest = E::find()
            .select_only()
            .column(age)
            .filter(age.lt(bound))
            .order_by_asc(age)
            .limit(limit);
        Ok(oldest.into_tuple().all(&self.sql).await?.pop())
    }
}

impl Transaction {
    /// `last` comes from `last_expired`.
    pub async fn delete_expired(&self, expired: Expired, last: i64) -> Result<()> {
        match expired {
            Expired::Log(_) => {
                self.delete_through::<change::Entity>(change::Column::Position, last).await
            }
            Expired::Tokens(_) => {
                self.delete_through::<token::Entity>(token::Column::ExpiresAt, last).await
            }
            Expired::Withdrawn(_) => {
                self.delete_through::<notification::Entity>(notification::Column::WithdrawnAt, last)
                    .await
            }
            Expired::Receipts(_) => {
                self.delete_through::<idempotency_key::Entity>(
                    idempotency_key::Column::CreatedAt,
                    last,
                )
                .await
            }
        }
    }

    async fn delete_through<E: EntityTrait>(&self, age: E::Column, last: i64) -> Result<()> {
        E::delete_many().filter(age.lte(last)).exec(&self.sql).await?;
        Ok(())
    }
}
