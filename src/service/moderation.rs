//! Reporting, and the work of admins.

use super::{Caller, input, stored_page};
use crate::model::{
    ActionKind, Authority, Error, KeyScope, ModerationAction, Page, PageRequest, Report, ReportId,
    ReportStatus, Result,
};
use crate::writer::moderation::{Act, Moderate};
use crate::writer::report::{FileReport, Reported};

impl Caller {
    pub async fn file_report(&self, about: Reported, reason: &str) -> Result<()> {
        let reporter = self.signed_in()?.user;
        self.write(FileReport {
            reporter,
            about,
            reason: input::required("reason", reason, input::MAX_NOTE)?,
        })
        .await
    }

    pub async fn moderate(&self, act: Act, note: Option<&str>) -> Result<()> {
        let by = self.moderator().await?;
        self.write(Moderate { by, act, note: input::note(note)? }).await
    }

    pub async fn report(&self, id: ReportId) -> Result<Option<Report>> {
        self.moderator().await?;
        Ok(self.store().reports_numbered(&[id]).await?.pop())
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

    pub(super) async fn moderator(&self) -> Result<Authority> {
        self.authority(KeyScope::Moderate).await
    }

    /// An admin, or a key with this scope.
    pub(super) async fn authority(&self, scope: KeyScope) -> Result<Authority> {
        if self.viewer().is_none() {
            return self.key_with(scope).map(Authority::key);
        }
        let id = self.signed_in()?.user;
        self.user(id)
            .await?
            .ok_or(Error::Unauthenticated("this account has been deleted"))?
            .authorize_admin()?;
        Ok(Authority { admin: Some(id), key: self.key_id() })
    }
}
