//! Reporting, and the work of moderators.

mod evidence;
mod review;
mod suspension;
mod word;

use super::{Caller, input, stored_page};
use crate::model::{
    Accused, ActionKind, Authority, Error, KeyScope, ModerationAction, Notice, Notification,
    NotificationKind, Page, PageRequest, Report, ReportId, ReportStatus, Result, Role, Submission,
};
use crate::writer::moderation::report::FileReport;
use crate::writer::moderation::{Act, Moderate};

impl Caller {
    pub async fn file_report(&self, accused: Accused, reason: &str) -> Result<()> {
        let reporter = self.signed_in()?.user;
        self.write(FileReport {
            reporter,
            accused,
            reason: input::required("reason", reason, input::MAX_NOTE)?,
        })
        .await
    }

    pub async fn moderate(&self, act: Act, note: Option<&str>, reason: Option<&str>) -> Result<()> {
        let by = self.authority_as(KeyScope::Moderate)?;
        self.write(Moderate {
            by,
            act,
            note: input::note("note", note)?,
            reason: input::note("reason", reason)?,
        })
        .await
    }

    pub async fn report(&self, id: ReportId) -> Result<Option<Report>> {
        let report = self.store().reports_numbered(&[id]).await?.pop();
        self.must_moderate(report.as_ref().and_then(|it| it.community)).await.map(|()| report)
    }

    pub async fn reports(
        &self,
        status: ReportStatus,
        request: PageRequest,
    ) -> Result<Page<Report>> {
        self.moderator().await?;
        stored_page(request, |scan| self.store().reports(status, scan)).await
    }

    pub async fn moderation_log(
        &self,
        kinds: Option<&[ActionKind]>,
        request: PageRequest,
    ) -> Result<Page<ModerationAction>> {
        self.moderator().await?;
        stored_page(request, |scan| self.store().moderation_actions(kinds, scan)).await
    }

    /// What a notification of the viewer's tells of.
    pub async fn notice(&self, notification: &Notification) -> Result<Option<Notice>> {
        let id =
            notification.cause.action.filter(|_| notification.kind == NotificationKind::Moderated);
        let Some(id) = id else { return Ok(None) };
        Ok(self.loaders().uncached.action(id).await?.map(|it| Notice::from(it.deed)))
    }

    pub async fn submission_told_of(&self, notice: &Notice) -> Result<Option<Submission>> {
        let Some(id) = notice.submission else { return Ok(None) };
        self.loaders().uncached.submission(id).await
    }

    /// The viewer's own words, for as long as anything keeps them.
    pub async fn words_told_of(&self, notice: &Notice) -> Result<Option<String>> {
        if let Some(submission) = self.submission_told_of(notice).await? {
            return self.content_of(&submission).await.map(Some);
        }
        let Some(id) = notice.own_words else { return Ok(notice.closed.clone()) };
        Ok(self.loaders().uncached.evidence(id).await?.map(|it| it.content))
    }

    /// The site's, an admin, or a key that may do what they do.
    pub async fn moderator(&self) -> Result<Authority> {
        self.authority(KeyScope::Moderate, Role::Moderator).await
    }

    pub async fn is_moderator(&self) -> Result<bool> {
        match self.moderator().await {
            Err(error) if !error.is_refusal() => Err(error),
            outcome => Ok(outcome.is_ok()),
        }
    }

    /// A user with this role on the site, or a key with this scope.
    pub(super) async fn authority(&self, scope: KeyScope, needed: Role) -> Result<Authority> {
        let by = self.authority_as(scope)?;
        if let Some(id) = by.admin {
            let user = self.user(id).await?;
            user.ok_or(Error::Unauthenticated("this account has been deleted"))?
                .authorize_as(needed)?;
        }
        Ok(by)
    }

    /// Any user, whose role the writer will judge, or a key with this scope.
    pub(super) fn authority_as(&self, scope: KeyScope) -> Result<Authority> {
        match self.viewer() {
            None => self.key_with(scope).map(Authority::key),
            admin => Ok(Authority { admin, key: self.key_id() }),
        }
    }
}
