//! What is held for review or scheduled, and what became of it.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "submissions")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub uid: i64,
    /// 0 waiting, 1 approved, 2 rejected, 3 scheduled, 4 sent, 5 failed, 6 withdrawn.
    pub status: i16,
    /// JSON: what was proposed. It is `null` once that has been made or withdrawn.
    pub body: String,
    /// What approving it made.
    pub tid: Option<i64>,
    pub comment_id: Option<i64>,
    /// What the reviewer told its author.
    pub note: String,
    pub created_at: i64,
    pub settled_at: Option<i64>,
    /// The time that it was scheduled for.
    pub publish_at: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
