//! What is to be done about a post at a time, or in steps.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "errands")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tid: i64,
    /// 0 close its poll and tell its voters, 1 tell its reposters of an edit.
    #[sea_orm(primary_key, auto_increment = false)]
    pub kind: i16,
    /// When the next step is due.
    pub due_at: i64,
    /// The `id` of the last vote, or the `tid` of the last repost, whose owner has been told.
    pub told_id: i64,
    /// For an edit, the newest `tid` when it was made.
    pub last_id: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
