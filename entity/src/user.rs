//! Profiles and their counters.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "users")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub uid: i64,
    pub name: String,
    /// The folded name, which is what must be unique.
    pub name_key: Vec<u8>,
    pub display_name: String,
    pub bio: String,
    pub created_at: i64,
    pub last_post_timeline: Option<i64>,
    pub last_post_tid: Option<i64>,
    pub post_count: i64,
    pub following_count: i64,
    pub follower_count: i64,
    /// The log position at which this user last changed whose posts they see.
    pub sources_position: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
