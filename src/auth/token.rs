use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use sha2::{Digest, Sha256};

use crate::model::{Error, Result, TokenHash};
use crate::writer::credential::NewToken;

/// A bearer token as its holder has it. It has no `Debug` or `Display`, so it cannot be logged.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// The prefix lets secret scanners recognise a leaked token.
    pub fn generate() -> Self {
        Self(format!("tdg_{}", BASE64.encode(rand::random::<[u8; 32]>())))
    }

    /// Reads the value of an `Authorization` header. An empty one is none, as clients commonly
    /// send before signing in.
    pub fn from_authorization(value: &str) -> Result<Option<Self>> {
        match value.trim().split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(Some(Self(token.trim().to_owned())))
            }
            None if value.trim().is_empty() => Ok(None),
            _ => Err(Error::Unauthenticated("authorization must be `Bearer TOKEN`")),
        }
    }

    /// Our own tokens have no dots.
    pub fn as_jwt(&self) -> Option<&str> {
        self.0.contains('.').then_some(&self.0)
    }

    pub fn hash(&self) -> TokenHash {
        TokenHash(Sha256::digest(&self.0).into())
    }

    pub fn lasting(&self, lifetime: Duration) -> NewToken {
        NewToken { hash: self.hash(), lifetime }
    }

    pub fn reveal(self) -> String {
        self.0
    }
}
