//! What has been changed here, and when. An import gives way to whatever is newer than its row.

use super::{CommunityId, EdgeKind, Pair, PostId, Relation, Seat, Timestamp, UserId};

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::FromRepr)]
#[repr(i16)]
pub enum Aspect {
    /// The account was made here, and not imported.
    Birth = 0,
    Profile = 1,
    Privacy = 2,
    Suspension = 3,
    Text = 4,
    Audience = 5,
    /// Or the request for one.
    Follow = 6,
    Block = 7,
    Mute = 8,
    Like = 9,
    Bookmark = 10,
    Pin = 11,
    CommentLike = 12,
    TopicFollow = 13,
    Membership = 14,
    Community = 15,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Touched {
    pub owner: UserId,
    pub aspect: Aspect,
    pub target: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub at: Timestamp,
    /// Whether it is the app's own ending of an edge, which an import has applied.
    pub is_imported: bool,
}

impl Touched {
    pub fn user(owner: UserId, aspect: Aspect) -> Self {
        Self { owner, aspect, target: 0 }
    }

    pub fn post(author: Option<UserId>, post: PostId, aspect: Aspect) -> Self {
        Self { owner: author.unwrap_or(UserId::NOBODY), aspect, target: post.0 }
    }

    pub fn seat((owner, community): Seat) -> Self {
        Self { owner, aspect: Aspect::Membership, target: community.0 }
    }

    pub fn community(id: CommunityId) -> Self {
        Self { owner: UserId::NOBODY, aspect: Aspect::Community, target: id.0 }
    }

    /// None for a kind that no import holds.
    pub fn edge(Pair { kind, owner, target }: Pair) -> Option<Self> {
        let aspect = match kind {
            EdgeKind::Tie(Relation::Follow | Relation::Request) => Aspect::Follow,
            EdgeKind::Tie(Relation::Block) => Aspect::Block,
            EdgeKind::Tie(Relation::Mute) => Aspect::Mute,
            EdgeKind::Like => Aspect::Like,
            EdgeKind::Bookmark => Aspect::Bookmark,
            EdgeKind::Pin => Aspect::Pin,
            EdgeKind::CommentLike => Aspect::CommentLike,
            EdgeKind::TopicFollow => Aspect::TopicFollow,
            // No import changes these as edges.
            EdgeKind::Vote
            | EdgeKind::Comment
            | EdgeKind::Reply
            | EdgeKind::InThread
            | EdgeKind::Thread
            | EdgeKind::Member
            | EdgeKind::On(_) => return None,
        };
        Some(Self { owner, aspect, target })
    }
}
