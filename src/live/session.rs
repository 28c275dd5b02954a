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
        let listener = hub.listen(vec![Channel::Token(secret.hash())]);
        let expires_at = Caller::arrive(services, Some(secret)).await?.signed_in()?.expires_at;
        Ok(Self { services, secret, listener, expires_at })
    }

    /// Waits until the token is revoked or expires.
    pub async fn ended(&self) -> Error {
        loop {
            let remaining = self.expires_at.since(Timestamp::now());
            tokio::time::timeout(remaining, self.listener.mailbox.next()).await.ok();
            if let Err(error) = Box::pin(Caller::arrive(self.services, Some(self.secret))).await {
                return error;
            }
        }
    }
}
