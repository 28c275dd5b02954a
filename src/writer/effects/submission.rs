//! What is held for review or scheduled, from one status to the next.

use crate::model::RejectionCode::NotAllowed;
use crate::model::SubmissionStatus::{Failed, Rejected, Scheduled, Waiting};
use crate::model::{
    About, Attachment, Change, EventKind, HolderKind, Limit, Proposal, Result, Submission,
    SubmissionId, SubmissionStatus, Timestamp, UserId,
};
use crate::writer::Batch;

/// Or one account could bury the queue.
const MAX_WAITING: i64 = 100;

impl Batch {
    /// Refuses one more that waits for review, or is scheduled, if the author has all that they may.
    pub async fn confirm_room(&mut self, author: UserId, status: SubmissionStatus) -> Result<()> {
        let (limit, most, what) = match status {
            Scheduled => (Limit::ScheduledPosts, Submission::MAX_SCHEDULED, "scheduled posts"),
            _ => (Limit::WaitingSubmissions, MAX_WAITING, "things waiting for review"),
        };
        if self.get(|it| &mut it.waiting, &(author, status)).await? >= Some(&most) {
            return Err(NotAllowed
                .on(None, format!("you have {most} {what}, which is the limit"))
                .at_limit(limit, most));
        }
        Ok(())
    }

    pub fn add_submission(
        &mut self,
        author: UserId,
        proposal: Proposal,
        publish_at: Option<Timestamp>,
        status: SubmissionStatus,
    ) -> Submission {
        let (id, created_at) = (SubmissionId(self.next_row_id()), self.now());
        self.hold_pictures(
            (HolderKind::Submission, id.0),
            Attachment::pictures(proposal.attachments()),
        );
        let (proposal, (post, comment, note, settled_at)) = (Some(proposal), Default::default());
        self.enter(Submission {
            id,
            author,
            status,
            proposal,
            post,
            comment,
            note,
            created_at,
            settled_at,
            publish_at,
        })
    }

    pub fn move_submission(
        &mut self,
        mut submission: Submission,
        status: SubmissionStatus,
    ) -> Submission {
        self.count_submission(&submission, -1);
        if !matches!(status, Waiting | Failed) {
            if submission
                .proposal
                .iter()
                .any(|it| !Attachment::pictures(it.attachments()).is_empty())
            {
                self.release_pictures((HolderKind::Submission, submission.id.0));
            }
            submission.proposal.take_if(|_| status != Rejected);
            submission.settled_at = Some(self.now());
        }
        self.enter(Submission { status, ..submission })
    }

    fn enter(&mut self, submission: Submission) -> Submission {
        let Submission { id, author, status, publish_at, .. } = submission;
        self.count_submission(&submission, 1);
        match (status, publish_at) {
            (Waiting, _) => self.emit_as(
                Some(author),
                EventKind::SubmissionHeld,
                About { detail: Some(id.0), ..About::user(author) },
            ),
            (Scheduled, Some(at)) => _ = self.log(Change::Timed(at)),
            _ => {}
        }
        self.rows.submissions.set(id, submission.clone());
        submission
    }

    fn count_submission(&mut self, submission: &Submission, step: i64) {
        self.rows
            .waiting
            .edit(&(submission.author, submission.status))
            .into_iter()
            .for_each(|count| *count += step);
    }
}
