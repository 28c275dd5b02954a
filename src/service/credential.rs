//! Who a bearer is; signing in and out; passwords and tokens.

use super::{Caller, Services, input, stored_page};
use crate::auth::{Identity, Secret};
use crate::model::RejectionCode::{NotAllowed, WrongCredentials};
use crate::model::{Error, Page, PageRequest, Result, SortKey, Timestamp, Token, TokenId, UserId};
use crate::text;
use crate::writer::account::{Provision, Register};
use crate::writer::credential::{ChangePassword, LogIn, RevokeToken, Verified};

/// Proof that a request speaks for a user.
#[derive(Clone, Copy)]
pub struct Login {
    pub user: UserId,
    /// None for a JWT, which is not stored.
    pub token: Option<TokenId>,
    pub expires_at: Timestamp,
}

impl From<Token> for Login {
    fn from(token: Token) -> Self {
        Self { user: token.user, token: Some(token.id), expires_at: token.expires_at }
    }
}

impl Services {
    pub async fn authenticate(&self, secret: &Secret) -> Result<Login> {
        let gone =
            || Error::Unauthenticated("the token is unknown, revoked or expired; sign in again");
        let login = match self.provider.as_ref().zip(secret.as_jwt()) {
            Some((provider, jwt)) => {
                let identity = Box::pin(provider.verify(jwt, secret.hash())).await?;
                if identity.expires_at <= Timestamp::now() {
                    return Err(gone());
                }
                Login {
                    user: Box::pin(self.user_for(&identity)).await?,
                    token: None,
                    expires_at: identity.expires_at,
                }
            }
            None => self
                .loaders
                .tokens
                .one(secret.hash())
                .await?
                .filter(|token| token.expires_at > Timestamp::now())
                .ok_or_else(gone)?
                .into(),
        };
        self.loaders.users.one(login.user).await?.ok_or_else(gone)?.authorize()?;
        Ok(login)
    }

    async fn user_for(&self, identity: &Identity) -> Result<UserId> {
        if let Some(id) = self.loaders.identities.one(identity.subject).await?
            && self.loaders.users.one(id).await?.is_some_and(|user| user.exists())
        {
            return Ok(id);
        }
        self.writer
            .run(Provision {
                subject: identity.subject,
                name: identity.name.clone(),
                issued_at: identity.issued_at,
            })
            .await
    }
}

impl Caller {
    pub async fn register(&self, name: String, password: String) -> Result<(UserId, Secret)> {
        if !self.policy().registration_is_open() {
            return Err(NotAllowed.on(None, "registration is closed on this server"));
        }
        text::check_name(&name).map_err(|error| input::rejection("name", error))?;
        let password_hash = self.services.passwords.hash("password", password).await?;
        let secret = Secret::generate();
        let token = secret.lasting(self.policy().tokens.token_lifetime);
        let token = self.write(Register { name, password_hash, token }).await?;
        Ok((self.adopt(token), secret))
    }

    pub async fn log_in(&self, name: &str, password: String) -> Result<(UserId, Secret)> {
        // Past the caches, and both reads either way, so that a wrong name takes as long as a wrong password.
        let user = self.store().user_named(name).await?.map_or(UserId::NOBODY, |user| user.id);
        let verified = self
            .verify(user, password)
            .await?
            .ok_or_else(|| WrongCredentials.on(None, "wrong name or password"))?;
        let secret = Secret::generate();
        match self.write(LogIn(verified, secret.lasting(self.policy().tokens.token_lifetime))).await
        {
            Err(Error::Forbidden(why)) => Err(NotAllowed.on(None, why)),
            token => Ok((self.adopt(token?), secret)),
        }
    }

    /// None if the password is wrong, or the user has none.
    pub(super) async fn verify(&self, user: UserId, password: String) -> Result<Option<Verified>> {
        let stored = self.store().password_hash(user).await?;
        let is_right = self.services.passwords.verify(password, stored.clone()).await?;
        Ok(stored.filter(|_| is_right).map(|password_hash| Verified { user, password_hash }))
    }

    /// Lets the payload of a sign-in be read as its user.
    fn adopt(&self, token: Token) -> UserId {
        self.login.lock().get_or_insert(token.into());
        token.user
    }

    pub async fn log_out(&self) -> Result<()> {
        let token = self.signed_in()?.token;
        self.revoke_token(token.ok_or_else(|| {
            NotAllowed.on(None, "a JWT lasts until it expires; sign out at the identity provider")
        })?)
        .await
    }

    pub async fn revoke_token(&self, token: TokenId) -> Result<()> {
        self.write(RevokeToken { user: self.signed_in()?.user, token }).await?;
        self.login.lock().take_if(|login| login.token == Some(token));
        Ok(())
    }

    pub async fn tokens(&self, owner: UserId, request: PageRequest) -> Result<Page<Token>> {
        self.must_be(owner)?;
        stored_page(request, |scan| async move {
            let tokens = self.uncached().tokens(owner, scan).await?;
            Ok(tokens.into_iter().map(|token| (SortKey::by_id(token.id.0), token)).collect())
        })
        .await
    }

    pub async fn change_password(&self, current: String, new: String) -> Result<()> {
        let login = self.signed_in()?;
        let old = self.verify(login.user, current).await?;
        let old = old.ok_or_else(|| {
            WrongCredentials.on("currentPassword", "the current password is wrong")
        })?;
        let password_hash = self.services.passwords.hash("newPassword", new).await?;
        self.write(ChangePassword { old, password_hash, keep: login.token }).await
    }
}
