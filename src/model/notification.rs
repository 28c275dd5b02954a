use serde::{Deserialize, Serialize};

use super::{CommentId, Entry, Facets, NotificationId, PostId, SortKey, Timestamp, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notification {
    /// Its position in the log, so that a mark bounds notifications as it does posts.
    pub id: NotificationId,
    pub recipient: UserId,
    pub kind: NotificationKind,
    pub cause: Cause,
    pub created_at: Timestamp,
}

/// Who did something, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub actor: UserId,
    pub post: Option<PostId>,
    /// Set if the cause is a repost, so that it is hidden along with the repost.
    pub source_author: Option<UserId>,
    pub comment: Option<CommentId>,
    /// The id of what a moderator did, who is not named as the actor.
    pub action: Option<i64>,
}

impl Cause {
    pub fn by(actor: UserId, post: Option<PostId>) -> Self {
        Self { actor, post, source_author: None, comment: None, action: None }
    }
}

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
}

impl NotificationKind {
    /// Its entries carry it where a post's carry their kind, so that one filter serves both.
    pub fn facets(self) -> Facets {
        (self as i64 * 2).into()
    }

    /// Whether it goes to the owner of its edge, rather than coming from them.
    pub fn is_answer(self) -> bool {
        self == Self::FollowAccepted
    }
}

/// What a notification of an edge, or of a mention in a post, is about. There is at most one for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Occasion {
    pub kind: NotificationKind,
    pub actor: UserId,
    pub recipient: UserId,
    pub post: Option<PostId>,
}

impl Notification {
    pub fn occasion(&self) -> Occasion {
        let Self { kind, recipient, cause, .. } = *self;
        Occasion { kind, actor: cause.actor, recipient, post: cause.post }
    }

    pub fn entry(&self) -> Entry {
        let key = SortKey { time: self.created_at, id: self.id.0 };
        Entry {
            source_author: self.cause.source_author,
            facets: self.kind.facets(),
            ..Entry::plain(key, self.cause.actor)
        }
    }
}
