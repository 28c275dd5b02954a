//! Edges: rows that lead from an owner to a target, and are listed in the order of their ids.

use serde::{Deserialize, Serialize};

use super::{Entry, Id, ListId, Relation, SortKey, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub kind: EdgeKind,
    /// A later edge always has a greater one.
    pub id: i64,
    pub owner: UserId,
    pub target: i64,
}

impl Edge {
    /// The two lists that hold it, each with its entry there.
    pub fn entries(self) -> [(ListId, Entry); 2] {
        let entry = |author| Entry::plain(SortKey::by_id(self.id), author);
        [
            (ListId::EdgesFrom(self.kind, self.owner), entry(UserId(self.target))),
            (ListId::EdgesTo(self.kind, self.target), entry(self.owner)),
        ]
    }
}

impl Entry {
    /// In a list of edges, the end that the list does not belong to.
    pub fn far_end<I: Id>(&self) -> I {
        self.author.0.into()
    }
}

/// One user's relation to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tie {
    pub relation: Relation,
    pub user: UserId,
    pub target: UserId,
}

impl Tie {
    pub fn edge(self, id: i64) -> Edge {
        Edge { kind: EdgeKind::Tie(self.relation), id, owner: self.user, target: self.target.0 }
    }
}
