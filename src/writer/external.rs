//! Users whom an app or its identity provider knows by ids of its own.

use super::profile::ProfileEdit;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, Taken};
use crate::model::{
    About, ActionKind, Authority, Change, Deed, EventKind, KeyId, Result, Subject, Timestamp, User,
    UserId, quote,
};
use crate::text::Screened;

pub struct UpsertUser {
    pub key: KeyId,
    pub external_id: String,
    /// One who exists, and is to have that id.
    pub user: Option<UserId>,
    pub profile: Screened<ProfileEdit>,
    /// To choose from, for a new user who is given no name.
    pub handles: Vec<String>,
}

impl Command for UpsertUser {
    type Output = UserId;

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.subjects.push(Subject::external(&self.external_id));
        needs.users.extend(self.user);
        needs.names.extend(self.handles.iter().map(String::as_str));
        self.profile.foresee(needs);
    }

    async fn run(&self, batch: &mut Batch) -> Result<UserId> {
        let holder = batch.user_for(Subject::external(&self.external_id)).await?;
        let holder = holder.filter(|user| user.exists()).map(|user| user.id);
        let (id, event) = match (holder, self.user) {
            (Some(holder), Some(user)) if holder != user => {
                return Err(Taken.on("externalId", format!("user {holder} has this external id")));
            }
            (Some(holder), _) => (holder, EventKind::UserUpdated),
            (None, Some(user)) => {
                if let Some(other) = &batch.existing_user(user).await?.external_id {
                    let cause = format!(
                        "user {user} has the external id {}, which cannot be changed",
                        quote(other)
                    );
                    return Err(NotAllowed.on("userId", cause));
                }
                (user, EventKind::UserUpdated)
            }
            (None, None) => {
                let names =
                    self.profile.name.as_ref().map_or(&self.handles[..], std::slice::from_ref);
                let name = batch.first_free(names).await?;
                (batch.register(name), EventKind::UserCreated)
            }
        };
        let is_changed = self.profile.apply(batch, id).await?;
        if holder.is_none() {
            batch.give_external_id(id, &self.external_id).await?;
        }
        if is_changed || holder.is_none() {
            batch.emit(event, About::user(id));
            batch.record(Authority::key(self.key), Deed::new(ActionKind::UpsertUser, id)).await?;
        }
        Ok(id)
    }
}

/// Finds or makes the user for someone whom the identity provider vouches for.
pub struct Provision {
    pub subject: Subject,
    pub external_id: Option<String>,
    /// These two are for a new user, and never decide which user this is.
    pub handles: Vec<String>,
    pub profile: Screened<ProfileEdit>,
    pub issued_at: Timestamp,
}

impl Provision {
    /// What the user is found by.
    fn sought(&self) -> Subject {
        self.external_id.as_deref().map_or(self.subject, Subject::external)
    }
}

impl Command for Provision {
    type Output = UserId;

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.subjects.extend([self.subject, self.sought()]);
        needs.names.extend(self.handles.iter().map(String::as_str));
    }

    async fn run(&self, batch: &mut Batch) -> Result<UserId> {
        // A token from before the account was deleted must not bring a new one into being.
        let is_theirs = |user: &&User| user.exists() || self.issued_at <= user.created_at;
        if let Some(user) = batch.user_for(self.sought()).await?.filter(is_theirs) {
            return Ok(user.id);
        }
        // Someone who signed in before the operator named a claim keeps their account.
        let earlier = batch.user_for(self.subject).await?.filter(is_theirs);
        let (id, event) = match earlier.filter(|user| user.external_id.is_none()) {
            Some(user) if !user.exists() => return Ok(user.id),
            Some(user) => (user.id, EventKind::UserUpdated),
            None => {
                let name = batch.first_free(&self.handles).await?;
                let id = batch.register(name);
                self.profile.apply(batch, id).await?;
                (id, EventKind::UserCreated)
            }
        };
        match &self.external_id {
            Some(external_id) => batch.give_external_id(id, external_id).await?,
            None => batch.identify(self.subject, id),
        }
        batch.emit_as(Some(id), event, About::user(id));
        Ok(id)
    }
}

impl Batch {
    /// Their account may have been deleted since.
    pub async fn user_for(&mut self, subject: Subject) -> Result<Option<&User>> {
        self.load_identities(&[subject]).await?;
        let Some(&id) = self.ledgers.identities.get(subject) else { return Ok(None) };
        self.user(id).await
    }

    /// No one may have it.
    pub async fn give_external_id(&mut self, user: UserId, id: &str) -> Result<()> {
        self.edit_user(user).await?.external_id = Some(id.to_owned());
        self.identify(Subject::external(id), user);
        Ok(())
    }

    fn identify(&mut self, subject: Subject, user: UserId) {
        self.ledgers.identities.set(subject, user);
        self.log(Change::SubjectMoved(subject));
    }
}
