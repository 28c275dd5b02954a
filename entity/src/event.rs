//! What happened, for an app's back end. It holds ids, and never text.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "events")]
pub struct Model {
    /// Its position in the change log.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    /// As `EventKind` numbers them.
    pub kind: i16,
    pub actor_uid: Option<i64>,
    pub uid: Option<i64>,
    pub tid: Option<i64>,
    pub comment_id: Option<i64>,
    /// The kind of a notification, or the id of the report, submission or action concerned.
    pub detail: Option<i64>,
    pub created_at: i64,
    /// For a user who was erased, the external id that they had.
    pub external_id: String,
    /// The community concerned.
    pub community_id: Option<i64>,
    /// For a like, that of its emoji.
    pub mark: i16,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
