//! Service keys, which an app's back end calls with.

use serde::{Deserialize, Serialize};

use super::{Error, KeyId, Result, Timestamp, TokenHash};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServiceKey {
    pub id: KeyId,
    pub name: String,
    pub hash: TokenHash,
    pub scopes: Scopes,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

impl ServiceKey {
    pub fn is_live(&self) -> bool {
        self.revoked_at.is_none()
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum KeyScope {
    /// Make, change and erase users and communities, set their members, and issue tokens
    Users = 1,
    /// Make a request as any user who has an external id
    Act = 2,
    /// Read events, and the posts that they are about, whatever their audience
    Events = 4,
    /// Do what admins do
    Moderate = 8,
}

impl KeyScope {
    pub fn lacking(self) -> Error {
        Error::Forbidden(match self {
            Self::Users => {
                "this needs a service key with the scope `users`, at /graphql or /export, and no Tidings-User"
            }
            Self::Act => "Tidings-User needs a service key with the scope `act`",
            Self::Events => {
                "this needs a service key with the scope `events`, at /graphql, and no Tidings-User"
            }
            Self::Moderate => {
                "this needs an admin, or a service key with the scope `moderate`, at /graphql"
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scopes(pub i16);

impl Scopes {
    pub fn has(self, scope: KeyScope) -> bool {
        self.0 & scope as i16 != 0
    }

    pub fn require(self, scope: KeyScope) -> Result<()> {
        self.has(scope).then_some(()).ok_or(scope.lacking())
    }
}

impl FromIterator<KeyScope> for Scopes {
    fn from_iter<I: IntoIterator<Item = KeyScope>>(scopes: I) -> Self {
        Self(scopes.into_iter().fold(0, |all, scope| all | scope as i16))
    }
}
