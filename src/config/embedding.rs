//! How the server fits inside another app.

use std::time::Duration;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{ArgGroup, Args};

use super::parse::{duration, secure_url};

#[derive(Args, Clone)]
#[command(next_help_heading = "Identity provider")]
#[command(group = ArgGroup::new("jwt_addressee").multiple(true).requires("jwks_url"))]
pub struct ProviderConfig {
    /// Accept JWTs that are signed by the keys at this address
    #[arg(long, env = "TIDINGS_JWKS_URL", value_name = "URL", value_parser = secure_url, requires_all = ["jwt_issuer", "jwt_addressee"])]
    pub jwks_url: Option<url::Url>,
    /// The `iss` that a JWT must have
    #[arg(long, env = "TIDINGS_JWT_ISSUER", value_name = "ISSUER", requires = "jwks_url")]
    pub jwt_issuer: Option<String>,
    /// The `aud` that a JWT must have
    #[arg(long, env = "TIDINGS_JWT_AUDIENCE", value_name = "AUDIENCE", group = "jwt_addressee")]
    pub jwt_audience: Option<String>,
    /// The values of `azp`, of which a JWT must have one
    #[arg(long, env = "TIDINGS_JWT_AZP", value_name = "PARTY,...", value_delimiter = ',', value_parser = NonEmpty::new(), group = "jwt_addressee")]
    pub jwt_azp: Vec<String>,
    /// The values of `client_id`, of which a JWT must have one
    #[arg(long, env = "TIDINGS_JWT_CLIENT_ID", value_name = "ID,...", value_delimiter = ',', value_parser = NonEmpty::new(), group = "jwt_addressee")]
    pub jwt_client_id: Vec<String>,
    /// The claim that holds a user's external id, such as sub
    #[arg(long, env = "TIDINGS_JWT_EXTERNAL_ID_CLAIM", value_name = "CLAIM", value_parser = identifying_claim, requires = "jwks_url")]
    pub jwt_external_id_claim: Option<String>,
    /// How often the keys are fetched again; a JWT with an unknown key fetches them at once
    #[arg(long, env = "TIDINGS_JWKS_REFRESH", default_value = "5m", value_name = "TIME", value_parser = duration)]
    pub jwks_refresh: Duration,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Events")]
pub struct EventConfig {
    /// How long events are kept, and so how long a reader can be away; those that a webhook has yet to take are kept for longer
    #[arg(long, env = "TIDINGS_EVENT_RETENTION", default_value = "7d", value_name = "TIME", value_parser = duration)]
    pub event_retention: Duration,
    /// How long a webhook has to answer
    #[arg(long, env = "TIDINGS_WEBHOOK_TIMEOUT", default_value = "10s", value_name = "TIME", value_parser = duration)]
    pub webhook_timeout: Duration,
    /// How long an event that a webhook refuses may hold up later ones that it would take
    #[arg(long, env = "TIDINGS_WEBHOOK_PATIENCE", default_value = "10m", value_name = "TIME", value_parser = duration)]
    pub webhook_patience: Duration,
}

/// Whoever can set the claim can sign in as the user who has that id.
fn identifying_claim(claim: &str) -> Result<String, &'static str> {
    let profile = "name given_name family_name middle_name nickname preferred_username profile picture website";
    match claim.is_empty() || profile.split(' ').any(|it| it == claim) {
        true => Err("name a claim that users cannot edit, such as sub"),
        false => Ok(claim.to_owned()),
    }
}
