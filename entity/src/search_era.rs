//! A part of the search index: some thousands of posts that are near each other in time.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "search_eras")]
pub struct Model {
    /// Every term of its posts begins with this.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub oldest: i64,
    pub newest: i64,
    /// How many more posts it takes.
    pub room: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
