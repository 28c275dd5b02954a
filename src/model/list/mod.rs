//! Lists: which there are, what they hold, and how they are ordered.

pub mod cursor;
pub mod facets;
pub mod given;
pub mod page;
pub mod removal;
pub mod scan;

use std::mem::{Discriminant, discriminant};

use serde::{Deserialize, Serialize};

use super::{Audience, CommunityId, EdgeKind, Facets, PostId, Timestamp, TopicId, UserId};

/// A stored list. A home timeline is not one: it is a merge of `Authored`, `Topic` and `Community` lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ListId {
    Authored(UserId),
    Topic(TopicId),
    Community(CommunityId),
    Mentions(UserId),
    /// The whole tree of an original's reposts.
    Reposts(PostId),
    /// The reposts made directly from a repost.
    Relays(PostId),
    /// Every post, whatever its audience.
    Public,
    /// Its entries are notifications rather than posts, with their actors as authors.
    Notifications(UserId),
    /// An owner's edges of one kind.
    EdgesFrom(EdgeKind, UserId),
    /// The edges of one kind that lead to a target.
    EdgesTo(EdgeKind, i64),
    /// A post's threads, with their likes in the place of a time.
    BestThreads(PostId),
}

impl ListId {
    /// No post has this id. It stands for every post that a repost shows, when one is reworded.
    pub const QUOTED: Self = Self::Reposts(PostId(0));

    pub fn edge_kind(self) -> Option<EdgeKind> {
        match self {
            Self::EdgesFrom(kind, _) | Self::EdgesTo(kind, _) => Some(kind),
            _ => None,
        }
    }

    pub fn holds_posts(self) -> bool {
        self.edge_kind().is_none() && !matches!(self, Self::Notifications(_) | Self::BestThreads(_))
    }

    /// Whether its far ends are the sources of a feed, and so are cached as one set.
    pub fn names_sources(self) -> bool {
        matches!(
            self,
            Self::EdgesFrom(EdgeKind::TopicFollow, _) | Self::EdgesTo(EdgeKind::Member, _)
        )
    }

    /// Equal for lists that differ only in whose they are.
    pub fn kind(self) -> (Discriminant<Self>, Option<EdgeKind>) {
        (discriminant(&self), self.edge_kind())
    }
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

    /// The least key above this one.
    pub fn next(self) -> Self {
        Self { id: self.id.saturating_add(1), ..self }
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
    /// A post's `author`, a notification's actor, or an edge's `far_end`, which may be no user.
    #[serde(rename = "author")]
    pub related_id: i64,
    pub origin: Origin,
    /// Public for whatever is not a post.
    pub audience: Audience,
    #[serde(default)]
    pub facets: Facets,
}

/// No repost is in a community, so one word of an entry serves for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Own,
    /// With its source's author.
    Repost(UserId),
    In(CommunityId),
}

impl Entry {
    /// Set on reposts, and only on them.
    pub fn source_author(&self) -> Option<UserId> {
        if let Origin::Repost(author) = self.origin { Some(author) } else { None }
    }

    pub fn community(&self) -> Option<CommunityId> {
        if let Origin::In(community) = self.origin { Some(community) } else { None }
    }

    /// For whatever is not a post.
    pub fn plain(key: SortKey, related_id: impl Into<i64>) -> Self {
        Self {
            key,
            related_id: related_id.into(),
            origin: Origin::Own,
            audience: Audience::Public,
            facets: Facets::default(),
        }
    }

    /// Not for a list of edges.
    pub fn author(&self) -> UserId {
        UserId(self.related_id)
    }

    /// Stands for anything that is the user's, and in no list.
    pub fn of_user(user: UserId) -> Self {
        Self::plain(SortKey::MIN, user)
    }
}

/// The keys greater than `above` and no greater than `up_to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub above: SortKey,
    pub up_to: SortKey,
}

impl Span {
    pub const ALL: Self = Self { above: SortKey::MIN, up_to: SortKey::MAX };

    pub fn is_empty(self) -> bool {
        self.up_to <= self.above
    }

    /// For a list that is ordered by row id alone, where a cursor's time means nothing.
    pub fn by_id(self) -> Self {
        let by_id = |key: SortKey| match key {
            SortKey::MIN | SortKey::MAX => key,
            _ => SortKey::by_id(key.id),
        };
        Self { above: by_id(self.above), up_to: by_id(self.up_to) }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Older,
    Newer,
}

/// Where one stands in its lists, and its author.
pub type Repost = (SortKey, UserId);
