//! Approving and rejecting what is held.

use crate::model::ActionKind::{ApproveSubmission, RejectSubmission};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::SubmissionStatus::{Approved, Rejected, Waiting};
use crate::model::{
    Authority, Comment, CommentDraft, CommentId, Deed, Draft, Evidence, Post, PostId, Proposal,
    Result, Role, Submission, SubmissionId, SubmissionStatus, UserId,
};
use crate::text::Screened;
use crate::writer::publish::Publishable;
use crate::writer::{Batch, Command};

/// Doing the same twice changes nothing.
pub struct Review {
    pub by: Authority,
    pub submission: SubmissionId,
    pub approves: bool,
    /// What it proposes, by the word list as it is now. A proposal never changes.
    pub screened: Option<Screened<Proposal>>,
    /// Shown to the submission's author.
    pub note: String,
}

impl Command for Review {
    type Output = Submission;

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<Submission> {
        batch.confirm(self.by, Role::Moderator).await?;
        let id = self.submission;
        batch.load(|it| &mut it.submissions, &[id]).await?;
        let unknown = || {
            NotFound.on(
                "submissionId",
                format!("there is no submission {id}, or its author withdrew it"),
            )
        };
        let submission = batch.rows.submissions.get(&id).filter(|it| it.status.is_for_moderators());
        let mut submission = submission.cloned().ok_or_else(unknown)?;
        let author = batch.stored_user(submission.author).await?.clone();
        if !author.exists() {
            return Err(unknown());
        }
        batch.confirm_over(self.by, None, Some(author.id)).await?;
        let wanted = if self.approves { Approved } else { Rejected };
        if submission.status == wanted {
            return Ok(submission);
        }
        let Some(proposal) = submission.proposal.clone().filter(|_| submission.status == Waiting)
        else {
            return Err(NotAllowed.on("submissionId", "it has already been decided the other way"));
        };
        if !self.approves {
            let mut evidence = Evidence::of_proposal(&proposal, &author);
            if let Proposal::Post(Draft { parent: Some(parent), .. }) = proposal {
                let source = batch.post(parent).await?.and_then(|it| it.source);
                evidence.quoted = batch.quoted([Some(parent), source], None).await?;
            }
            let evidence = batch.keep(evidence);
            return settle(batch, submission, Rejected, self.by, &self.note, evidence).await;
        }
        if let Some(lapsed) = lapse(batch, &submission).await? {
            return Ok(lapsed);
        }
        author.authorize().map_err(|_| NotAllowed.on("submissionId", "its author is suspended"))?;
        self.screened.as_ref().map(Screened::must_be_held).transpose()?;
        (submission.post, submission.comment) = make(&proposal, author.id, batch).await?;
        settle(batch, submission, Approved, self.by, &self.note, None).await
    }
}

/// Rejects those of these submissions that wait, and could never be approved.
pub struct RejectLapsed(pub Vec<SubmissionId>);

impl Command for RejectLapsed {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        for id in &self.0 {
            let submission = batch.get(|it| &mut it.submissions, id).await?;
            if let Some(waiting) = submission.filter(|it| it.status == Waiting).cloned() {
                lapse(batch, &waiting).await?;
            }
        }
        Ok(())
    }
}

/// Returns it as rejected, if it could never be approved.
async fn lapse(batch: &mut Batch, waiting: &Submission) -> Result<Option<Submission>> {
    let Some(proposal) = &waiting.proposal else { return Ok(None) };
    let Some(reason) = dead_end(batch, proposal, waiting.author).await? else { return Ok(None) };
    settle(batch, waiting.clone(), Rejected, Authority::default(), reason, None).await.map(Some)
}

async fn dead_end(
    batch: &mut Batch,
    proposal: &Proposal,
    author: UserId,
) -> Result<Option<&'static str>> {
    if matches!(proposal, Proposal::Post(Draft { poll: Some(poll), .. }) if poll.ends_at <= batch.now())
    {
        return Ok(Some("Its poll has ended."));
    }
    let Some(target) = proposal.target() else { return Ok(None) };
    let Some(post) = lasting_post(batch, author, target).await? else {
        return Ok(Some("The post that it is about is gone."));
    };
    Ok(match proposal {
        Proposal::Edit(edit)
            if post.has_votes() && !edit.applied_to(&post).asks_the_same_as(&post) =>
        {
            Some("Its poll has votes.")
        }
        Proposal::Edit(edit) => edit.is_overtaken(&post).then_some("A later edit was published."),
        Proposal::Comment(CommentDraft { parent: None, .. }) => None,
        Proposal::Comment(CommentDraft { parent: Some(parent), .. }) => {
            let parent = batch.get(|it| &mut it.comments, parent).await?;
            (!parent.is_some_and(Comment::is_live))
                .then_some("The comment that it answers is gone.")
        }
        Proposal::Post(_) => {
            let original = lasting_post(batch, author, post.source.unwrap_or(target)).await?;
            let is_public = original.is_some_and(|it| it.audience.max(post.audience).is_public());
            (!is_public).then_some("The post can no longer be reposted.")
        }
    })
}

/// A post that is only hidden by a suspension lasts. One that the viewer has lost does not, or they
/// would learn when it is deleted.
async fn lasting_post(batch: &mut Batch, viewer: UserId, id: PostId) -> Result<Option<Post>> {
    let is_known = batch.seen_post(viewer, id).await?.is_some();
    Ok(batch.post(id).await?.filter(|it| is_known && it.is_live()).cloned())
}

async fn settle(
    batch: &mut Batch,
    submission: Submission,
    status: SubmissionStatus,
    by: Authority,
    note: &str,
    evidence: Option<i64>,
) -> Result<Submission> {
    let Submission { id, author, post, comment, .. } = submission;
    let submission =
        batch.move_submission(Submission { note: note.to_owned(), ..submission }, status);
    let kind = if status == Approved { ApproveSubmission } else { RejectSubmission };
    let (note, reason) = (note.to_owned(), note.to_owned());
    let deed = Deed { post, comment, evidence, note, reason, ..Deed::new(kind, author) };
    batch.record(by, Deed { submission: Some(id), ..deed }).await.map(|()| submission)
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
