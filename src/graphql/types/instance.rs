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
    /// The largest picture that `POST /media` takes.
    max_upload_bytes: i32,
    /// Whether it takes videos.
    accepts_video: bool,
    /// The largest video that it takes, if it does.
    max_video_bytes: i32,
    /// The longest.
    max_video_seconds: i32,
    /// Whether anyone may `register`.
    registration_open: bool,
    /// Whether a visitor who is not signed in can ask for nothing but this, `login` and `register`.
    requires_sign_in: bool,
    /// Whether only the app can change or delete the profile of a user who has an `externalId`, or delete a post that has a `kind`.
    manages_profiles: bool,
    /// Whether users may `createCommunity`.
    community_creation_open: bool,
    /// The emoji that `likePost` takes. A plain like is the first.
    reactions: Vec<&'static str>,
    /// How topics are written here.
    topic_style: TopicStyle,
}

impl From<&Policy> for Instance {
    fn from(policy: &Policy) -> Self {
        Self {
            max_post_length: int(policy.max_post_length),
            max_upload_bytes: int(policy.uploads.max_upload_size.as_u64()),
            accepts_video: policy.uploads.ffmpeg.is_some(),
            max_video_bytes: int(policy.uploads.max_video_size.as_u64()),
            max_video_seconds: int(policy.uploads.max_video_duration.as_secs()),
            registration_open: policy.registration_is_open(),
            requires_sign_in: policy.closure.get().requires_sign_in,
            manages_profiles: policy.closure.get().manages_profiles,
            community_creation_open: policy.anyone_creates_communities(),
            reactions: policy.reactions.to_vec(),
            topic_style: policy.topics.topic_style.unwrap_or_default().into(),
        }
    }
}
