//! The kinds of edge, and what follows from each. `store/sql/edge_table.rs` says where they are kept.

use serde::{Deserialize, Serialize};

use super::{EventKind, Limit, NotificationKind};

pub const MAX_PINS: i64 = 5;
const MAX_TOPICS: i64 = 200;

/// A one-way tie from one user to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Relation {
    Follow,
    Block,
    Mute,
    /// A follow that waits for its target to accept it.
    Request,
}

impl Relation {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Follow => "follow",
            Self::Block => "block",
            Self::Mute => "mute",
            Self::Request => "request",
        }
    }
}

/// A set of users that ties make around one user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Circle {
    /// The targets of their own ties.
    Tied(Relation),
    /// Whom they follow and are followed back by.
    Mutuals,
    /// Who blocks them.
    Blockers,
}

impl From<Relation> for Circle {
    fn from(relation: Relation) -> Self {
        Self::Tied(relation)
    }
}

/// One of a community's lists of people.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::VariantArray,
)]
pub enum Roster {
    Members,
    Moderators,
    Owners,
    Requests,
    Invitations,
    Bans,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EdgeKind {
    /// To another user.
    Tie(Relation),
    /// To a post. Its mark is its emoji's.
    Like,
    /// To the post whose poll it is in.
    Vote,
    /// To the post that a live comment is under. Its id is the comment's.
    Comment,
    /// To the comment that one in the tree answers. Its id is the answer's.
    Reply,
    /// As `Reply`, to the comment at the top of the thread.
    InThread,
    /// To the post that a comment in the tree is under, if it answers no other. Its id is the comment's.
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
    /// To the community on whose roster the owner is.
    On(Roster),
}

pub struct EdgeRules {
    pub target: Target,
    pub effects: &'static [Effect],
    /// A new edge usually sends the first. All of them go when it does.
    pub notifications: &'static [NotificationKind],
    /// For when it comes, and for when it goes.
    pub events: Option<[EventKind; 2]>,
    /// How many one owner may have, and the name of that limit.
    pub limit: Option<(i64, Limit)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    User,
    Post,
    Comment,
    Topic,
    Group,
    Community,
}

/// A counter or a position, on the row at one of an edge's ends, that moves when it comes or goes.
#[derive(Clone, Copy)]
pub enum Effect {
    Following,
    Followers,
    Likes,
    Tallies,
    CommentLikes,
    FollowsChanged,
    HidingChanged,
    TargetsHidingChanged,
    MembersChanged,
}

impl EdgeKind {
    /// The kinds whose row holds nothing but the edge. Comments and rosters have writers of their own.
    pub const PLAIN: &[Self] = &[
        // First, so that deleting a post makes room for another pin at once.
        Self::Pin,
        Self::Like,
        Self::Vote,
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
            Self::Tie(Relation::Block) => EdgeRules {
                effects: &[Effect::HidingChanged, Effect::TargetsHidingChanged],
                events: Some([EventKind::Blocked, EventKind::Unblocked]),
                ..to(Target::User)
            },
            Self::Tie(Relation::Mute) => EdgeRules {
                effects: &[Effect::HidingChanged],
                events: Some([EventKind::Muted, EventKind::Unmuted]),
                ..to(Target::User)
            },
            Self::Tie(Relation::Request) => EdgeRules {
                notifications: &[NotificationKind::FollowRequest],
                events: Some([EventKind::FollowRequested, EventKind::FollowRequestEnded]),
                ..to(Target::User)
            },
            Self::Like => EdgeRules {
                effects: &[Effect::Likes, Effect::Tallies],
                notifications: &[NotificationKind::Like],
                events: Some([EventKind::Liked, EventKind::Unliked]),
                ..to(Target::Post)
            },
            // It is secret, so no one hears of it.
            Self::Vote => EdgeRules { effects: &[Effect::Tallies], ..to(Target::Post) },
            Self::Comment | Self::Thread | Self::Bookmark => to(Target::Post),
            Self::Pin => {
                EdgeRules { limit: Some((MAX_PINS, Limit::PinnedPosts)), ..to(Target::Post) }
            }
            Self::CommentLike => EdgeRules {
                effects: &[Effect::CommentLikes],
                notifications: &[NotificationKind::CommentLike],
                ..to(Target::Comment)
            },
            Self::TopicFollow => EdgeRules {
                effects: &[Effect::FollowsChanged],
                limit: Some((MAX_TOPICS, Limit::FollowedTopics)),
                ..to(Target::Topic)
            },
            Self::Member => EdgeRules { effects: &[Effect::MembersChanged], ..to(Target::Group) },
            Self::Reply | Self::InThread => to(Target::Comment),
            Self::On(_) => to(Target::Community),
        }
    }
}
