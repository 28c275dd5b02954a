//! Comments under live posts. A deleted one keeps its row, without its text.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "comments")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub tid: i64,
    pub uid: i64,
    /// The comment that this one answers.
    pub parent_id: Option<i64>,
    pub content: String,
    /// As in `posts`.
    pub links: String,
    pub created_at: i64,
    /// As in `posts`.
    pub state: i16,
    pub like_count: i64,
    /// Of the live comments that answer it directly.
    pub reply_count: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
