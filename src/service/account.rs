//! Users and their profiles.

use std::sync::Arc;

use super::{Caller, Services, input};
use crate::model::RejectionCode::WrongCredentials;
use crate::model::{Result, User, UserId};
use crate::text;
use crate::writer::account::UpdateProfile;
use crate::writer::erasure::CloseAccount;

const MAX_DISPLAY_NAME: usize = 50;
const MAX_BIO: usize = 500;

impl Services {
    /// Finishes, in the background, the deletions that any node has begun.
    pub async fn resume_purges(&self) -> Result<()> {
        let reads = &self.database.reads;
        if reads.closing_user().await?.is_some() || !reads.purges(1).await?.is_empty() {
            self.writer.resume_purging();
        }
        Ok(())
    }
}

impl Caller {
    pub async fn user(&self, id: UserId) -> Result<Option<Arc<User>>> {
        Ok(self.loaders().users.one(id).await?.filter(|user| user.exists()))
    }

    /// In the order of `ids`.
    pub async fn users(&self, ids: &[UserId]) -> Result<Vec<Option<Arc<User>>>> {
        Ok(self
            .loaders()
            .users
            .many(ids)
            .await?
            .into_iter()
            .map(|user| user.filter(|user| user.exists()))
            .collect())
    }

    pub async fn user_named(&self, name: &str) -> Result<Option<UserId>> {
        Ok(self.loaders().names.many(&text::keys(name)).await?.into_iter().flatten().next())
    }

    /// An empty `avatar_url` takes the avatar away.
    pub async fn update_profile(
        &self,
        display_name: Option<&str>,
        bio: Option<&str>,
        avatar_url: Option<&str>,
        approves_followers: Option<bool>,
    ) -> Result<()> {
        let user = self.signed_in()?.user;
        let display_name = display_name
            .map(|name| input::line("displayName", name, MAX_DISPLAY_NAME))
            .transpose()?;
        let bio = bio.map(|bio| input::optional("bio", bio, MAX_BIO)).transpose()?;
        let avatar =
            |url: &str| (!url.is_empty()).then(|| input::url("avatarUrl", url)).transpose();
        self.write(UpdateProfile {
            user,
            display_name,
            bio,
            avatar_url: avatar_url.map(avatar).transpose()?,
            approves_followers,
        })
        .await
    }

    pub async fn delete_account(&self, password: Option<String>) -> Result<UserId> {
        let user = self.signed_in()?.user;
        let has_password = self.store().password_hash(user).await?.is_some();
        if has_password && self.verify(user, password.unwrap_or_default()).await?.is_none() {
            return Err(WrongCredentials.on("password", "the password is wrong"));
        }
        self.write(CloseAccount(user)).await?;
        *self.login.lock() = None;
        Ok(user)
    }
}
