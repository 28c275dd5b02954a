use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use percent_encoding::percent_decode;
use sha2::{Digest, Sha256};

use crate::model::{Error, KeyScope, Result, TokenHash};
use crate::writer::credential::NewToken;

const KEY_PREFIX: &str = "tdk_";

/// A bearer token as its holder has it. It has no `Debug` or `Display`, so it cannot be logged.
#[derive(Clone)]
pub struct Secret {
    token: String,
    /// The external id of the user whom a service key is to act as.
    pub acts_as: Option<String>,
}

impl Secret {
    pub fn generate() -> Self {
        Self::random("tdg_")
    }

    pub fn generate_key() -> Self {
        Self::random(KEY_PREFIX)
    }

    /// The prefix lets secret scanners recognise one that has leaked.
    fn random(prefix: &str) -> Self {
        Self {
            token: format!("{prefix}{}", BASE64.encode(rand::random::<[u8; 32]>())),
            acts_as: None,
        }
    }

    /// Reads the headers `Authorization` and `Tidings-User`. An empty `authorization` is none, as
    /// clients commonly send before signing in.
    pub fn from_headers(authorization: &str, user: Option<&[u8]>) -> Result<Option<Self>> {
        let token = match authorization.trim().split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
            None if authorization.trim().is_empty() => "",
            _ => return Err(Error::Unauthenticated("authorization must be `Bearer TOKEN`")),
        };
        if user.is_some() && !token.starts_with(KEY_PREFIX) {
            return Err(KeyScope::Act.lacking());
        }
        let acts_as = user.map(|id| percent_decode(id).decode_utf8().map(String::from)).transpose();
        let acts_as =
            acts_as.map_err(|_| Error::bad_input("Tidings-User must be percent-encoded UTF-8"))?;
        Ok((!token.is_empty()).then(|| Self { token: token.to_owned(), acts_as }))
    }

    pub fn is_key(&self) -> bool {
        Self::looks_like_key(&self.token)
    }

    pub fn looks_like_key(text: &str) -> bool {
        text.starts_with(KEY_PREFIX)
    }

    /// Our own tokens have no dots.
    pub fn as_jwt(&self) -> Option<&str> {
        self.token.contains('.').then_some(&self.token)
    }

    pub fn hash(&self) -> TokenHash {
        TokenHash(Sha256::digest(&self.token).into())
    }

    pub fn lasting(&self, lifetime: Duration) -> NewToken {
        NewToken { hash: self.hash(), lifetime }
    }

    pub fn reveal(self) -> String {
        self.token
    }
}
