//! Approving and rejecting what is held.

use super::publish::Publishable;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    ActionKind, Attachment, Authority, CommentId, Deed, Evidence, HolderKind, PostId, Proposal,
    Result, Submission, SubmissionId, SubmissionStatus, UserId,
};

/// Doing the same twice changes nothing.
pub struct Review {
    pub by: Authority,
    pub submission: SubmissionId,
    pub approves: bool,
    /// Its author is shown it.
    pub note: String,
}

pub(super) fn foresee_making<'a>(submission: &'a Submission, needs: &mut Needs<'a>) {
    needs.users.push(submission.author);
    match &submission.proposal {
        Some(Proposal::Post(draft)) => draft.foresee(submission.author, needs),
        Some(Proposal::Comment(draft)) => draft.foresee(submission.author, needs),
        Some(Proposal::Edit(edit)) => edit.foresee(submission.author, needs),
        None => {}
    }
}

impl Command for Review {
    type Output = Submission;

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.submissions.push(self.submission);
    }

    async fn run(&self, batch: &mut Batch) -> Result<Submission> {
        batch.confirm(self.by).await?;
        let id = self.submission;
        batch.load_submissions(&[id]).await?;
        let unknown = || NotFound.on("submissionId", format!("there is no submission {id}"));
        let mut submission = batch.ledgers.submissions.get(id).cloned().ok_or_else(unknown)?;
        let author = batch.stored_user(submission.author).await?.clone();
        let (status, kind) = match self.approves {
            true => (SubmissionStatus::Approved, ActionKind::ApproveSubmission),
            false => (SubmissionStatus::Rejected, ActionKind::RejectSubmission),
        };
        if !author.exists() {
            return Err(unknown());
        }
        if submission.status == status {
            return Ok(submission);
        }
        let waiting =
            submission.proposal.clone().filter(|_| submission.status == SubmissionStatus::Waiting);
        let proposal = waiting.ok_or_else(|| {
            NotAllowed.on("submissionId", "it has already been decided the other way")
        })?;

        let mut deed = Deed {
            note: self.note.clone(),
            reason: self.note.clone(),
            ..Deed::new(kind, author.id)
        };
        if self.approves {
            author
                .authorize()
                .map_err(|_| NotAllowed.on("submissionId", "its author is suspended"))?;
            (deed.post, deed.comment) = make(&proposal, author.id, batch).await?;
            (submission.post, submission.comment, submission.proposal) =
                (deed.post, deed.comment, None);
        } else {
            deed.evidence = batch.keep(Evidence::of_proposal(&proposal, &author));
        }
        (submission.status, submission.settled_at) = (status, Some(batch.now()));
        if !Attachment::pictures(proposal.attachments()).is_empty() {
            batch.release_pictures((HolderKind::Submission, id.0));
        }
        submission.note.clone_from(&self.note);
        batch.ledgers.submissions.set(id, submission.clone());
        batch.record(self.by, deed).await?;
        Ok(submission)
    }
}

/// As if its author had sent it now, so it takes a new id and time, and no poller misses it.
async fn make(
    proposal: &Proposal,
    author: UserId,
    batch: &mut Batch,
) -> Result<(Option<PostId>, Option<CommentId>)> {
    Ok(match proposal {
        Proposal::Post(draft) => (Some(PostId(draft.make(author, batch).await?)), None),
        Proposal::Edit(edit) => (Some(PostId(edit.make(author, batch).await?)), None),
        Proposal::Comment(draft) => {
            (Some(draft.post), Some(CommentId(draft.make(author, batch).await?)))
        }
    })
}
