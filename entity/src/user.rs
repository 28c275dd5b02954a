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
    /// Empty if there is none.
    pub avatar_url: String,
    /// 1 for an admin.
    pub role: i16,
    /// 0 active, 1 suspended, 2 being deleted, 3 deleted.
    pub status: i16,
    /// 1 if a follow of this user begins as a request.
    pub approves_followers: i16,
    /// For a deleted account, of which nothing else is kept, the time of its deletion.
    pub created_at: i64,
    /// The newest public post.
    pub last_post_timeline: Option<i64>,
    pub last_post_tid: Option<i64>,
    pub post_count: i64,
    pub following_count: i64,
    pub follower_count: i64,
    /// The log position at which this user last followed or unfollowed.
    pub follows_position: i64,
    /// The same for blocks either way, mutes, and follows of private accounts.
    pub hiding_position: i64,
    /// The newest post, if it is not public.
    pub restricted_timeline: Option<i64>,
    pub restricted_tid: Option<i64>,
    /// What the name looks like. No one may register a name that looks like another.
    pub likeness: Vec<u8>,
    /// The app's own id for the user, which `identities` leads here from. Empty if there is none.
    pub external_id: String,
    /// The app's own JSON. Empty if there is none.
    pub data: String,
    /// When a suspension ends by itself. On a deleted account, when the ban that outlives it ends.
    pub suspended_until: Option<i64>,
    /// What a suspended user is told.
    pub suspension_reason: String,
    /// 1 if only followers see this user's posts and lists.
    pub is_private: i16,
    /// The log position at which that last changed.
    pub privacy_position: Option<i64>,
    /// Whether they have ever had a row in `memberships`.
    pub has_memberships: i16,
    /// Two bits for each kind of notification, the lowest for kind 0: 0 from everyone, 1 from the followed, 2 from no one.
    pub notify_from: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
