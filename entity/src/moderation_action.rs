//! What admins and operators did.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "moderation_actions")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    /// None for the command line, and for a service key.
    pub uid: Option<i64>,
    /// As `ActionKind` numbers them.
    pub kind: i16,
    pub target_uid: i64,
    pub tid: Option<i64>,
    pub note: String,
    pub created_at: i64,
    /// The service key that it was done with.
    pub key_id: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
