//! What was shown when something was reported or acted on. It outlives its author's account.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "evidence")]
pub struct Model {
    /// That of its report, if it has one.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    /// Set if it shows a post.
    pub tid: Option<i64>,
    /// JSON: the author's name, the text and the attachments.
    pub body: String,
    /// None while its report is open.
    pub settled_at: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
