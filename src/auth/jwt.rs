//! Verifies the JWTs of a team's own identity provider.

use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};

use super::claims::{Claims, Identity};
use super::jwks::Jwks;
use crate::cache::Memo;
use crate::config::ProviderConfig;
use crate::model::{Error, Result, TokenHash};

const VERIFIED_BYTES: u64 = 16 << 20;

pub struct Provider {
    jwks: Arc<Jwks>,
    issuer: String,
    config: ProviderConfig,
    /// By the key set's generation too, so that a withdrawn key's tokens stop working.
    verified: Memo<(u64, TokenHash), Arc<Identity>>,
}

impl Provider {
    /// None if no provider is configured.
    pub fn start(config: ProviderConfig) -> anyhow::Result<Option<Self>> {
        let (Some(url), Some(issuer)) = (config.jwks_url.clone(), config.jwt_issuer.clone()) else {
            return Ok(None);
        };
        Ok(Some(Self {
            jwks: Jwks::start(url, config.jwks_refresh)?,
            issuer,
            config,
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
        validation.set_required_spec_claims(&["exp", "iss", "sub"]);
        // Without an audience, the flags name a party or a client, which `Claims` checks.
        validation.validate_aud = self.config.jwt_audience.is_some();
        if let Some(audience) = &self.config.jwt_audience {
            validation.set_audience(&[audience]);
            validation.required_spec_claims.insert("aud".into());
        }
        validation.validate_nbf = true;
        let mut refusal = "the JWT's key is not one of the identity provider's";
        for key in keys.matching(header.kid.as_deref()) {
            match jsonwebtoken::decode::<Claims>(jwt, key, &validation) {
                Ok(token) => {
                    let identity = token.claims.identity(&self.config, &self.issuer);
                    let identity = Arc::new(identity.map_err(Error::Unauthenticated)?);
                    self.verified.insert(
                        (keys.generation, hash),
                        identity.clone(),
                        jwt.len() as u64,
                    );
                    return Ok(identity);
                }
                Err(error) => refusal = explain(error.kind()),
            }
        }
        Err(Error::Unauthenticated(refusal))
    }
}

fn explain(problem: &ErrorKind) -> &'static str {
    match problem {
        ErrorKind::ExpiredSignature => "the JWT has expired",
        ErrorKind::ImmatureSignature => "the JWT is not valid yet",
        ErrorKind::InvalidIssuer => "the JWT is from another issuer",
        ErrorKind::InvalidAudience => "the JWT is for another audience",
        ErrorKind::MissingRequiredClaim(claim) if claim == "aud" => {
            "the JWT's claims have no aud; if its provider sets none, use --jwt-azp or --jwt-client-id"
        }
        ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_) => {
            "the JWT needs the claims iss and sub, as text, and exp"
        }
        _ => "the JWT's signature is wrong",
    }
}
