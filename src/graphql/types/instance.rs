use async_graphql::SimpleObject;

use super::int;
use crate::config::Policy;

/// What a client must know about this server.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct Instance {
    /// The longest post, in grapheme clusters: what `Intl.Segmenter` counts.
    max_post_length: i32,
    /// Whether anyone may `register`.
    registration_open: bool,
}

impl From<&Policy> for Instance {
    fn from(policy: &Policy) -> Self {
        Self {
            max_post_length: int(policy.max_post_length),
            registration_open: policy.registration_is_open(),
        }
    }
}
