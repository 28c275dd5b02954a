//! What admins do. Each act is recorded in the transaction that carries it out.

use super::comment::no_such_comment;
use super::sight::no_such_post;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    About, ActionKind, Authority, Change, CommentId, EventKind, ModerationAction, Post, PostId,
    PostState, Report, ReportId, ReportStatus, Result, UserId, UserStatus,
};

#[derive(Clone, Copy)]
pub enum Act {
    RemovePost(PostId),
    RemoveComment(CommentId),
    Suspend(UserId),
    Restore(UserId),
    Resolve(ReportId),
}

/// An act that has already been done changes nothing, and is not recorded again.
pub struct Moderate {
    pub by: Authority,
    pub act: Act,
    pub note: String,
}

/// What an act did, and to whom.
type Done = Option<(ActionKind, UserId, Option<PostId>)>;

impl Command for Moderate {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    fn foresee(&self, needs: &mut Needs) {
        let admin = self.by.admin.unwrap_or(UserId::NOBODY);
        match self.act {
            Act::RemovePost(post) => {
                needs.posts.push((admin, post));
                needs.unlisted_posts.push(post);
            }
            Act::RemoveComment(comment) => needs.comments.push((admin, comment)),
            Act::Suspend(user) | Act::Restore(user) => needs.users.push(user),
            Act::Resolve(report) => needs.reports.push(report),
        }
        needs.is_moderating = true;
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.confirm(self.by).await?;
        let done = match self.act {
            Act::RemovePost(post) => remove_post(batch, self.by, post).await?,
            Act::RemoveComment(comment) => remove_comment(batch, self.by, comment).await?,
            Act::Suspend(user) => set_status(batch, user, UserStatus::Suspended).await?,
            Act::Restore(user) => set_status(batch, user, UserStatus::Active).await?,
            Act::Resolve(report) => resolve(batch, report).await?,
        };
        let Some((kind, user, post)) = done else { return Ok(()) };
        batch.record(self.by, kind, user, post, &self.note);
        Ok(())
    }
}

/// Outside its audience, an admin knows of a post only from a report. A key may know of any.
async fn may_moderate(batch: &mut Batch, by: Authority, post: &Post) -> Result<bool> {
    let Some(admin) = by.admin else { return Ok(true) };
    Ok(batch.seen_post(admin, post.id).await?.is_some() || batch.is_reported(post).await?)
}

async fn remove_post(batch: &mut Batch, by: Authority, id: PostId) -> Result<Done> {
    let post = batch.post(id).await?.ok_or_else(|| no_such_post(id))?.clone();
    if !may_moderate(batch, by, &post).await? {
        return Err(no_such_post(id));
    }
    let Some(author) = post.author.filter(|_| post.is_live()) else { return Ok(None) };
    batch.remove_posts(&[id], PostState::Removed).await?;
    batch.resolve_reports((author, Some(id)));
    Ok(Some((ActionKind::RemovePost, author, Some(id))))
}

async fn remove_comment(batch: &mut Batch, by: Authority, id: CommentId) -> Result<Done> {
    let (comment, post) = batch.comment_and_post(id).await?;
    if !may_moderate(batch, by, &post).await? {
        return Err(no_such_comment(id));
    }
    if !comment.is_live() {
        return Ok(None);
    }
    let done = (ActionKind::RemoveComment, comment.author, Some(comment.post));
    batch.remove_comments(&[comment], PostState::Removed).await?;
    Ok(Some(done))
}

async fn set_status(batch: &mut Batch, id: UserId, status: UserStatus) -> Result<Done> {
    let user = batch.existing_user(id).await?;
    if user.status == status {
        return Ok(None);
    }
    if user.is_admin && status == UserStatus::Suspended {
        return Err(NotAllowed
            .on("userId", "an admin cannot be suspended; run `tidings admin revoke` first"));
    }
    batch.edit_user(id).await?.status = status;
    batch.log(Change::HistoryChanged);
    if status == UserStatus::Active {
        return Ok(Some((ActionKind::RestoreUser, id, None)));
    }
    batch.resolve_reports((id, None));
    Ok(Some((ActionKind::SuspendUser, id, None)))
}

async fn resolve(batch: &mut Batch, id: ReportId) -> Result<Done> {
    batch.load_reports(&[id]).await?;
    let report = batch.ledgers.reports.get(id).cloned();
    let report =
        report.ok_or_else(|| NotFound.on("reportId", format!("there is no report {id}")))?;
    if !report.is_open() {
        return Ok(None);
    }
    let done = (ActionKind::ResolveReport, report.user, report.post);
    batch.ledgers.reports.set(id, Report { status: ReportStatus::Resolved, ..report });
    Ok(Some(done))
}

/// From the command line.
pub struct SetAdmin {
    pub name: String,
    pub is_admin: bool,
}

impl Command for SetAdmin {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let user = batch.known_user(&self.name).await?;
        if batch.existing_user(user).await?.is_admin == self.is_admin {
            return Ok(());
        }
        batch.edit_user(user).await?.is_admin = self.is_admin;
        let kind = if self.is_admin { ActionKind::GrantAdmin } else { ActionKind::RevokeAdmin };
        batch.record(Authority::default(), kind, user, None, "");
        Ok(())
    }
}

impl Batch {
    /// The role may have been taken away since the request was let in.
    pub(super) async fn confirm(&mut self, by: Authority) -> Result<()> {
        let Some(admin) = by.admin else { return Ok(()) };
        self.existing_user(admin).await?.authorize_admin()
    }

    pub(super) fn record(
        &mut self,
        by: Authority,
        kind: ActionKind,
        user: UserId,
        post: Option<PostId>,
        note: &str,
    ) {
        let action = ModerationAction {
            id: self.next_row_id(),
            by,
            kind,
            user,
            post,
            note: note.to_owned(),
            created_at: self.now(),
        };
        // An app's everyday care of its users is in the log, but is not moderation.
        if !matches!(kind, ActionKind::UpsertUser | ActionKind::IssueToken) {
            self.emit(
                EventKind::Moderated,
                About { post, detail: Some(action.id), ..About::user(user) },
            );
        }
        self.unsaved.actions.push(action);
    }
}
