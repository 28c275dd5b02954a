//! Sending a scheduled post, and taking back what has not been published.

use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::SubmissionStatus::{Failed, Scheduled, Sent, Waiting, Withdrawn};
use crate::model::{
    Cause, Draft, Error, NotificationKind, PostId, Result, Submission, SubmissionId, UserId,
};
use crate::writer::publish::{Publish, Publishable};
use crate::writer::{Batch, Command};

/// Publishes it, holds it for review, or tells its author why not. It does nothing unless it is
/// still scheduled and is due, so any number of nodes may try.
pub struct SendScheduled {
    pub id: SubmissionId,
    /// What it proposes, by the rules as they are now, or why those refuse it.
    pub checked: Result<Publish<Draft>>,
}

impl Command for SendScheduled {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let now = batch.now();
        let stored = batch.get(|it| &mut it.submissions, &self.id).await?;
        let is_due = |it: &&Submission| it.status == Scheduled && it.publish_at <= Some(now);
        let Some(submission) = stored.filter(is_due).cloned() else { return Ok(()) };
        match self.send(submission.clone(), batch).await {
            Err(refusal) if refusal.is_refusal() => {
                let cause = Cause { action: Some(self.id.0), ..Cause::by(UserId::NOBODY, None) };
                batch.notify(cause, vec![(submission.author, NotificationKind::NotSent)]).await?;
                batch.move_submission(
                    Submission { note: refusal.to_string(), ..submission },
                    Failed,
                );
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl SendScheduled {
    async fn send(&self, submission: Submission, batch: &mut Batch) -> Result<()> {
        let publish = self.checked.as_ref().map_err(Error::clone)?;
        batch.authorize(publish.author).await?;
        if publish.is_held()? {
            let proposal = Some(publish.draft.proposal(publish.author, batch).await?);
            batch.confirm_room(publish.author, Waiting).await?;
            batch.move_submission(Submission { proposal, ..submission }, Waiting);
            return Ok(());
        }
        let post = Some(PostId(publish.draft.make(publish.author, batch).await?));
        batch.move_submission(Submission { post, ..submission }, Sent);
        Ok(())
    }
}

/// Doing it twice changes nothing.
pub struct Withdraw {
    pub user: UserId,
    pub id: SubmissionId,
}

impl Command for Withdraw {
    type Output = Submission;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Submission> {
        let stored = batch.get(|it| &mut it.submissions, &self.id).await?;
        let own = stored.filter(|it| it.author == self.user).cloned();
        let submission =
            own.ok_or_else(|| NotFound.on("submissionId", "you have no such submission"))?;
        match submission.status {
            Withdrawn => Ok(submission),
            Waiting | Scheduled | Failed => Ok(batch.move_submission(submission, Withdrawn)),
            _ => Err(NotAllowed.on("submissionId", "it has been published or rejected already")),
        }
    }
}
