//! Earlier versions of live posts.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "revisions")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tid: i64,
    /// 0 for the original. Later versions take turns at the others.
    #[sea_orm(primary_key, auto_increment = false)]
    pub slot: i16,
    pub uid: i64,
    /// How many edits came before it.
    pub number: i64,
    pub content: String,
    /// As in `posts`.
    pub attachments: String,
    pub created_at: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
