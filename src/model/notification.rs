use serde::{Deserialize, Serialize};

use super::{
    CommentId, CommunityId, Entry, NotificationId, NotificationKind, Origin, Post, PostId, SortKey,
    Timestamp, UserId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notification {
    /// Its position in the log, so that a watermark bounds notifications as it does posts.
    pub id: NotificationId,
    pub recipient: UserId,
    pub kind: NotificationKind,
    pub cause: Cause,
    pub created_at: Timestamp,
    /// Whether it was marked read apart from the read marker.
    pub is_read: bool,
}

/// Who did something, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub actor: UserId,
    pub post: Option<PostId>,
    /// Set if the cause is a repost, so that it is hidden along with the repost.
    pub source_author: Option<UserId>,
    pub comment: Option<CommentId>,
    pub community: Option<CommunityId>,
    /// The id of what a moderator did, who is not named as the actor, or of a submission that was not sent.
    pub action: Option<i64>,
}

impl Cause {
    /// Its author, by writing or editing it.
    pub fn of_post(post: &Post) -> Self {
        Self { source_author: post.source_author, ..Self::by(post.entry().author(), Some(post.id)) }
    }

    pub fn by(actor: UserId, post: Option<PostId>) -> Self {
        Self { actor, post, source_author: None, comment: None, community: None, action: None }
    }
}

/// What a notification of an edge, an edit, or a mention in a post is about. There is at most one for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Occasion {
    pub kind: NotificationKind,
    pub actor: UserId,
    pub recipient: UserId,
    pub post: Option<PostId>,
    pub comment: Option<CommentId>,
}

impl Notification {
    pub fn occasion(&self) -> Occasion {
        let Self { kind, recipient, cause, .. } = *self;
        Occasion { kind, actor: cause.actor, recipient, post: cause.post, comment: cause.comment }
    }

    pub fn entry(&self) -> Entry {
        let key = SortKey { time: self.created_at, id: self.id.0 };
        Entry {
            origin: self.cause.source_author.map_or(Origin::Own, Origin::Repost),
            facets: self.kind.facets(),
            ..Entry::plain(key, self.cause.actor)
        }
    }
}

impl Occasion {
    /// `other` is the user at the edge's far end, or the author of the post there.
    pub fn of_edge(kind: NotificationKind, pair: super::Pair, other: UserId) -> Self {
        let (actor, recipient) =
            if kind.is_answer() { (other, pair.owner) } else { (pair.owner, other) };
        Self { kind, actor, recipient, post: pair.post(), comment: None }
    }

    pub fn of_post(kind: NotificationKind, post: &Post, recipient: UserId) -> Self {
        Self { kind, actor: post.entry().author(), recipient, post: Some(post.id), comment: None }
    }
}
