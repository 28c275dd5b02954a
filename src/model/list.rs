//! Lists of posts: which there are, what they hold, and how they are ordered.

use serde::{Deserialize, Serialize};

use super::{PostId, Timestamp, TopicId, UserId};

/// A stored list. A home timeline is not one: it is a merge of `Authored` lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ListId {
    Authored(UserId),
    Topic(TopicId),
    Mentions(UserId),
    /// The whole tree of an original's reposts.
    Reposts(PostId),
    /// The reposts made directly from a repost.
    Relays(PostId),
    Public,
    /// Its entries are notifications rather than posts, with their actors as authors.
    Notifications(UserId),
}

/// A place in a list. Time alone ties, and imported ids alone are out of order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SortKey {
    pub time: Timestamp,
    pub id: i64,
}

impl SortKey {
    /// Below everything that is stored.
    pub const MIN: Self = Self::new(i64::MIN, 0);
    pub const MAX: Self = Self::new(i64::MAX, i64::MAX);

    pub const fn new(time: i64, id: i64) -> Self {
        Self { time: Timestamp(time), id }
    }

    /// For lists that are ordered by row id alone.
    pub const fn by_id(id: i64) -> Self {
        Self::new(0, id)
    }

    /// The greatest key below this one.
    pub fn previous(self) -> Self {
        Self { id: self.id.saturating_sub(1), ..self }
    }
}

/// A post as a list holds it: enough to order and filter it, whoever is looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: SortKey,
    pub author: UserId,
    /// Set on reposts, and only on them.
    pub source_author: Option<UserId>,
}

/// The keys greater than `above` and no greater than `up_to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub above: SortKey,
    pub up_to: SortKey,
}

impl Span {
    pub const ALL: Self = Self { above: SortKey::MIN, up_to: SortKey::MAX };

    pub fn is_empty(self) -> bool {
        self.up_to <= self.above
    }

    /// What is left after walking in `direction` as far as `key`.
    pub fn past(self, key: SortKey, direction: Direction) -> Self {
        match direction {
            Direction::Older => Self { up_to: key.previous(), ..self },
            Direction::Newer => Self { above: key, ..self },
        }
    }
}

/// The way in which a span is walked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Older,
    Newer,
}
