use async_graphql::Enum;

use crate::model;

/// Who sees a post, from the widest to the narrowest. Its author always does. To anyone else it
/// does not exist.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::Audience")]
pub enum Audience {
    /// Everyone. Only such a post can be reposted, joins topics, and is counted.
    Public,
    /// Whoever follows the author now.
    Followers,
    /// Whoever follows the author and is followed back, now.
    Mutuals,
    /// No one else.
    OnlyMe,
}
