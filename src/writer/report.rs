//! Filing reports, and settling them.

use super::comment::no_such_comment;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    About, Accused, EventKind, Evidence, Report, ReportId, ReportStatus, Result, UserId,
};

const MAX_OPEN_ABOUT_ONE_THING: usize = 10;

/// Filing the same report again, in the same words and of the same text, changes nothing while it is open.
pub struct FileReport {
    pub reporter: UserId,
    pub accused: Accused,
    pub reason: String,
}

impl Command for FileReport {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.reporter)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.filings.push((self.reporter, self.accused));
        match self.accused {
            Accused::User(user) => needs.users.push(user),
            Accused::Post(post) => needs.posts.push((self.reporter, post)),
            Accused::Comment(comment) => needs.comments.push((self.reporter, comment)),
        }
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { reporter, accused, ref reason } = *self;
        let (user, post, comment, evidence) = match accused {
            Accused::User(user) => {
                (user, None, None, Evidence::of_profile(batch.existing_user(user).await?))
            }
            Accused::Post(id) => {
                let post = batch.live_post(reporter, id).await?;
                let author = batch.stored_user(post.entry().author).await?;
                (author.id, Some(id), None, Evidence::of_post(&post, author))
            }
            Accused::Comment(id) => {
                let (comment, post) = batch.comment_and_post(id).await?;
                let is_shown =
                    batch.seen_post(reporter, post.id).await?.is_some_and(|it| it.is_live());
                let author = batch.stored_user(comment.author).await?;
                if !is_shown || !comment.is_live() || author.status.is_barred() {
                    return Err(no_such_comment(id));
                }
                (author.id, Some(post.id), Some(id), Evidence::of_comment(&comment, author))
            }
        };
        if user == reporter {
            return Err(NotAllowed.on(None, "you cannot report yourself"));
        }
        batch.load_filings(&[(reporter, accused)]).await?;
        let is_theirs =
            |it: &&Report| it.is_open() && (it.reporter, it.accused()) == (reporter, accused);
        let earlier = Vec::from_iter(batch.ledgers.reports.values().filter(is_theirs));
        let alike =
            Vec::from_iter(earlier.iter().filter(|it| it.reason == *reason).map(|it| it.id.0));
        let is_unsaved =
            batch.unsaved.evidence.iter().any(|(id, it, _)| alike.contains(id) && *it == evidence);
        if is_unsaved || batch.saved().evidence(&alike).await?.iter().any(|(_, it)| *it == evidence)
        {
            return Ok(());
        }
        if earlier.len() >= MAX_OPEN_ABOUT_ONE_THING {
            let cause = format!(
                "you have {MAX_OPEN_ABOUT_ONE_THING} open reports about this, which is the limit"
            );
            return Err(NotAllowed.on(None, cause));
        }
        let (id, reason, created_at) = (ReportId(batch.next_row_id()), reason.clone(), batch.now());
        let report = Report {
            id,
            reporter,
            user,
            post,
            comment,
            reason,
            created_at,
            status: ReportStatus::Open,
        };
        batch.ledgers.reports.set(id, report);
        batch.add_evidence(id.0, evidence, None);
        batch.emit(
            EventKind::Reported,
            About { user: Some(user), post, comment, detail: Some(id.0) },
        );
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

    pub(super) async fn load_accused(&mut self, accused: &[Accused]) -> Result<()> {
        let mut unread = accused.to_vec();
        unread.retain(|&accused| self.ledgers.accused.insert(accused));
        let found = self.saved().some_report_of(&unread).await?;
        self.remember_reports(&[], found);
        Ok(())
    }

    fn remember_reports(&mut self, ids: &[ReportId], mut found: Vec<Report>) {
        for report in &mut found {
            if self.unsaved.settled.iter().any(|&accused| report.is_settled_with(accused)) {
                report.status = ReportStatus::Resolved;
            }
        }
        self.ledgers.reports.remember(ids, found.into_iter().map(|it| (it.id, it)));
    }

    /// Of a post or a comment: an open one if there is any.
    pub(super) async fn report_of(&mut self, accused: Accused) -> Result<Option<Report>> {
        self.load_accused(&[accused]).await?;
        let reports = self.ledgers.reports.values().filter(|it| it.accused() == accused);
        Ok(reports.max_by_key(|it| it.is_open()).cloned())
    }

    pub(super) fn resolve_reports(&mut self, accused: Accused) {
        self.unsaved.settled.push(accused);
        let held =
            self.ledgers.reports.values().filter(|it| it.is_open() && it.is_settled_with(accused));
        for report in held.cloned().collect::<Vec<_>>() {
            self.ledgers
                .reports
                .set(report.id, Report { status: ReportStatus::Resolved, ..report });
        }
    }
}
