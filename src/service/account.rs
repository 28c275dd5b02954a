//! Users, signing in and out, and profiles.

use std::sync::Arc;

use super::{Caller, Services, input};
use crate::auth::Secret;
use crate::model::RejectionCode::WrongCredentials;
use crate::model::{Error, Result, Timestamp, Token, User, UserId};
use crate::text;
use crate::writer::account::{LogIn, LogOut, Register, UpdateProfile};

const MAX_DISPLAY_NAME: usize = 50;
const MAX_BIO: usize = 500;

impl Services {
    pub(super) async fn authenticate(&self, secret: &Secret) -> Result<Token> {
        let token = self.loaders.tokens.one(secret.hash()).await?;
        token.filter(|token| token.expires_at > Timestamp::now()).ok_or(Error::Unauthenticated(
            "the token is unknown, revoked or expired; sign in again",
        ))
    }
}

impl Caller {
    pub async fn user(&self, id: UserId) -> Result<Option<Arc<User>>> {
        self.loaders().users.one(id).await
    }

    /// Those that exist, in the order of `ids`.
    pub async fn users(&self, ids: &[UserId]) -> Result<Vec<Arc<User>>> {
        Ok(self.loaders().users.many(ids).await?.into_iter().flatten().collect())
    }

    pub async fn user_named(&self, name: &str) -> Result<Option<UserId>> {
        self.loaders().names.one(text::key(name)).await
    }

    pub async fn register(&self, name: String, password: String) -> Result<(UserId, Secret)> {
        text::check_name(&name).map_err(|error| input::rejection("name", error))?;
        let password_hash = self.services.passwords.hash("password", password).await?;
        let secret = Secret::generate();
        let token = secret.lasting(self.policy().tokens.token_lifetime);
        let token = self.write(Register { name, password_hash, token }).await?;
        Ok((self.adopt(token), secret))
    }

    pub async fn log_in(&self, name: &str, password: String) -> Result<(UserId, Secret)> {
        // Past the caches, and both reads either way, so that a wrong name takes as long as a wrong password.
        let named = self.store().users_named(&[text::key(name)]).await?;
        let user = named.first().map_or(UserId::NOBODY, |(_, user)| user.id);
        let stored = self.store().password_hash(user).await?;
        if !self.services.passwords.verify(password, stored).await? {
            return Err(WrongCredentials.on(None, "wrong name or password"));
        }
        let secret = Secret::generate();
        let token = self
            .write(LogIn { user, token: secret.lasting(self.policy().tokens.token_lifetime) })
            .await?;
        Ok((self.adopt(token), secret))
    }

    /// Lets the payload of a sign-in be read as its user.
    fn adopt(&self, token: Token) -> UserId {
        self.token.lock().get_or_insert(token);
        token.user
    }

    pub async fn log_out(&self) -> Result<()> {
        self.write(LogOut(self.signed_in()?)).await?;
        *self.token.lock() = None;
        Ok(())
    }

    pub async fn update_profile(
        &self,
        display_name: Option<&str>,
        bio: Option<&str>,
    ) -> Result<()> {
        let user = self.signed_in()?.user;
        let display_name = display_name
            .map(|name| input::line("displayName", name, MAX_DISPLAY_NAME))
            .transpose()?;
        let bio = bio.map(|bio| input::optional("bio", bio, MAX_BIO)).transpose()?;
        self.write(UpdateProfile { user, display_name, bio }).await
    }
}
