use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Facets;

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
    strum::Display,
    strum::FromRepr,
    strum::VariantArray,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[repr(i16)]
pub enum NotificationKind {
    Mention = 0,
    Repost = 1,
    Comment = 2,
    Reply = 3,
    Like = 4,
    Follow = 5,
    FollowRequest = 6,
    FollowAccepted = 7,
    Moderated = 8,
    JoinRequest = 9,
    Invitation = 10,
    PollClosed = 11,
    NotSent = 12,
    CommentLike = 13,
    Edit = 14,
}

impl NotificationKind {
    /// Its entries carry it where a post's carry their kind, so that one filter serves both.
    pub fn facets(self) -> Facets {
        (self as i64 * 2).into()
    }

    /// How long after it was news the same occasion is news again. None if that waits for the sweep.
    pub fn news_again_after(self) -> Option<Duration> {
        match self {
            Self::FollowRequest => Some(Duration::from_hours(24)),
            // Its recipient asked for it.
            Self::FollowAccepted => Some(Duration::ZERO),
            _ => None,
        }
    }

    /// Whether it goes to the owner of its edge, rather than coming from them.
    pub fn is_answer(self) -> bool {
        self == Self::FollowAccepted
    }
}
