//! The kinds of edge, and what follows from each. `store/edge_table.rs` says where they are kept.

use serde::{Deserialize, Serialize};

use super::{EventKind, NotificationKind, Relation};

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
}

pub struct EdgeRules {
    pub target: Target,
    pub effects: &'static [Effect],
    /// A new edge usually sends the first. All of them go when it does.
    pub notifications: &'static [NotificationKind],
    /// For when it comes, and for when it goes.
    pub events: Option<[EventKind; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    User,
    Post,
    Comment,
}

/// A counter or a position, on the row at one of an edge's ends, that moves when it comes or goes.
#[derive(Clone, Copy)]
pub enum Effect {
    Following,
    Followers,
    Likes,
    FollowsChanged,
    HidingChanged,
}

impl EdgeKind {
    /// The kinds whose row holds nothing but the edge. Comments have a writer of their own.
    pub const PLAIN: &[Self] = &[
        Self::Like,
        Self::Tie(Relation::Follow),
        Self::Tie(Relation::Block),
        Self::Tie(Relation::Mute),
        Self::Tie(Relation::Request),
    ];

    pub fn rules(self) -> EdgeRules {
        let to = |target| EdgeRules { target, effects: &[], notifications: &[], events: None };
        match self {
            Self::Tie(Relation::Follow) => EdgeRules {
                target: Target::User,
                effects: &[Effect::Following, Effect::Followers, Effect::FollowsChanged],
                notifications: &[NotificationKind::Follow, NotificationKind::FollowAccepted],
                events: Some([EventKind::Followed, EventKind::Unfollowed]),
            },
            Self::Tie(Relation::Block | Relation::Mute) => {
                EdgeRules { effects: &[Effect::HidingChanged], ..to(Target::User) }
            }
            Self::Tie(Relation::Request) => {
                EdgeRules { notifications: &[NotificationKind::FollowRequest], ..to(Target::User) }
            }
            Self::Like => EdgeRules {
                target: Target::Post,
                effects: &[Effect::Likes],
                notifications: &[NotificationKind::Like],
                events: Some([EventKind::Liked, EventKind::Unliked]),
            },
            Self::Comment => to(Target::Post),
            Self::Reply => to(Target::Comment),
        }
    }
}
