//! What the change log holds.

use serde::{Deserialize, Serialize};

use super::{
    Audience, CommentCounts, CommentId, CommunityCounts, CommunityId, Edge, EdgeKind, Entry,
    GroupId, ListId, Markers, NameKey, NotificationId, PictureKey, PictureState, Position,
    PostCounts, PostId, Relation, Seat, Shift, SortKey, Subject, Tallies, Timestamp, TokenHash,
    TopicCounts, TopicId, UserCounts, UserId,
};

/// A cache fill can run ahead of the log, so applying a change twice must be harmless: counts are
/// absolute and lists are sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    PostAdded {
        entry: Entry,
        lists: Vec<ListId>,
    },
    PostRemoved {
        entry: Entry,
        lists: Vec<ListId>,
    },
    /// The entry and the lists are those from before.
    PostNarrowed {
        entry: Entry,
        lists: Vec<ListId>,
        audience: Audience,
    },
    /// By an edit or an import. The entry is the one from after.
    PostShifted {
        entry: Entry,
        lists: Vec<ListId>,
        shift: Shift,
    },
    PostCounted(PostId, PostCounts, Tallies),
    PostEdited(PostId),
    CommentCounted(CommentId, PostId, CommentCounts),
    /// One of this user's groups was made, renamed or deleted, or its members changed.
    GroupEdited(UserId, GroupId),
    CommunityEdited(CommunityId),
    CommunityCounted(CommunityId, CommunityCounts),
    /// Where a user stands with a community, and whether that changes which posts they are shown.
    Seated(Seat, bool),
    /// Whether the edge now exists. Those that go with a removed post are not logged.
    Edge(Edge, bool),
    /// The edge keeps its place, and has this mark now.
    Remarked(Edge),
    EmojiAdded,
    /// An import has added edges to it below its top.
    Backfilled(ListId),
    /// Whether the two now follow each other. It comes after the `Edge` that made it so.
    Mutual(UserId, UserId, bool),
    Notified(UserId, Entry),
    /// Some of the user's notifications are gone, which were about this post or about none.
    Unnotified(UserId, Option<PostId>),
    Marked(UserId, Markers),
    /// These notifications of the user's were marked read, apart from the marker.
    Read(UserId, Vec<NotificationId>),
    /// The user's muted words changed, or whose mentions they want.
    Filtered(UserId),
    UserEdited(UserId),
    /// Whether the user's posts are hidden from everyone.
    Barred(UserId, bool),
    /// Whether the user's account is private.
    Privacy(UserId, bool),
    NameFreed(NameKey),
    SubjectMoved(Subject),
    /// The lists that hold the posts of this batch's `Barred` users changed below their tops. The
    /// caches are right, but clients must reload.
    HistoryChanged,
    UserCounted(UserId, UserCounts),
    TopicCounted(TopicId, TopicCounts),
    TokenRevoked(TokenHash),
    KeysChanged,
    WebhooksChanged,
    WordsChanged,
    /// A suspension or a poll ends at this time, or a post is to be sent.
    Timed(Timestamp),
    TopicEdited(TopicId),
    Picture(PictureKey, PictureState),
    /// It gives an event its id, and wakes those who send it.
    Event,
    /// Anything may have changed, in history too. A change that another version wrote and this
    /// one cannot read counts as a reset.
    Reset,
}

impl Change {
    /// The kind of tie between people that it makes or ends.
    pub fn relation(&self) -> Option<Relation> {
        match *self {
            Self::Edge(Edge { kind: EdgeKind::Tie(relation), .. }, _) => Some(relation),
            Self::Mutual(..) => Some(Relation::Follow),
            _ => None,
        }
    }

    pub fn rewrites_history(&self) -> bool {
        matches!(self, Self::HistoryChanged | Self::Reset)
    }
}

/// The changes of one transaction, at consecutive positions from `first`.
#[derive(Debug)]
pub struct LogBatch {
    pub first: Position,
    pub last: Position,
    pub nonce: i64,
    /// No post stored so far sorts above this, and every later post does.
    pub newest: SortKey,
    pub changes: Vec<Change>,
}

impl LogBatch {
    pub fn watermark(&self, history: Position) -> Watermark {
        Watermark { position: self.last, nonce: self.nonce, newest: self.newest, history }
    }

    /// Each change with the point just after it.
    pub fn steps(&self) -> Vec<(Position, SortKey, &Change)> {
        let mut newest = self.newest;
        let mut steps = Vec::with_capacity(self.changes.len());
        for (index, change) in self.changes.iter().enumerate().rev() {
            steps.push((Position(self.first.0 + index as i64), newest, change));
            if let Change::PostAdded { entry, .. } = change {
                newest = entry.key.previous();
            }
        }
        steps.reverse();
        steps
    }
}

/// How far a node has applied the log. A request lists no post beyond its watermark, even if a cache
/// fill read one: otherwise a client could see post 105, resume from it, and miss 104 for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watermark {
    pub position: Position,
    pub nonce: i64,
    pub newest: SortKey,
    /// When history was last rewritten.
    pub history: Position,
}

impl Watermark {
    /// No notification so far sorts above this, and every later one does.
    pub fn newest_notification(&self) -> SortKey {
        SortKey { id: self.position.0, ..self.newest }
    }
}
