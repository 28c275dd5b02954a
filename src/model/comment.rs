use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CommentId, Data, Edge, EdgeKind, Link, Mark, Pair, PostId, PostState, Timestamp, UserId,
};

/// A remark under a post. It is in no timeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    pub id: CommentId,
    pub external_id: Option<Arc<str>>,
    pub post: PostId,
    pub author: UserId,
    /// The comment that this one answers.
    pub parent: Option<CommentId>,
    /// For a reply, the comment at the top of its thread.
    pub thread: Option<CommentId>,
    pub content: Arc<str>,
    pub links: Vec<Link>,
    pub data: Option<Data>,
    pub created_at: Timestamp,
    pub state: PostState,
    pub counts: CommentCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommentCounts {
    pub likes: i64,
    /// Those that answer it directly, and are in the tree.
    pub replies: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThreadOrder {
    Newest,
    Oldest,
    MostLiked,
}

impl Comment {
    /// It answers no other, and has no links yet.
    pub fn new(
        id: CommentId,
        post: PostId,
        author: UserId,
        created_at: Timestamp,
        content: &str,
    ) -> Self {
        let (external_id, parent, thread, links, data, counts) = Default::default();
        let (content, state) = (content.into(), PostState::Live);
        Self {
            id,
            external_id,
            post,
            author,
            parent,
            thread,
            content,
            links,
            data,
            created_at,
            state,
            counts,
        }
    }

    pub fn is_live(&self) -> bool {
        self.state == PostState::Live
    }

    pub fn shown_likes(&self) -> i64 {
        if self.is_live() { self.counts.likes } else { 0 }
    }

    /// A tombstone keeps its place while anything live is under it.
    pub fn is_in_tree(&self) -> bool {
        self.is_live() || self.counts.replies > 0
    }

    /// The comment at the top of its thread, which may be this one.
    pub fn top(&self) -> CommentId {
        self.thread.unwrap_or(self.id)
    }

    /// What it is while it is live.
    pub fn edge(&self) -> Edge {
        Pair { kind: EdgeKind::Comment, owner: self.author, target: self.post.0 }
            .edge(self.id.0, Mark::PLAIN)
    }

    /// What it is while it is in the tree.
    pub fn tree_edges(&self) -> Vec<Edge> {
        let edge = |kind, target| Edge { kind, target, ..self.edge() };
        match self.parent {
            None => vec![edge(EdgeKind::Thread, self.post.0)],
            Some(it) => vec![edge(EdgeKind::Reply, it.0), edge(EdgeKind::InThread, self.top().0)],
        }
    }

    pub fn erase(&mut self, state: PostState) {
        (self.state, self.content, self.links) = (state, "".into(), Vec::new());
        self.data = None;
    }
}
