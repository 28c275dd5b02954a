//! The one way in for what people write: it is made, held for review, scheduled, or refused.

use serde::Serialize;

use super::effects::receipt::Request;
use super::{Batch, Command};
use crate::model::RejectionCode::{Invalid, NotAllowed, TooLong};
use crate::model::{
    Limit, Proposal, Result, Submission, SubmissionId, SubmissionStatus, Timestamp, UserId,
};
use crate::text::Screened;

/// Something that can be published, now or once it is approved.
pub trait Publishable: Send + Sync + 'static {
    type Made: Send + 'static;

    /// What tells a retry from another request. Stored keys depend on it.
    fn fingerprint(&self) -> impl Serialize;

    /// Whether no one but its author could ever see it, so that there is nothing to review.
    fn is_private(&self) -> bool {
        false
    }

    /// Refuses what would not suit being published at `start`.
    fn check_times(&self, _start: Timestamp) -> Result<()> {
        Ok(())
    }

    /// Whether making it would change nothing, so that there is nothing to review.
    fn is_idle(&self, _author: UserId, _: &mut Batch) -> impl Future<Output = Result<bool>> + Send {
        async { Ok(false) }
    }

    /// What already has its external id. That is the answer, whatever else the request says.
    fn made_before(
        &self,
        _author: UserId,
        _: &mut Batch,
    ) -> impl Future<Output = Result<Option<i64>>> + Send {
        async { Ok(None) }
    }

    /// What to hold for review. It refuses what `make` would, and changes nothing.
    fn proposal(
        &self,
        author: UserId,
        batch: &mut Batch,
    ) -> impl Future<Output = Result<Proposal>> + Send;

    /// Returns the id of what it made.
    fn make(&self, author: UserId, batch: &mut Batch) -> impl Future<Output = Result<i64>> + Send;

    fn recall(
        id: i64,
        author: UserId,
        batch: &mut Batch,
    ) -> impl Future<Output = Result<Self::Made>> + Send;
}

pub enum Published<T> {
    Made(T),
    /// For review, or until its time.
    Held(Box<Submission>),
}

pub struct Publish<P> {
    pub author: UserId,
    pub draft: Screened<P>,
    /// Whether `--review` holds whatever this author writes.
    pub is_under_review: bool,
    pub publish_at: Option<Timestamp>,
    pub idempotency_key: Option<String>,
}

impl<P: Publishable> Command for Publish<P> {
    type Output = Published<P::Made>;

    fn actor(&self) -> Option<UserId> {
        Some(self.author)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Self::Output> {
        let Self { author, ref draft, .. } = *self;
        if let Some(id) = draft.made_before(author, batch).await? {
            return P::recall(id, author, batch).await.map(Published::Made);
        }
        let key = self.idempotency_key.as_deref();
        let request = match self.publish_at {
            None => Request::new(author, key, &draft.fingerprint())?,
            Some(at) => Request::new(author, key, &(draft.fingerprint(), at))?,
        };
        // A retry is answered as its first try was, whatever the rules have become.
        let id = match request.made_earlier(batch).await? {
            Some(id) => id,
            None => {
                let id = self.carry_out(batch).await?;
                request.record(batch, id);
                id
            }
        };
        if id >= 0 {
            return P::recall(id, author, batch).await.map(Published::Made);
        }
        let submission = batch.get(|it| &mut it.submissions, &SubmissionId(-id)).await?.cloned();
        let submission = match submission.as_ref().map(|it| it.status) {
            Some(SubmissionStatus::Withdrawn) => {
                return Err(NotAllowed.on(None, "this was withdrawn"));
            }
            Some(SubmissionStatus::Failed) => {
                return Err(NotAllowed.on(None, "this was scheduled, and could not be sent"));
            }
            status => submission.filter(|_| status != Some(SubmissionStatus::Rejected)),
        };
        let submission = submission
            .ok_or_else(|| NotAllowed.on(None, "this was held for review, and rejected"))?;
        match submission.comment.map(i64::from).or(submission.post.map(i64::from)) {
            Some(id) => P::recall(id, author, batch).await.map(Published::Made),
            None => Ok(Published::Held(submission.into())),
        }
    }
}

impl<P: Publishable> Publish<P> {
    pub(super) fn is_held(&self) -> Result<bool> {
        Ok((self.draft.must_be_held()? || self.is_under_review) && !self.draft.is_private())
    }

    async fn submit(&self, status: SubmissionStatus, batch: &mut Batch) -> Result<i64> {
        let proposal = self.draft.proposal(self.author, batch).await?;
        batch.confirm_room(self.author, status).await?;
        Ok(batch.add_submission(self.author, proposal, self.publish_at, status).id.0)
    }

    /// The id of what it made, or minus that of its submission.
    async fn carry_out(&self, batch: &mut Batch) -> Result<i64> {
        let (Self { author, draft, publish_at, .. }, now) = (self, batch.now());
        if publish_at.is_some_and(|at| at <= now) {
            return Err(Invalid.on("publishAt", "publishAt must be in the future"));
        }
        if publish_at.is_some_and(|at| at.since(now) > Submission::LONGEST_WAIT) {
            let refusal = TooLong.on("publishAt", "publishAt can be at most 90 days ahead");
            return Err(refusal.at_limit(Limit::Seconds, Submission::LONGEST_WAIT.as_secs()));
        }
        draft.check_times(publish_at.unwrap_or(now))?;
        Ok(match self.is_held()? {
            _ if publish_at.is_some() => -self.submit(SubmissionStatus::Scheduled, batch).await?,
            true if !draft.is_idle(*author, batch).await? => {
                -self.submit(SubmissionStatus::Waiting, batch).await?
            }
            _ => draft.make(*author, batch).await?,
        })
    }
}
