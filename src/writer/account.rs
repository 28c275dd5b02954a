//! Accounts, profiles and tokens.

use std::time::Duration;

use super::{Batch, Command};
use crate::model::RejectionCode::Taken;
use crate::model::{Change, Error, Result, Token, TokenHash, User, UserId, quote};
use crate::text;

/// A token that has been drawn but not yet stored.
#[derive(Clone, Copy)]
pub struct NewToken {
    pub hash: TokenHash,
    pub lifetime: Duration,
}

pub struct Register {
    pub name: String,
    pub password_hash: String,
    pub token: NewToken,
}

impl Command for Register {
    type Output = Token;

    async fn run(&self, batch: &mut Batch) -> Result<Token> {
        if batch.user_named(&self.name).await?.is_some() {
            return Err(Taken.on("name", format!("the name {} is taken", quote(&self.name))));
        }
        let id = batch.register(&self.name);
        batch.write().await?.save_password(id, &self.password_hash).await?;
        batch.issue_token(id, self.token).await
    }
}

pub struct LogIn {
    pub user: UserId,
    pub token: NewToken,
}

impl Command for LogIn {
    type Output = Token;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Token> {
        batch.issue_token(self.user, self.token).await
    }
}

/// A token for each name, or none at all.
pub struct IssueTokens(pub Vec<(String, NewToken)>);

impl Command for IssueTokens {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let keys: Vec<_> = self.0.iter().map(|(name, _)| text::key(name)).collect();
        batch.load_names(keys.iter().collect()).await?;
        let mut tokens = Vec::new();
        for (name, token) in &self.0 {
            let user = batch.known_user(name).await?;
            tokens.push(batch.token(user, *token));
        }
        batch.write().await?.insert_tokens(&tokens).await
    }
}

pub struct LogOut(pub Token);

impl Command for LogOut {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.revoke_tokens(&[self.0]).await
    }
}

pub struct SetPassword {
    pub name: String,
    pub password_hash: String,
}

impl Command for SetPassword {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let user = batch.known_user(&self.name).await?;
        batch.write().await?.save_password(user, &self.password_hash).await
    }
}

/// None leaves a field as it is.
pub struct UpdateProfile {
    pub user: UserId,
    pub display_name: Option<String>,
    pub bio: Option<String>,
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
        Ok(())
    }
}

impl Batch {
    /// Asked under the head lock, so no write slips in after an account has been closed.
    pub(super) async fn authorize(&mut self, actor: UserId) -> Result<()> {
        self.user(actor)
            .await?
            .map(drop)
            .ok_or(Error::Unauthenticated("this account no longer exists"))
    }

    /// The user whom an operator named.
    pub(super) async fn known_user(&mut self, name: &str) -> Result<UserId> {
        self.user_named(name)
            .await?
            .ok_or_else(|| Error::bad_input(format!("there is no user named {}", quote(name))))
    }

    /// The name must be free.
    pub(super) fn register(&mut self, name: &str) -> UserId {
        self.head().last_uid += 1;
        let id = UserId(self.head().last_uid);
        self.add_user(User::new(id, name, self.now()));
        id
    }

    /// The id and the name must be free.
    pub fn add_user(&mut self, user: User) {
        self.names.insert(text::key(&user.name), Some(user.id));
        self.users.insert(user.id, user);
    }

    async fn issue_token(&mut self, user: UserId, token: NewToken) -> Result<Token> {
        let token = self.token(user, token);
        self.write().await?.insert_tokens(&[token]).await?;
        Ok(token)
    }

    fn token(&mut self, user: UserId, NewToken { hash, lifetime }: NewToken) -> Token {
        Token {
            id: self.next_row_id(),
            hash,
            user,
            created_at: self.now(),
            expires_at: self.now().plus(lifetime),
        }
    }

    pub(super) async fn revoke_tokens(&mut self, tokens: &[Token]) -> Result<()> {
        self.write().await?.delete_tokens(tokens).await?;
        for token in tokens {
            self.log(Change::TokenRevoked(token.hash));
        }
        Ok(())
    }
}
