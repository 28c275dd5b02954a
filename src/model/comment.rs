use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CommentId, Edge, EdgeKind, Link, PostId, PostState, Timestamp, UserId};

/// A remark under a post. It is in no timeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    pub id: CommentId,
    pub post: PostId,
    pub author: UserId,
    /// The comment that this one answers.
    pub parent: Option<CommentId>,
    pub content: Arc<str>,
    pub links: Vec<Link>,
    pub created_at: Timestamp,
    pub state: PostState,
    pub counts: CommentCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommentCounts {
    pub likes: i64,
    /// The live ones that answer it directly.
    pub replies: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThreadOrder {
    Newest,
    Oldest,
    MostLiked,
}

impl Comment {
    pub fn is_live(&self) -> bool {
        self.state == PostState::Live
    }

    /// What it is while it is live.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let edge = |kind, target| Edge { kind, id: self.id.0, owner: self.author, target };
        let thread = edge(EdgeKind::Thread, self.post.0);
        let place = self.parent.map_or(thread, |parent| edge(EdgeKind::Reply, parent.0));
        [edge(EdgeKind::Comment, self.post.0), place].into_iter()
    }

    pub fn erase(&mut self, state: PostState) {
        (self.state, self.content, self.links) = (state, "".into(), Vec::new());
    }
}
