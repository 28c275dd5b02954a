//! Publishing through the word list and the review queue, and the work of reviewers.

use crate::config::ReviewMode;
use crate::model::{
    Page, PageRequest, Proposal, Reach, Result, Role, Scan, Submission, SubmissionId,
    SubmissionStatus, Timestamp, UserId,
};
use crate::service::{Caller, Services, input, stored_page};
use crate::text::{Screened, Worded};
use crate::writer::CancelSend;
use crate::writer::moderation::review::{RejectLapsed, Review};
use crate::writer::publish::{Publish, Publishable, Published};

const SUBMISSIONS_PER_STEP: usize = 256;

impl Services {
    /// By the word list and `--review` as they are now.
    pub(in crate::service) async fn screened_publish<P: Worded>(
        &self,
        author: UserId,
        draft: P,
    ) -> Result<Publish<P>> {
        let safety = &self.policy.safety;
        let is_new = |since| Timestamp::now().since(since) < safety.new_account_age;
        let is_under_review = safety.review != ReviewMode::Off
            && self.loaders.users.one(author).await?.is_some_and(|user| {
                user.role == Role::Member
                    && (safety.review == ReviewMode::All || is_new(user.created_at))
            });
        let draft = self.loaders.words.current().await?.screen(draft);
        Ok(Publish { author, draft, is_under_review, publish_at: None, idempotency_key: None })
    }

    /// Takes what could never be approved out of the queue.
    pub async fn reject_lapsed(&self) -> Result<()> {
        let (store, mut scan) = (&self.database.reads, Scan::newest(SUBMISSIONS_PER_STEP));
        loop {
            let waiting = store.submissions(None, &[SubmissionStatus::Waiting], scan).await?;
            let Some(&(last, _)) = waiting.last() else { return Ok(()) };
            scan.span = scan.span.past(last, scan.direction);
            let may_lapse = |it: &Proposal| it.target().is_some() || !it.poll_options().is_empty();
            let ids = Vec::from_iter(
                waiting
                    .iter()
                    .map(|it| &it.1)
                    .filter(|it| it.proposal.iter().any(may_lapse))
                    .map(|it| it.id),
            );
            if !ids.is_empty() {
                self.writer.step(RejectLapsed(ids)).await?;
            }
        }
    }
}

impl Caller {
    pub(in crate::service) async fn screen<T: Worded>(&self, value: T) -> Result<Screened<T>> {
        Ok(self.loaders().words.current().await?.screen(value))
    }

    pub(in crate::service) async fn propose<P: Publishable + Worded>(
        &self,
        draft: P,
        publish_at: Option<Timestamp>,
        idempotency_key: Option<String>,
    ) -> Result<Published<P::Made>> {
        let author = self.signed_in()?.user;
        input::idempotency_key(idempotency_key.as_deref())?;
        let publish = self.services.screened_publish(author, draft).await?;
        self.write(Publish { publish_at, idempotency_key, ..publish }).await
    }

    pub async fn cancel_send(&self, idempotency_key: String) -> Result<bool> {
        let author = self.signed_in()?.user;
        input::idempotency_key(Some(&idempotency_key))?;
        self.write(CancelSend(author, idempotency_key)).await
    }

    pub async fn review(
        &self,
        submission: SubmissionId,
        approves: bool,
        note: Option<&str>,
    ) -> Result<Submission> {
        let by = self.moderator().await?;
        let screened = match self.submission(submission).await?.and_then(|it| it.proposal) {
            Some(proposal) if approves => Some(self.screen(proposal).await?),
            _ => None,
        };
        let note = input::note("note", note)?;
        self.write(Review { by, submission, approves, screened, note }).await
    }

    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        self.moderator().await?;
        Ok(self.loaders().uncached.submission(id).await?.filter(|it| it.status.is_for_moderators()))
    }

    /// Once it is approved, that of what it made, as far as the viewer may see that.
    pub async fn content_of(&self, submission: &Submission) -> Result<String> {
        let content = match (&submission.proposal, submission.comment, submission.post) {
            (Some(proposal), ..) => Some(proposal.content().into()),
            (_, Some(id), _) => self.comment(id, Reach::Asked).await?.map(|it| it.content.clone()),
            (_, _, Some(id)) => self.post(id, Reach::Asked).await?.map(|it| it.content.clone()),
            _ => None,
        };
        Ok(content.as_deref().unwrap_or_default().to_owned())
    }

    pub async fn submissions(
        &self,
        status: SubmissionStatus,
        request: PageRequest,
    ) -> Result<Page<Submission>> {
        self.moderator().await?;
        let status = Some(status).filter(|it| it.is_for_moderators());
        let statuses = status.as_slice();
        stored_page(request, |scan| self.store().submissions(None, statuses, scan)).await
    }

    pub async fn own_submissions(
        &self,
        owner: UserId,
        status: Option<SubmissionStatus>,
        request: PageRequest,
    ) -> Result<Page<Submission>> {
        self.must_be(owner)?;
        let read = |scan| self.loaders().uncached.submissions(owner, status, scan);
        let page = stored_page(request, read).await?;
        // No one is answered when a scheduled post is sent, so this page is the acknowledgement.
        self.services.log.acknowledge_reads().await?;
        Ok(page)
    }
}
