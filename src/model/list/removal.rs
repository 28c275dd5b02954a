//! What has left a list, for the streams that resume.

use serde::{Deserialize, Serialize};

use crate::model::{Audience, Facets, Position, PostId};

/// A post's leaving a list, for some or all of those who saw it there.
#[derive(Clone, Copy, Debug)]
pub struct Removal {
    pub position: Position,
    pub post: PostId,
    /// Who saw it until then.
    pub audience: Audience,
    /// What filters saw of it until then, if that was recorded.
    pub facets: Option<Facets>,
    /// Who sees it still, if it was only narrowed.
    pub kept_for: Option<Audience>,
    /// Set if it did not leave at all.
    pub shift: Option<Shift>,
}

/// What an edit or an import did to a list below its top, which no event can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
pub enum Shift {
    Joined = 1,
    /// The post gained its first attachment, or lost its last.
    MediaChanged = 2,
    /// An import brought it, or widened its audience.
    Imported = 3,
    /// Its words changed, or no longer show in its reposts. Only a feed that reads them minds.
    Reworded = 4,
}
