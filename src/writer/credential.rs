//! Passwords and tokens.

use std::time::Duration;

use super::{Batch, Command};
use crate::model::RejectionCode::{NotFound, WrongCredentials};
use crate::model::{ActionKind, Change, Result, Scan, Token, TokenHash, TokenId, UserId};
use crate::text;

/// A token that has been drawn but not yet stored.
#[derive(Clone, Copy)]
pub struct NewToken {
    pub hash: TokenHash,
    pub lifetime: Duration,
}

/// A user, and the stored hash that their password was checked against. Checking is slow, so the
/// password may have been changed since.
pub struct Verified {
    pub user: UserId,
    pub password_hash: String,
}

impl Verified {
    async fn confirm(&self, batch: &mut Batch) -> Result<()> {
        if batch.read().await?.password_hash(self.user).await?.as_ref() != Some(&self.password_hash)
        {
            return Err(WrongCredentials.on(None, "the password has just been changed"));
        }
        Ok(())
    }
}

pub struct LogIn(pub Verified, pub NewToken);

impl Command for LogIn {
    type Output = Token;

    fn actor(&self) -> Option<UserId> {
        Some(self.0.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Token> {
        self.0.confirm(batch).await?;
        batch.issue_token(self.0.user, self.1).await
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

pub struct RevokeToken {
    pub user: UserId,
    pub token: TokenId,
}

impl Command for RevokeToken {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        match batch.read().await?.token(self.token).await? {
            Some(token) if token.user == self.user => batch.revoke_tokens(&[token]).await,
            Some(_) => Err(NotFound.on("tokenId", "you have no such token")),
            None => Ok(()),
        }
    }
}

pub struct ChangePassword {
    pub old: Verified,
    pub password_hash: String,
    /// The one token that goes on working.
    pub keep: Option<TokenId>,
}

impl Command for ChangePassword {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.old.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        self.old.confirm(batch).await?;
        batch.write().await?.save_password(self.old.user, &self.password_hash).await?;
        batch.revoke_all_tokens(self.old.user, self.keep).await
    }
}

/// From the command line. It ends every token, since a lock-out may be someone else's doing.
pub struct SetPassword {
    pub name: String,
    pub password_hash: String,
}

impl Command for SetPassword {
    type Output = ();

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let user = batch.known_user(&self.name).await?;
        batch.write().await?.save_password(user, &self.password_hash).await?;
        batch.revoke_all_tokens(user, None).await?;
        batch.record(None, ActionKind::SetPassword, user, None, "").await
    }
}

impl Batch {
    pub(super) async fn issue_token(&mut self, user: UserId, token: NewToken) -> Result<Token> {
        let token = self.token(user, token);
        self.write().await?.insert_tokens(&[token]).await?;
        Ok(token)
    }

    fn token(&mut self, user: UserId, NewToken { hash, lifetime }: NewToken) -> Token {
        Token {
            id: TokenId(self.next_row_id()),
            hash,
            user,
            created_at: self.now(),
            expires_at: self.now().plus(lifetime),
        }
    }

    pub(super) async fn revoke_all_tokens(
        &mut self,
        user: UserId,
        keep: Option<TokenId>,
    ) -> Result<()> {
        let expired_too = crate::model::Timestamp(i64::MIN);
        let mut tokens = self
            .read()
            .await?
            .tokens_of(user, expired_too, Scan::newest(i32::MAX as usize))
            .await?;
        tokens.retain(|token| Some(token.id) != keep);
        self.revoke_tokens(&tokens).await
    }

    async fn revoke_tokens(&mut self, tokens: &[Token]) -> Result<()> {
        self.write().await?.delete_tokens(tokens).await?;
        for token in tokens {
            self.log(Change::TokenRevoked(token.hash));
        }
        Ok(())
    }
}
