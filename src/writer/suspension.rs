//! Suspending and restoring users.

use super::{Batch, Command};
use crate::model::RejectionCode::{Invalid, NotAllowed};
use crate::model::{
    Accused, ActionKind, Authority, Change, Deed, Evidence, Result, Timestamp, UserId, UserStatus,
};

const USERS_PER_STEP: u64 = 16;

/// None if that is how they stand already.
pub(super) async fn set_standing(
    batch: &mut Batch,
    id: UserId,
    status: UserStatus,
    until: Option<Timestamp>,
) -> Result<Option<Deed>> {
    let user = batch.existing_user(id).await?.clone();
    if (user.status, user.suspended_until) == (status, until) {
        return Ok(None);
    }
    if user.is_admin && status == UserStatus::Suspended {
        return Err(NotAllowed
            .on("userId", "an admin cannot be suspended; run `tidings admin revoke` first"));
    }
    if until.is_some_and(|until| until <= batch.now()) {
        return Err(Invalid.on("until", "until must be in the future"));
    }
    let edited = batch.edit_user(id).await?;
    (edited.status, edited.suspended_until) = (status, until);
    if user.status != status {
        batch.log(Change::HistoryChanged);
    }
    if until.is_some() {
        batch.log(Change::SuspensionTimed);
    }
    if status == UserStatus::Active {
        return Ok(Some(Deed::new(ActionKind::RestoreUser, id)));
    }
    batch.resolve_reports(Accused::User(id));
    let evidence = batch.keep(Evidence::of_profile(&user));
    Ok(Some(Deed { evidence, until, ..Deed::new(ActionKind::SuspendUser, id) }))
}

/// Restores some of those whose time is up.
pub struct EndSuspensions;

impl Command for EndSuspensions {
    type Output = ();
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let (now, ends) = (batch.now(), batch.read().await?.suspension_ends(USERS_PER_STEP).await?);
        for (user, _) in ends.into_iter().filter(|&(_, end)| end <= now) {
            if let Some(deed) = set_standing(batch, user, UserStatus::Active, None).await? {
                let reason = "The suspension has run out.".to_owned();
                batch.record(Authority::default(), Deed { reason, ..deed }).await?;
            }
        }
        Ok(())
    }
}
