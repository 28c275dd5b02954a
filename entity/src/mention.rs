//! The people whom live posts mention.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "mentions")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    /// The person mentioned.
    pub uid: i64,
    pub tid: i64,
    /// Repeats the post's, so that one index orders a page.
    pub timeline: i64,
    /// 1 or 0, so that an index can leave reposts out.
    pub is_repost: i16,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
