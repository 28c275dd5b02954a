use super::{Audience, Position, PostId};

/// A post's leaving a list, for some or all of those who saw it there.
#[derive(Clone, Copy, Debug)]
pub struct Removal {
    pub position: Position,
    pub post: PostId,
    /// Who saw it until then.
    pub audience: Audience,
    /// Who sees it still, if it was only narrowed.
    pub kept_for: Option<Audience>,
}
