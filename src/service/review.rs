//! Publishing through the word list and the review queue, and the work of reviewers.

use super::{Caller, input, stored_page};
use crate::config::ReviewMode;
use crate::model::{
    Page, PageRequest, Result, Submission, SubmissionId, SubmissionStatus, Timestamp, UserId,
};
use crate::text::{Screened, Worded};
use crate::writer::publish::{Publish, Publishable, Published};
use crate::writer::review::Review;

impl Caller {
    pub(super) async fn screen<T: Worded>(&self, value: T) -> Result<Screened<T>> {
        Ok(self.loaders().words.current().await?.screen(value))
    }

    pub(super) async fn propose<P: Publishable + Worded>(
        &self,
        draft: P,
        idempotency_key: Option<String>,
    ) -> Result<Published<P::Made>> {
        let author = self.signed_in()?.user;
        input::idempotency_key(idempotency_key.as_deref())?;
        let (draft, is_under_review) =
            (self.screen(draft).await?, self.is_under_review(author).await?);
        self.write(Publish { author, draft, is_under_review, idempotency_key }).await
    }

    async fn is_under_review(&self, author: UserId) -> Result<bool> {
        let safety = &self.policy().safety;
        let is_new = |since| Timestamp::now().since(since) < safety.new_account_age;
        Ok(safety.review != ReviewMode::Off
            && self.user(author).await?.is_some_and(|user| {
                !user.is_admin && (safety.review == ReviewMode::All || is_new(user.created_at))
            }))
    }

    pub async fn review(
        &self,
        submission: SubmissionId,
        approves: bool,
        note: Option<&str>,
    ) -> Result<Submission> {
        let by = self.moderator().await?;
        self.write(Review { by, submission, approves, note: input::note("note", note)? }).await
    }

    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        self.moderator().await?;
        self.uncached().submission(id).await
    }

    pub async fn submissions(
        &self,
        status: SubmissionStatus,
        request: PageRequest,
    ) -> Result<Page<Submission>> {
        self.moderator().await?;
        let statuses = &[status];
        stored_page(request, |scan| self.store().submissions(None, statuses, scan)).await
    }

    pub async fn own_submissions(
        &self,
        owner: UserId,
        request: PageRequest,
    ) -> Result<Page<Submission>> {
        self.must_be(owner)?;
        stored_page(request, |scan| self.uncached().submissions(owner, scan)).await
    }
}
