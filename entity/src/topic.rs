//! Topics, each with the number and the newest time of its live posts.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "topics")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub kid: i64,
    /// The first spelling that was met.
    pub title: String,
    /// The folded title, which is the topic's identity.
    pub title_key: Vec<u8>,
    /// The `timeline` of the newest post.
    pub lastupdatime: Option<i64>,
    pub total: i64,
    /// Set while a moderator hides it.
    pub hidden_at: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
