//! Posts and reposts. A deleted one keeps its row, without its text.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "posts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tid: i64,
    /// None for an object, and for a source that an import referred to but never met.
    pub uid: Option<i64>,
    /// The original at the root of a repost chain.
    pub src_tid: Option<i64>,
    /// The repost that this one was made from.
    pub via_tid: Option<i64>,
    /// The original's author, so that lists filter without a join.
    pub src_uid: Option<i64>,
    pub content: String,
    /// JSON: the byte spans of `content` that link to a topic or a user.
    pub links: String,
    /// JSON: pictures and videos, by their URLs.
    pub attachments: String,
    /// The posting time.
    pub timeline: i64,
    /// 0 live, 1 deleted, 2 removed by a moderator, 3 a live object, which that keeps out of every list.
    pub state: i16,
    /// Of public reposts.
    pub repost_count: i64,
    pub like_count: i64,
    pub comment_count: i64,
    /// 0 public, 1 followers, 2 mutuals, 3 the author alone, 4 its community's members.
    pub audience: i16,
    /// The app's own name for what sort of post this is. Empty if there is none.
    pub kind: String,
    /// The app's own JSON. Empty if there is none.
    pub data: String,
    /// What lists filter by: twice a hash of `kind`, plus 1 if there are attachments.
    pub facets: i64,
    /// Who may comment: 0 everyone, 1 those whom the author follows, 2 no one.
    pub comment_policy: i16,
    pub edit_count: i64,
    pub edited_at: Option<i64>,
    /// The app's own id. Empty if there is none.
    pub external_id: String,
    /// A hash of that, which is what is indexed.
    pub external_key: Option<i64>,
    /// The community that it was posted in.
    pub community_id: Option<i64>,
    /// JSON: its poll, without the votes. Empty if there is none.
    pub poll: String,
    /// JSON: how many gave each reaction but the plain one, voted, and chose each option. Empty if all are zero.
    pub tallies: String,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
