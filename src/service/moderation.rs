//! Reporting, and the work of admins.

use super::{Caller, input, stored_page};
use crate::model::{
    Error, ModerationAction, Page, PageRequest, Report, ReportId, ReportStatus, Result, UserId,
};
use crate::writer::moderation::{Act, Moderate};
use crate::writer::report::{FileReport, Reported};

const MAX_NOTE: usize = 1_000;

impl Caller {
    pub async fn file_report(&self, about: Reported, reason: &str) -> Result<()> {
        let reporter = self.signed_in()?.user;
        self.write(FileReport {
            reporter,
            about,
            reason: input::required("reason", reason, MAX_NOTE)?,
        })
        .await
    }

    pub async fn moderate(&self, act: Act, note: Option<&str>) -> Result<()> {
        let admin = self.admin().await?;
        self.write(Moderate {
            admin,
            act,
            note: input::optional("note", note.unwrap_or_default(), MAX_NOTE)?,
        })
        .await
    }

    pub async fn report(&self, id: ReportId) -> Result<Option<Report>> {
        self.admin().await?;
        Ok(self.store().reports_numbered(&[id]).await?.pop())
    }

    pub async fn reports(
        &self,
        status: ReportStatus,
        request: PageRequest,
    ) -> Result<Page<Report>> {
        self.admin().await?;
        stored_page(request, |scan| self.store().reports(status, scan)).await
    }

    pub async fn moderation_log(&self, request: PageRequest) -> Result<Page<ModerationAction>> {
        self.admin().await?;
        stored_page(request, |scan| self.store().moderation_actions(scan)).await
    }

    async fn admin(&self) -> Result<UserId> {
        let id = self.signed_in()?.user;
        self.user(id)
            .await?
            .ok_or(Error::Unauthenticated("this account has been deleted"))?
            .authorize_admin()?;
        Ok(id)
    }
}
