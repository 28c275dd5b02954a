//! Filing reports, and settling them.

use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    About, Accused, EventKind, Evidence, Limit, Report, ReportId, ReportStatus, Result, UserId,
};
use crate::writer::comment::no_such_comment;
use crate::writer::effects::sight::no_such_post;
use crate::writer::{Batch, Command};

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

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { reporter, accused, ref reason } = *self;
        let (user, post, comment, evidence) = match accused {
            Accused::User(user) => {
                (user, None, None, Evidence::of_profile(batch.existing_user(user).await?))
            }
            Accused::Post(id) => {
                let post = batch.witnessed_post(reporter, id).await?.filter(|it| it.is_live());
                let post = post.ok_or_else(|| no_such_post(id))?;
                if post.is_object() {
                    return Err(
                        NotAllowed.on("postId", "this is the app's own object, and no one's post")
                    );
                }
                let evidence = batch.evidence_of(&post, Some(reporter)).await?;
                (post.entry().author(), Some(id), None, evidence)
            }
            Accused::Comment(id) => {
                let (comment, post) = batch.comment_and_post(id).await?;
                let is_shown =
                    batch.witnessed_post(reporter, post.id).await?.is_some_and(|it| it.is_live());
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
        batch.load(|it| &mut it.filings, &[(reporter, accused)]).await?;
        let is_theirs =
            |it: &&Report| it.is_open() && (it.reporter, it.accused()) == (reporter, accused);
        let earlier = Vec::from_iter(batch.rows.reports.values().filter(is_theirs));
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
            return Err(NotAllowed
                .on(None, cause)
                .at_limit(Limit::OpenReports, MAX_OPEN_ABOUT_ONE_THING));
        }
        let community = post.and_then(|it| batch.rows.posts.get(&it)?.community);
        let (id, reason, created_at) = (ReportId(batch.next_row_id()), reason.clone(), batch.now());
        let report = Report {
            id,
            reporter,
            user,
            post,
            comment,
            community,
            reason,
            created_at,
            status: ReportStatus::Open,
        };
        batch.rows.reports.set(id, report);
        batch.add_evidence(id.0, evidence, None);
        batch.emit(
            EventKind::Reported,
            About {
                user: Some(user),
                post,
                comment,
                community,
                detail: Some(id.0),
                ..About::default()
            },
        );
        Ok(())
    }
}

impl Batch {
    /// Of a post or a comment: an open one if there is any.
    pub(super) async fn report_of(&mut self, accused: Accused) -> Result<Option<Report>> {
        self.load(|it| &mut it.accused, &[accused]).await?;
        let reports = self.rows.reports.values().filter(|it| it.accused() == accused);
        Ok(reports.max_by_key(|it| (it.is_open(), it.id)).cloned())
    }

    pub(in crate::writer) fn resolve_reports(&mut self, accused: Accused) {
        self.unsaved().settled.push(accused);
        let held = self.rows.reports.values().filter(|it| it.is_open() && it.accused() == accused);
        for report in held.cloned().collect::<Vec<_>>() {
            self.rows.reports.set(report.id, Report { status: ReportStatus::Resolved, ..report });
        }
    }
}
