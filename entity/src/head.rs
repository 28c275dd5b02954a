//! The single row that every write locks first.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "head")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    /// The last log position given out.
    pub position: i64,
    /// The random value of the last batch.
    pub nonce: i64,
    /// The time of the last batch. It never goes back.
    pub clock: i64,
    /// The last position at which history was rewritten, as by an import.
    pub history_position: i64,
    pub last_tid: i64,
    pub last_uid: i64,
    pub last_kid: i64,
    /// The last `id` given out in any other table.
    pub last_row_id: i64,
    /// Random; keeps databases apart in a shared cache.
    pub database_id: i64,
    /// Every event after this position is stored. None while no events are recorded.
    pub events_since: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
