use serde::{Deserialize, Serialize};

use super::{Timestamp, TopicId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topic {
    pub id: TopicId,
    pub title: String,
    /// Whether another's title differs only in invisible characters, and has the key for both.
    pub is_twin: bool,
    /// Set while a moderator hides it.
    pub hidden_at: Option<Timestamp>,
    pub counts: TopicCounts,
}

/// What is derived from a topic's posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TopicCounts {
    pub total: i64,
    pub last_post_at: Option<Timestamp>,
}
