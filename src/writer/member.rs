//! Joining and leaving a community, and what its moderators do about its members.

use super::effects::action::outranked;
use super::{Batch, Command};
use crate::model::RejectionCode::NotAllowed;
use crate::model::Standing::{Asking, Banned, In, Invited};
use crate::model::{
    ActionKind, Authority, Cause, Deed, JoinPolicy, NotificationKind, Result, Role, Seat, Standing,
    UserId,
};

/// What users do about their own seats. Doing any of them twice changes nothing.
#[derive(Clone, Copy)]
pub enum Choice {
    /// Or ask to, or accept an invitation.
    Join,
    /// Or withdraw a request, or decline an invitation.
    Leave,
    InHome(bool),
}

pub struct Choose(pub Seat, pub Choice);

impl Command for Choose {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.0.0)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self(seat, choice) = *self;
        match (choice, batch.standing(seat).await?) {
            (Choice::Join, standing) => join(batch, seat, standing).await,
            // The answer must not say whether there is such a community.
            (Choice::Leave, None | Some(Banned)) => Ok(()),
            (Choice::Leave, _) => batch.unseat(seat, None).await,
            (Choice::InHome(is_so), Some(In(_))) => {
                if batch.rows.memberships.get(&seat).is_some_and(|it| it.is_in_home != is_so) {
                    batch
                        .rows
                        .memberships
                        .edit(&seat)
                        .into_iter()
                        .for_each(|it| it.is_in_home = is_so);
                    batch.log_seat(seat, true).await?;
                }
                Ok(())
            }
            (Choice::InHome(_), _) => {
                batch.known_community(Some(seat.0), seat.1).await?;
                Err(NotAllowed.on("communityId", "you are not a member"))
            }
        }
    }
}

async fn join(batch: &mut Batch, seat @ (user, id): Seat, before: Option<Standing>) -> Result<()> {
    let community = batch.known_community(Some(user), id).await?;
    let is_deserted = community.counts.members == 0 && community.external_id.is_none();
    let member = In(if is_deserted { Role::Owner } else { Role::Member });
    let after = match (before, community.join_policy) {
        (Some(Banned), _) => {
            return Err(NotAllowed.on("communityId", "you are banned from this community"));
        }
        (Some(In(_)), _) | (Some(Asking), JoinPolicy::Approval) => return Ok(()),
        (Some(Invited), _) | (_, JoinPolicy::Open) => member,
        (_, JoinPolicy::Approval) if is_deserted => {
            return Err(
                NotAllowed.on("communityId", "everyone has left, so no one could let you in")
            );
        }
        (_, JoinPolicy::Approval) => Asking,
        (_, JoinPolicy::Invitation) => {
            return Err(NotAllowed.on("communityId", "this community is by invitation only"));
        }
    };
    batch.refuse_if_crowded(seat, after).await?;
    batch.seat(seat, Some(after)).await?;
    if after == Asking {
        let staff = batch.staff_of(id).await?.into_iter();
        let told = staff.map(|it| (it.user, NotificationKind::JoinRequest)).collect();
        batch.notify(Cause { community: Some(id), ..Cause::by(user, None) }, told).await?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Ruling {
    /// Accepts a request, invites, or changes a role. A key adds a member outright.
    Set(Role),
    /// It leaves a ban as it is.
    Remove,
    Ban,
    Unban,
}

/// One that has been carried out already changes nothing.
pub struct Rule {
    pub by: Authority,
    pub seat: Seat,
    pub ruling: Ruling,
    pub reason: String,
}

impl Command for Rule {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { by, seat: seat @ (user, id), ruling, .. } = *self;
        let (community, held) = batch.governed_community(by, id, Role::Moderator).await?;
        batch.existing_user(user).await?;
        let before = batch.standing(seat).await?;
        let (after, kind) = outcome(ruling, before, held.is_none())?;
        if after == before {
            return Ok(());
        }

        let [was, is] = [before, after].map(|it| it.and_then(Standing::role));
        let steps_down = by.admin == Some(user) && is.is_some() && is < was;
        let needed =
            if after.is_some_and(Standing::is_staff) { Role::Owner } else { Role::Moderator };
        if !steps_down && held.is_some_and(|held| !held.allows(needed, was)) {
            let only_owners =
                || NotAllowed.on("role", "only an owner can make a moderator or an owner");
            return Err(if held > was { only_owners() } else { outranked() });
        }
        // An app that runs a community needs no owner in it.
        let is_the_apps = held.is_none() && community.external_id.is_some();
        let owners = batch.owners_of(id).await?.len();
        if was == Some(Role::Owner) && is.is_some() && owners == 1 && !is_the_apps {
            return Err(
                NotAllowed.on("role", "this is its last owner; make someone else one first")
            );
        }
        if let Some(after) = after {
            batch.refuse_if_crowded(seat, after).await?;
        }
        let inviter = by.admin.filter(|_| after == Some(Invited));
        if let Some(inviter) = inviter {
            batch.refuse_if_blocked(inviter, user, "userId").await?;
        }

        if is_the_apps {
            batch.seat(seat, after).await?
        } else {
            batch.unseat(seat, after).await?
        }
        if let Some(inviter) = inviter {
            let cause = Cause { community: Some(id), ..Cause::by(inviter, None) };
            batch.notify(cause, vec![(user, NotificationKind::Invitation)]).await?;
        }
        // Anyone can make a community, so a ruling must be no way to write to a stranger.
        let is_told = kind.is_told() && matches!(before, Some(In(_) | Asking));
        let deed =
            Deed { community: Some(id), reason: self.reason.clone(), ..Deed::new(kind, user) };
        batch.record_telling(by, is_told, deed).await
    }
}

fn outcome(
    ruling: Ruling,
    before: Option<Standing>,
    is_outright: bool,
) -> Result<(Option<Standing>, ActionKind)> {
    Ok(match (ruling, before) {
        (Ruling::Set(_), Some(Banned)) => {
            return Err(
                NotAllowed.on("userId", "this user is banned; lift that first, with `unbanMember`")
            );
        }
        (Ruling::Set(role), Some(In(_))) => (Some(In(role)), ActionKind::ChangeRole),
        (Ruling::Set(role), _) if is_outright || before == Some(Asking) => {
            (Some(In(role)), ActionKind::AdmitMember)
        }
        (Ruling::Set(Role::Member), _) => (Some(Invited), ActionKind::InviteMember),
        (Ruling::Set(_), _) => {
            return Err(NotAllowed
                .on("role", "invite them as a MEMBER, and change that once they have joined"));
        }
        (Ruling::Ban, _) | (Ruling::Remove, Some(Banned)) => (Some(Banned), ActionKind::BanMember),
        (Ruling::Unban, _) => (before.filter(|&it| it != Banned), ActionKind::UnbanMember),
        (Ruling::Remove, Some(In(_))) => (None, ActionKind::RemoveMember),
        (Ruling::Remove, _) => (None, ActionKind::DeclineMember),
    })
}
