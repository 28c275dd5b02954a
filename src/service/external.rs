//! What an app's back end does for its users.

use std::time::Duration;

use super::{Caller, ProfileInput, input};
use crate::auth::Secret;
use crate::model::RejectionCode::Invalid;
use crate::model::{KeyId, KeyScope, Result, Subject, Timestamp, UserId};
use crate::text;
use crate::writer::credential::IssueToken;
use crate::writer::erasure::EraseUser;
use crate::writer::external::UpsertUser;

impl Caller {
    pub async fn user_known_as(&self, external_id: &str) -> Result<Option<UserId>> {
        self.services.user_for(Subject::external(external_id)).await
    }

    pub async fn upsert_user(
        &self,
        external_id: String,
        user: Option<UserId>,
        profile: ProfileInput,
    ) -> Result<UserId> {
        let key = self.key_with(KeyScope::Users)?;
        text::check_external_id(&external_id).map_err(|it| input::rejection("externalId", it))?;
        let profile = self.checked_profile(profile).await?;
        let handles = if profile.name.is_some() {
            Vec::new()
        } else {
            self.services.handles(profile.display_name.as_slice()).await?
        };
        self.write(UpsertUser { key, external_id, user, profile, handles }).await
    }

    pub async fn issue_token(
        &self,
        user: UserId,
        seconds: Option<i32>,
    ) -> Result<(Secret, Timestamp)> {
        let (key, longest) = (self.key_with(KeyScope::Users)?, self.policy().tokens.token_lifetime);
        let lifetime =
            seconds.map_or(longest, |it| Duration::from_secs(it.try_into().unwrap_or(0)));
        if lifetime.is_zero() || lifetime > longest {
            let range = format!("from 1 to {} (--token-lifetime)", longest.as_secs());
            return Err(Invalid.on("lifetimeSeconds", format!("lifetimeSeconds must be {range}")));
        }
        let secret = Secret::generate();
        let token = self.write(IssueToken { key, user, token: secret.lasting(lifetime) }).await?;
        Ok((secret, token.expires_at))
    }

    pub async fn erase_user(&self, user: UserId, note: Option<&str>) -> Result<()> {
        let by = self.authority(KeyScope::Users).await?;
        self.write(EraseUser { by, user, note: input::note("note", note)? }).await
    }

    pub async fn key_name(&self, id: KeyId) -> Result<Option<String>> {
        let keys = self.loaders().keys.one(()).await?.unwrap_or_default();
        Ok(keys.iter().find(|key| key.id == id).map(|key| key.name.clone()))
    }
}
