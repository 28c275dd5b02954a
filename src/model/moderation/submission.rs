use std::time::Duration;

use crate::model::{CommentId, Draft, PostId, Proposal, SubmissionId, Timestamp, UserId};

/// Something that is held for review, or scheduled. It is no post, so no list, count or stream can have it.
#[derive(Clone, Debug)]
pub struct Submission {
    pub id: SubmissionId,
    pub author: UserId,
    pub status: SubmissionStatus,
    /// None once it is published or withdrawn, so that deleting what it made leaves no copy.
    pub proposal: Option<Proposal>,
    pub post: Option<PostId>,
    pub comment: Option<CommentId>,
    /// What the reviewer told its author, or why it was not sent.
    pub note: String,
    pub created_at: Timestamp,
    pub settled_at: Option<Timestamp>,
    pub publish_at: Option<Timestamp>,
}

impl Submission {
    pub const MAX_SCHEDULED: i64 = 100;
    pub const LONGEST_WAIT: Duration = Duration::from_hours(90 * 24);

    /// None unless it proposes a post or a repost.
    pub fn draft(&self) -> Option<&Draft> {
        if let Some(Proposal::Post(draft)) = &self.proposal { Some(draft) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::FromRepr)]
#[repr(i16)]
pub enum SubmissionStatus {
    Waiting = 0,
    Approved = 1,
    Rejected = 2,
    Scheduled = 3,
    /// It was scheduled, and published with no review.
    Sent = 4,
    /// It was refused when its time came. It is not settled, and keeps its pictures, until it is withdrawn.
    Failed = 5,
    Withdrawn = 6,
}

impl SubmissionStatus {
    /// Those that its author's list shows.
    pub const UNMADE: [Self; 4] = [Self::Waiting, Self::Rejected, Self::Scheduled, Self::Failed];

    /// The others are their authors' alone.
    pub fn is_for_moderators(self) -> bool {
        matches!(self, Self::Waiting | Self::Approved | Self::Rejected)
    }
}
