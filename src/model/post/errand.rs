use crate::model::{PostId, Timestamp};

/// What is to be done about a post at a time, or in steps that any node can go on with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Errand {
    pub post: PostId,
    pub kind: ErrandKind,
    /// After a step it is the time of that step, so that errands take turns.
    pub due_at: Timestamp,
    /// The id of the last vote or repost whose owner has been told.
    pub told: i64,
    /// For an edit, the newest post when it was made. Later reposts are of the new text.
    pub last: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::FromRepr)]
#[repr(i16)]
pub enum ErrandKind {
    /// And tell its author and its voters.
    ClosePoll = 0,
    /// Those who reposted it with words of their own.
    TellOfEdit = 1,
}

impl Errand {
    pub fn key(&self) -> (PostId, ErrandKind) {
        (self.post, self.kind)
    }
}
