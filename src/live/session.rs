//! Watches the token that a socket was opened with.

use std::sync::Arc;

use super::hub::{Channel, Hub, Listener};
use crate::auth::Secret;
use crate::model::{Error, Result, Timestamp};
use crate::service::{Caller, Services};

pub struct Session<'a> {
    services: &'a Arc<Services>,
    secret: &'a Secret,
    listener: Listener<'a>,
    expires_at: Timestamp,
}

impl<'a> Session<'a> {
    pub async fn open(
        hub: &'a Hub,
        services: &'a Arc<Services>,
        secret: &'a Secret,
    ) -> Result<Self> {
        let login = Caller::arrive(services, Some(secret)).await?.signed_in()?;
        let listener =
            hub.listen(vec![Channel::Token(secret.hash()), Channel::Standing(login.user)]);
        // Again, for what happened before we listened.
        services.authenticate(secret).await?;
        Ok(Self { services, secret, listener, expires_at: login.expires_at })
    }

    /// Waits until the token is revoked or expires, or its user is barred.
    pub async fn ended(&self) -> Error {
        loop {
            let remaining = self.expires_at.since(Timestamp::now());
            tokio::time::timeout(remaining, self.listener.mailbox.next()).await.ok();
            if let Err(error) = Box::pin(self.services.authenticate(self.secret)).await {
                return error;
            }
        }
    }
}
