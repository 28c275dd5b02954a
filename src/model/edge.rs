//! Edges: rows that lead from an owner to a target, and are listed in the order of their ids.

use serde::{Deserialize, Serialize};

use super::{EdgeKind, Entry, Id, ListId, Mark, PostId, Relation, SortKey, Target, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub kind: EdgeKind,
    /// A later edge always has a greater one.
    pub id: i64,
    pub owner: UserId,
    pub target: i64,
    #[serde(default, skip_serializing_if = "Mark::is_plain")]
    pub mark: Mark,
}

impl Edge {
    pub fn pair(self) -> Pair {
        Pair { kind: self.kind, owner: self.owner, target: self.target }
    }

    /// The two lists that hold it, each with its entry there.
    pub fn entries(self) -> [(ListId, Entry); 2] {
        let entry = |far_end: i64| Entry {
            facets: self.mark.facets(),
            ..Entry::plain(SortKey::by_id(self.id), far_end)
        };
        [
            (ListId::EdgesFrom(self.kind, self.owner), entry(self.target)),
            (ListId::EdgesTo(self.kind, self.target), entry(self.owner.0)),
        ]
    }
}

impl Entry {
    /// In a list of edges, the end that the list does not belong to.
    pub fn far_end<I: Id>(&self) -> I {
        self.related_id.into()
    }
}

/// The two ends of an edge that may or may not exist. No pair has more than one plain edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pair {
    pub kind: EdgeKind,
    pub owner: UserId,
    pub target: i64,
}

impl Pair {
    pub fn tie(relation: Relation, user: UserId, target: UserId) -> Self {
        Self { kind: EdgeKind::Tie(relation), owner: user, target: target.0 }
    }

    pub fn to_post(kind: EdgeKind, owner: UserId, post: PostId) -> Self {
        Self { kind, owner, target: post.0 }
    }

    pub fn both_ways(relation: Relation, a: UserId, b: UserId) -> [Self; 2] {
        [Self::tie(relation, a, b), Self::tie(relation, b, a)]
    }

    /// The target, if it is a post.
    pub fn post(self) -> Option<PostId> {
        self.leads_to(Target::Post)
    }

    /// The target, if it is of this type.
    pub fn leads_to<I: Id>(self, target: Target) -> Option<I> {
        (self.kind.rules().target == target).then_some(self.target.into())
    }

    pub fn edge(self, id: i64, mark: Mark) -> Edge {
        Edge { kind: self.kind, id, owner: self.owner, target: self.target, mark }
    }
}
