//! What `actor_uid` did to `uid`. A row goes when that is undone, or is withdrawn.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "notifications")]
pub struct Model {
    /// Its position in the change log.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub uid: i64,
    /// 0 mention, 1 repost, 2 comment, 3 reply, 4 like, 5 follow, 6 follow request, 7 follow accepted,
    /// 8 moderated, 9 join request, 10 invitation, 11 poll closed, 12 not sent,
    /// 13 comment like, 14 edit.
    pub kind: i16,
    pub actor_uid: i64,
    pub tid: Option<i64>,
    /// If the cause is a repost, its original's author.
    pub src_uid: Option<i64>,
    pub comment_id: Option<i64>,
    pub created_at: i64,
    /// When its like, follow or request was undone. It is then in no list, and is kept for a while
    /// so that doing the same again is not news.
    pub withdrawn_at: Option<i64>,
    /// The moderator's action that it tells of, or the submission that was not sent. `actor_uid` is then 0.
    pub action_id: Option<i64>,
    /// The community concerned.
    pub community_id: Option<i64>,
    /// 1 if it was marked read apart from the read marker.
    pub is_read: i16,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
