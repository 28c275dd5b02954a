use async_graphql::{Enum, SimpleObject};

use super::int;
use crate::config::{self, Policy};

/// How a topic is written in a post or a comment.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "config::TopicStyle")]
enum TopicStyle {
    /// `#Between two marks#`, as on Weibo.
    Paired,
    /// `#OneWord` after a mark.
    Hashtag,
    /// Paired if it can be, and otherwise a hashtag.
    Both,
}

/// What a client must know about this server.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct Instance {
    /// The longest post, in grapheme clusters: what `Intl.Segmenter` counts.
    max_post_length: i32,
    /// The largest file that `POST /media` takes.
    max_upload_bytes: i32,
    /// Whether anyone may `register`.
    registration_open: bool,
    /// How topics are written here.
    topic_style: TopicStyle,
}

impl From<&Policy> for Instance {
    fn from(policy: &Policy) -> Self {
        Self {
            max_post_length: int(policy.max_post_length),
            max_upload_bytes: int(policy.uploads.max_upload_size.as_u64()),
            registration_open: policy.registration_is_open(),
            topic_style: policy.topics.topic_style.into(),
        }
    }
}
