//! The kinds of edge, and what follows from each. `store/edge_table.rs` says where they are kept.

use serde::{Deserialize, Serialize};

use super::{EventKind, NotificationKind, Relation};

pub const MAX_PINS: i64 = 5;
const MAX_TOPICS: i64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EdgeKind {
    /// To another user.
    Tie(Relation),
    /// To a post.
    Like,
    /// To the post that a live comment is under. Its id is the comment's.
    Comment,
    /// To the comment that a live comment answers. Its id is the answer's.
    Reply,
    /// As `Comment`, for one that answers no other.
    Thread,
    /// To a post.
    Bookmark,
    /// To one of the owner's posts.
    Pin,
    /// To a comment.
    CommentLike,
    /// To a topic.
    TopicFollow,
    /// From a member to the group that someone has put them in.
    Member,
}

pub struct EdgeRules {
    pub target: Target,
    pub effects: &'static [Effect],
    /// A new edge usually sends the first. All of them go when it does.
    pub notifications: &'static [NotificationKind],
    /// For when it comes, and for when it goes.
    pub events: Option<[EventKind; 2]>,
    /// How many one owner may have, and what to call them.
    pub limit: Option<(i64, &'static str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    User,
    Post,
    Comment,
    Topic,
    Group,
}

/// A counter or a position, on the row at one of an edge's ends, that moves when it comes or goes.
#[derive(Clone, Copy)]
pub enum Effect {
    Following,
    Followers,
    Likes,
    CommentLikes,
    FollowsChanged,
    HidingChanged,
    MembersChanged,
}

impl EdgeKind {
    /// The kinds whose row holds nothing but the edge. Comments have a writer of their own.
    pub const PLAIN: &[Self] = &[
        // First, so that deleting a post makes room for another pin at once.
        Self::Pin,
        Self::Like,
        Self::Bookmark,
        Self::CommentLike,
        Self::TopicFollow,
        Self::Member,
        Self::Tie(Relation::Follow),
        Self::Tie(Relation::Block),
        Self::Tie(Relation::Mute),
        Self::Tie(Relation::Request),
    ];

    pub fn rules(self) -> EdgeRules {
        let to = |target| EdgeRules {
            target,
            effects: &[],
            notifications: &[],
            events: None,
            limit: None,
        };
        match self {
            Self::Tie(Relation::Follow) => EdgeRules {
                effects: &[Effect::Following, Effect::Followers, Effect::FollowsChanged],
                notifications: &[NotificationKind::Follow, NotificationKind::FollowAccepted],
                events: Some([EventKind::Followed, EventKind::Unfollowed]),
                ..to(Target::User)
            },
            Self::Tie(Relation::Block | Relation::Mute) => {
                EdgeRules { effects: &[Effect::HidingChanged], ..to(Target::User) }
            }
            Self::Tie(Relation::Request) => {
                EdgeRules { notifications: &[NotificationKind::FollowRequest], ..to(Target::User) }
            }
            Self::Like => EdgeRules {
                effects: &[Effect::Likes],
                notifications: &[NotificationKind::Like],
                events: Some([EventKind::Liked, EventKind::Unliked]),
                ..to(Target::Post)
            },
            Self::Comment | Self::Thread | Self::Bookmark => to(Target::Post),
            Self::Pin => EdgeRules { limit: Some((MAX_PINS, "pinned posts")), ..to(Target::Post) },
            Self::CommentLike => {
                EdgeRules { effects: &[Effect::CommentLikes], ..to(Target::Comment) }
            }
            Self::TopicFollow => EdgeRules {
                effects: &[Effect::FollowsChanged],
                limit: Some((MAX_TOPICS, "followed topics")),
                ..to(Target::Topic)
            },
            Self::Member => EdgeRules { effects: &[Effect::MembersChanged], ..to(Target::Group) },
            Self::Reply => to(Target::Comment),
        }
    }
}
