//! Accounts and profiles.

use super::credential::NewToken;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotFound, Taken};
use crate::model::{Change, Error, Result, Subject, Timestamp, Token, User, UserId, quote};
use crate::text;

pub struct Register {
    pub name: String,
    pub password_hash: String,
    pub token: NewToken,
}

impl Command for Register {
    type Output = Token;

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.names.push(&self.name);
    }

    async fn run(&self, batch: &mut Batch) -> Result<Token> {
        if let Some(other) = batch.user_like(&self.name).await? {
            let why = match text::key(&other.name) == text::key(&self.name) {
                true => "is taken".to_owned(),
                false => format!("looks too like {}, which is taken", quote(&other.name)),
            };
            return Err(Taken.on("name", format!("the name {} {why}", quote(&self.name))));
        }
        let id = batch.register(&self.name);
        batch.ledgers.passwords.set(id, self.password_hash.clone());
        Ok(batch.issue_token(id, self.token))
    }
}

/// Finds or makes the user for someone whom the identity provider vouches for.
pub struct Provision {
    pub subject: Subject,
    /// A valid name with room for a suffix. It never decides which user this is.
    pub name: String,
    pub issued_at: Timestamp,
}

impl Command for Provision {
    type Output = UserId;

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.subjects.push(self.subject);
        needs.names.push(&self.name);
    }

    async fn run(&self, batch: &mut Batch) -> Result<UserId> {
        batch.load_identities(&[self.subject]).await?;
        if let Some(&id) = batch.ledgers.identities.get(self.subject) {
            // A token from before the account was deleted must not bring a new one into being.
            if batch
                .user(id)
                .await?
                .is_some_and(|user| user.exists() || self.issued_at <= user.created_at)
            {
                return Ok(id);
            }
        }
        let mut name = self.name.clone();
        while batch.user_like(&name).await?.is_some() {
            name = format!("{}_{}", self.name, rand::random_range(1..100_000));
        }
        let id = batch.register(&name);
        batch.ledgers.identities.set(self.subject, id);
        batch.log(Change::SubjectMoved(self.subject));
        Ok(id)
    }
}

/// None leaves a field as it is.
pub struct UpdateProfile {
    pub user: UserId,
    pub display_name: Option<String>,
    pub bio: Option<String>,
    pub avatar_url: Option<Option<String>>,
    pub approves_followers: Option<bool>,
}

impl Command for UpdateProfile {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let user = batch.edit_user(self.user).await?;
        if let Some(display_name) = &self.display_name {
            user.display_name.clone_from(display_name);
        }
        if let Some(bio) = &self.bio {
            user.bio.clone_from(bio);
        }
        if let Some(avatar_url) = &self.avatar_url {
            user.avatar_url.clone_from(avatar_url);
        }
        if let Some(approves_followers) = self.approves_followers {
            user.approves_followers = approves_followers;
        }
        Ok(())
    }
}

impl Batch {
    /// Asked under the head lock, so no write slips in after a suspension or a deletion.
    pub(super) async fn authorize(&mut self, actor: UserId) -> Result<()> {
        self.user(actor)
            .await?
            .ok_or(Error::Unauthenticated("this account does not exist"))?
            .authorize()
    }

    /// The user whom a `userId` input names.
    pub(super) async fn existing_user(&mut self, id: UserId) -> Result<&User> {
        self.user(id)
            .await?
            .filter(|user| user.exists())
            .ok_or_else(|| NotFound.on("userId", format!("there is no user {id}")))
    }

    /// The user whom an operator named.
    pub(super) async fn known_user(&mut self, name: &str) -> Result<UserId> {
        self.user_named(name)
            .await?
            .ok_or_else(|| Error::bad_input(format!("there is no user named {}", quote(name))))
    }

    /// `user_like` must have found no one.
    fn register(&mut self, name: &str) -> UserId {
        self.head().last_uid += 1;
        let id = UserId(self.head().last_uid);
        self.add_user(User::new(id, name, self.now()));
        self.likenesses.entry(text::likeness(name)).or_default().push(id);
        id
    }

    /// The id and the name must be free.
    pub fn add_user(&mut self, user: User) {
        self.names.insert(text::user_key(&user), Some(user.id));
        self.start_markers(user.id);
        self.users.insert(user.id, user);
    }
}
