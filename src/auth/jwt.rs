//! Verifies the JWTs of a team's own identity provider.

use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::jwks::Jwks;
use crate::cache::Memo;
use crate::config::ProviderConfig;
use crate::model::{Error, Result, Subject, Timestamp, TokenHash};
use crate::text;

const VERIFIED_BYTES: u64 = 8 << 20;
const BYTES_PER_IDENTITY: u64 = 256;
/// Leaves room for a suffix, should the name be taken.
const MAX_NAME_CHARS: usize = 24;

/// Someone whom the provider vouches for.
pub struct Identity {
    pub subject: Subject,
    /// What to call them if they are new.
    pub name: String,
    pub issued_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
    iat: Option<f64>,
    #[serde(default)]
    preferred_username: Value,
    #[serde(default)]
    name: Value,
}

pub struct Provider {
    jwks: Arc<Jwks>,
    issuer: String,
    audience: String,
    /// By the key set's generation too, so that a withdrawn key's tokens stop working.
    verified: Memo<(u64, TokenHash), Arc<Identity>>,
}

impl Provider {
    /// None if no provider is configured.
    pub fn start(config: ProviderConfig) -> anyhow::Result<Option<Self>> {
        let (Some(url), Some(issuer), Some(audience)) =
            (config.jwks_url, config.jwt_issuer, config.jwt_audience)
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            jwks: Jwks::start(url, config.jwks_refresh)?,
            issuer,
            audience,
            verified: Memo::new(VERIFIED_BYTES),
        }))
    }

    /// The caller checks `expires_at`, since what is verified once is remembered.
    pub async fn verify(&self, jwt: &str, hash: TokenHash) -> Result<Arc<Identity>> {
        let keys = self.jwks.current();
        if let Some(known) =
            keys.as_ref().and_then(|keys| self.verified.get(&(keys.generation, hash)))
        {
            return Ok(known);
        }
        let header = jsonwebtoken::decode_header(jwt)
            .map_err(|_| Error::Unauthenticated("the token is not a valid JWT"))?;
        if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) {
            return Err(Error::Unauthenticated(
                "the JWT must be signed with a public-key algorithm",
            ));
        }
        let keys = match keys.filter(|keys| keys.matching(header.kid.as_deref()).next().is_some()) {
            Some(keys) => keys,
            None => self.jwks.refresh().await?,
        };

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[&self.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.validate_nbf = true;
        let mut refusal = "the JWT's key is not one of the identity provider's";
        for key in keys.matching(header.kid.as_deref()) {
            match jsonwebtoken::decode::<Claims>(jwt, key, &validation) {
                Ok(token) if token.claims.sub.is_empty() => refusal = "the JWT's subject is empty",
                Ok(token) => {
                    let identity = Arc::new(self.identity(token.claims));
                    self.verified.insert(
                        (keys.generation, hash),
                        identity.clone(),
                        BYTES_PER_IDENTITY,
                    );
                    return Ok(identity);
                }
                Err(error) => refusal = explain(error.kind()),
            }
        }
        Err(Error::Unauthenticated(refusal))
    }

    fn identity(&self, claims: Claims) -> Identity {
        let time = |seconds: f64| Timestamp((seconds * 1000.0) as i64);
        let subject =
            Sha256::new().chain_update(Sha256::digest(&self.issuer)).chain_update(&claims.sub);
        let name = [&claims.preferred_username, &claims.name]
            .into_iter()
            .filter_map(Value::as_str)
            .find_map(usable_name);
        Identity {
            subject: Subject(subject.finalize().into()),
            name: name.unwrap_or_else(|| "user".into()),
            issued_at: time(claims.iat.unwrap_or(0.0)),
            expires_at: time(claims.exp),
        }
    }
}

fn usable_name(claim: &str) -> Option<String> {
    // Names are public, so an e-mail address loses its domain.
    let words = claim
        .split('@')
        .next()?
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("_").chars().take(MAX_NAME_CHARS).collect();
    text::check_name(&name).is_ok().then_some(name)
}

fn explain(problem: &ErrorKind) -> &'static str {
    match problem {
        ErrorKind::ExpiredSignature => "the JWT has expired",
        ErrorKind::ImmatureSignature => "the JWT is not valid yet",
        ErrorKind::InvalidIssuer => "the JWT is from another issuer",
        ErrorKind::InvalidAudience => "the JWT is for another audience",
        ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_) => {
            "the JWT needs the claims iss, aud, sub and exp"
        }
        _ => "the JWT's signature is wrong",
    }
}
