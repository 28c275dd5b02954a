//! Suspending and restoring users.

use crate::model::RejectionCode::{Invalid, NotAllowed};
use crate::model::{
    Accused, ActionKind, Aspect, Authority, Change, CommentId, Deed, Evidence, PostId, PostState,
    Result, Timestamp, Touched, UserId, UserStatus,
};
use crate::writer::{Batch, Command};

const USERS_PER_STEP: u64 = 16;

#[derive(Clone, Copy)]
pub struct Term {
    /// None for good.
    pub until: Option<Timestamp>,
    /// Whether it may replace a longer one.
    pub weakens: bool,
}

/// None if that is how they stand already. With no reason, one that was given before stays.
pub async fn suspend(
    batch: &mut Batch,
    id: UserId,
    Term { until, weakens }: Term,
    reason: &str,
) -> Result<Option<Deed>> {
    let (now, user) = (batch.now(), batch.existing_user(id).await?.clone());
    let is_suspended = user.status == UserStatus::Suspended;
    let reason = if reason.is_empty() { &user.suspension_reason } else { reason };
    if is_suspended && (user.suspended_until, &*user.suspension_reason) == (until, reason) {
        return Ok(None);
    }
    if user.is_admin() {
        return Err(NotAllowed
            .on("userId", "an admin cannot be suspended; run `tidings admin revoke` first"));
    }
    if until.is_some_and(|until| until <= now) {
        return Err(Invalid.on("until", "until must be in the future"));
    }
    if until.is_some() && until < user.suspension_end() && !weakens {
        let cause = "the user is suspended for longer already; to shorten that, set `weaken`";
        return Err(NotAllowed.on("until", cause).during(user.suspension()));
    }
    let edited = batch.edit_user(id).await?;
    (edited.status, edited.suspended_until) = (UserStatus::Suspended, until);
    reason.clone_into(&mut edited.suspension_reason);
    if !is_suspended {
        batch.log(Change::HistoryChanged);
    }
    if let Some(until) = until {
        batch.log(Change::Timed(until));
    }
    batch.resolve_reports(Accused::User(id));
    batch.touch(Touched::user(id, Aspect::Suspension));
    let evidence = batch.keep(Evidence::of_profile(&user));
    Ok(Some(Deed {
        evidence,
        until,
        reason: reason.to_owned(),
        ..Deed::new(ActionKind::SuspendUser, id)
    }))
}

/// Ends a suspension, or the ban on an erased user. None if there is neither.
pub async fn restore(batch: &mut Batch, id: UserId) -> Result<Option<Deed>> {
    let now = batch.now();
    if !batch.user(id).await?.is_some_and(|it| it.is_banned_at(now)) {
        if batch.existing_user(id).await?.status == UserStatus::Active {
            return Ok(None);
        }
        batch.edit_user(id).await?.status = UserStatus::Active;
        batch.log(Change::HistoryChanged);
    }
    let user = batch.edit_user(id).await?;
    (user.suspended_until, user.suspension_reason) = Default::default();
    batch.touch(Touched::user(id, Aspect::Suspension));
    Ok(Some(Deed::new(ActionKind::RestoreUser, id)))
}

async fn must_be_suspended(batch: &mut Batch, id: UserId) -> Result<()> {
    match batch.existing_user(id).await?.status {
        UserStatus::Suspended => Ok(()),
        _ => Err(NotAllowed.on("userId", format!("user {id} is not suspended"))),
    }
}

/// One step of removing all that a suspended user wrote.
pub struct RemoveSome {
    pub by: Authority,
    /// For the log, with the first step that has something to remove.
    pub deed: Option<Deed>,
    pub user: UserId,
    pub posts: Vec<PostId>,
    pub comments: Vec<CommentId>,
}

impl Command for RemoveSome {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.prepare_unlisting(&self.posts).await?;
        batch.load(|it| &mut it.comments, &self.comments).await?;
        batch.confirm_over(self.by, None, Some(self.user)).await?;
        must_be_suspended(batch, self.user).await?;
        for &id in &self.posts {
            // A moderator must not come to read what was not for them.
            if let Some(post) = batch.rows.posts.get(&id).filter(|it| it.is_live()).cloned()
                && batch.is_open_to_all(&post).await?
            {
                let evidence = batch.evidence_of(&post, None).await?;
                batch.keep(evidence);
            }
            batch.resolve_reports(Accused::Post(id));
        }
        let comments = self.comments.iter().filter_map(|id| batch.rows.comments.get(id));
        let comments = Vec::from_iter(comments.filter(|it| it.is_live()).cloned());
        self.comments.iter().for_each(|&id| batch.resolve_reports(Accused::Comment(id)));
        batch.remove_comments(&comments, PostState::Removed).await?;
        batch.remove_posts(&self.posts, PostState::Removed).await?;
        let Some(deed) = self.deed.clone() else { return Ok(()) };
        batch.record(self.by, deed).await
    }
}

/// Restores some of those whose time is up.
pub struct EndSuspensions;

impl Command for EndSuspensions {
    type Output = ();
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let (now, ends) = (batch.now(), batch.read().await?.suspension_ends(USERS_PER_STEP).await?);
        for (user, _) in ends.into_iter().filter(|&(_, end)| end <= now) {
            if let Some(deed) = restore(batch, user).await? {
                let reason = "The suspension has run out.".to_owned();
                batch.record(Authority::default(), Deed { reason, ..deed }).await?;
            }
        }
        Ok(())
    }
}
