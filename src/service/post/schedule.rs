//! Scheduled posts, and withdrawing what has not been published.

use futures_util::future::join_all;

use crate::model::{
    Notification, NotificationKind, Proposal, Result, Submission, SubmissionId, Timestamp,
};
use crate::service::{Caller, Services, input};
use crate::writer::post::schedule::{SendScheduled, Withdraw};

const POSTS_PER_STEP: u64 = 256;

impl Services {
    /// Those that are due, in order, and together, so that they share a batch.
    pub(in crate::service) async fn send_scheduled(&self) -> Result<Option<Timestamp>> {
        let mut due = self.database.log.next_scheduled(POSTS_PER_STEP).await?;
        let (next, now) = (due.first().and_then(|it| it.publish_at), Timestamp::now());
        due.retain(|it| it.publish_at <= Some(now));
        if due.is_empty() {
            return Ok(next);
        }
        // A word that another node has just listed counts.
        self.log.current_watermark().await?;
        self.loaders.users.many(&Vec::from_iter(due.iter().map(|it| it.author))).await?;
        let mut sends = Vec::new();
        for Submission { id, author, proposal, .. } in due {
            let Some(Proposal::Post(draft)) = proposal else { continue };
            let length = input::optional("content", &draft.content, self.policy.max_post_length);
            let publish = self.screened_publish(author, draft).await?;
            sends.push(SendScheduled { id, checked: length.and(Ok(publish)) });
        }
        join_all(sends.into_iter().map(|it| self.writer.run(it)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        Ok(next)
    }
}

impl Caller {
    pub async fn withdraw_submission(&self, id: SubmissionId) -> Result<Submission> {
        self.write(Withdraw { user: self.signed_in()?.user, id }).await
    }

    pub async fn unsent_told_of(&self, notification: &Notification) -> Result<Option<Submission>> {
        let id =
            notification.cause.action.filter(|_| notification.kind == NotificationKind::NotSent);
        let Some(id) = id else { return Ok(None) };
        self.loaders().uncached.submission(id.into()).await
    }
}
