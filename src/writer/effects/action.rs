//! By what right something is done to others, and its record, which is made in the transaction that does it.

use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    About, ActionKind, Authority, Cause, CommunityId, Deed, Error, EventKind, ModerationAction,
    NotificationKind, Result, Role, UserId,
};
use crate::writer::Batch;

pub fn outranked() -> Error {
    NotAllowed.on(None, "you cannot act on someone whose role is the same as yours, or higher")
}

impl Batch {
    /// The role on the site may have been taken away since the request was let in.
    pub(in crate::writer) async fn confirm(&mut self, by: Authority, needed: Role) -> Result<()> {
        let Some(admin) = by.admin else { return Ok(()) };
        self.existing_user(admin).await?.authorize_as(needed)
    }

    /// Whether `by` may moderate what `target` has written, here or on the site. Gives the community
    /// if it is by a role in that.
    pub(in crate::writer) async fn confirm_over(
        &mut self,
        by: Authority,
        community: Option<CommunityId>,
        target: Option<UserId>,
    ) -> Result<Option<CommunityId>> {
        let Some(actor) = by.admin else { return Ok(None) };
        let mut refusal = Error::NO_MODERATOR;
        for place in community.map(Some).into_iter().chain([None]) {
            let held = self.role_in(place, actor).await?.unwrap_or_default();
            // No one is above the admins, so they answer for each other.
            let over = match target.filter(|_| (place, held) != (None, Role::ADMIN)) {
                Some(target) => self.role_in(place, target).await?,
                None => None,
            };
            if held.allows(Role::Moderator, over) {
                return Ok(place);
            } else if held.allows(Role::Moderator, None) {
                refusal = outranked();
            }
        }
        Err(refusal)
    }

    /// None for the site.
    async fn role_in(&mut self, place: Option<CommunityId>, user: UserId) -> Result<Option<Role>> {
        Ok(match place {
            Some(community) => self.standing((user, community)).await?.and_then(|it| it.role()),
            None => self.user(user).await?.map(|it| it.role),
        })
    }

    pub(in crate::writer) async fn record(&mut self, by: Authority, deed: Deed) -> Result<()> {
        self.record_telling(by, deed.kind.is_told(), deed).await
    }

    pub(in crate::writer) async fn record_telling(
        &mut self,
        by: Authority,
        is_told: bool,
        deed: Deed,
    ) -> Result<()> {
        let (id, Deed { kind, user, post, comment, community, .. }) =
            (self.next_row_id(), deed.clone());
        // An app's everyday care of its users is in the log, but is not moderation.
        if !matches!(kind, ActionKind::UpsertUser | ActionKind::IssueToken) {
            self.emit(
                EventKind::Moderated,
                About { user, post, comment, community, detail: Some(id), ..About::default() },
            );
        }
        if let Some(user) = user.filter(|_| is_told) {
            let cause = Cause { action: Some(id), community, ..Cause::by(UserId::NOBODY, None) };
            self.notify(cause, vec![(user, NotificationKind::Moderated)]).await?;
        }
        let created_at = self.now();
        self.unsaved.actions.push(ModerationAction { id, by, deed, created_at });
        Ok(())
    }
}
