//! Filing reports, and settling them.

use super::{Batch, Command, Needs};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    About, Accused, EventKind, Post, PostId, Report, ReportId, ReportStatus, Result, UserId,
};

#[derive(Clone, Copy)]
pub enum Reported {
    User(UserId),
    Post(PostId),
}

/// Filing the same report while it is open changes nothing.
pub struct FileReport {
    pub reporter: UserId,
    pub about: Reported,
    pub reason: String,
}

impl Command for FileReport {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.reporter)
    }

    fn foresee(&self, needs: &mut Needs) {
        match self.about {
            Reported::User(user) => {
                needs.users.push(user);
                needs.filings.push((self.reporter, (user, None)));
            }
            Reported::Post(post) => {
                needs.posts.push((self.reporter, post));
                needs.reported_posts.push((self.reporter, post));
            }
        }
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let reporter = self.reporter;
        let accused @ (user, post) = match self.about {
            Reported::User(user) => (batch.existing_user(user).await?.id, None),
            Reported::Post(post) => {
                (batch.live_post(reporter, post).await?.entry().author, Some(post))
            }
        };
        if user == reporter {
            return Err(NotAllowed.on(None, "you cannot report yourself"));
        }
        batch.load_filings(&[(reporter, accused)]).await?;
        let is_same =
            |it: &Report| it.is_open() && (it.reporter, it.user, it.post) == (reporter, user, post);
        if !batch.ledgers.reports.values().any(is_same) {
            let (id, reason, created_at) =
                (ReportId(batch.next_row_id()), self.reason.clone(), batch.now());
            let status = ReportStatus::Open;
            batch
                .ledgers
                .reports
                .set(id, Report { id, reporter, user, post, reason, created_at, status });
            batch
                .emit(EventKind::Reported, About { post, detail: Some(id.0), ..About::user(user) });
        }
        Ok(())
    }
}

impl Batch {
    pub(super) async fn load_reports(&mut self, ids: &[ReportId]) -> Result<()> {
        let unread = self.ledgers.reports.unread(ids);
        let found = self.saved().reports_numbered(&unread).await?;
        self.remember_reports(&unread, found);
        Ok(())
    }

    /// The open reports that these people have filed about those.
    pub(super) async fn load_filings(&mut self, filings: &[(UserId, Accused)]) -> Result<()> {
        let mut unread = filings.to_vec();
        unread.retain(|&filing| self.ledgers.filings.insert(filing));
        let found = self.saved().open_reports(&unread).await?;
        self.remember_reports(&[], found);
        Ok(())
    }

    fn remember_reports(&mut self, ids: &[ReportId], mut found: Vec<Report>) {
        for report in &mut found {
            if self.unsaved.settled.iter().any(|&accused| report.is_about(accused)) {
                report.status = ReportStatus::Resolved;
            }
        }
        self.ledgers.reports.remember(ids, found.into_iter().map(|it| (it.id, it)));
    }

    /// The posts must have been loaded.
    pub(super) async fn load_whether_reported(&mut self, ids: &[PostId]) -> Result<()> {
        let unread = self.ledgers.reported.unread(ids);
        let posts = unread.iter().filter_map(|&id| Some((self.posts.get(id)?.author?, id)));
        let found = self.saved().reported_among(&posts.collect::<Vec<_>>()).await?;
        self.ledgers.reported.remember(&unread, found.into_iter().map(|id| (id, ())));
        Ok(())
    }

    pub(super) async fn is_reported(&mut self, post: &Post) -> Result<bool> {
        self.load_whether_reported(&[post.id]).await?;
        Ok(self.ledgers.reported.get(post.id).is_some()
            || self.ledgers.reports.values().any(|it| it.post == Some(post.id)))
    }

    pub(super) fn resolve_reports(&mut self, accused: Accused) {
        self.unsaved.settled.push(accused);
        let held = self.ledgers.reports.values().filter(|it| it.is_about(accused));
        for report in held.cloned().collect::<Vec<_>>() {
            self.ledgers
                .reports
                .set(report.id, Report { status: ReportStatus::Resolved, ..report });
        }
    }
}
