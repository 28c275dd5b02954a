//! Reporting, and the work of admins.

use super::{Caller, input, stored_page};
use crate::model::{
    Accused, ActionKind, Authority, Deed, Error, KeyScope, ModerationAction, Notification, Page,
    PageRequest, Report, ReportId, ReportStatus, Result,
};
use crate::writer::moderation::{Act, Moderate};
use crate::writer::report::FileReport;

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
        let by = self.moderator().await?;
        self.write(Moderate {
            by,
            act,
            note: input::note("note", note)?,
            reason: input::note("reason", reason)?,
        })
        .await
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

    /// What a notification of the viewer's tells of, less what is only for admins.
    pub async fn deed_told_by(&self, notification: &Notification) -> Result<Option<Deed>> {
        let Some(id) = notification.cause.action else { return Ok(None) };
        let deed = self.uncached().action(id).await?.map(|action| action.deed);
        Ok(deed.map(|deed| Deed { note: String::new(), evidence: None, ..deed }))
    }

    pub async fn moderator(&self) -> Result<Authority> {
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
