use serde::{Deserialize, Serialize};

use super::{Timestamp, TopicId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topic {
    pub id: TopicId,
    pub title: String,
    pub counts: TopicCounts,
}

/// What is derived from a topic's posts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TopicCounts {
    pub total: i64,
    pub last_post_at: Option<Timestamp>,
}
