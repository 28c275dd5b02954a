//! What a verified JWT says of its bearer.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::config::ProviderConfig;
use crate::model::{Subject, Timestamp};
use crate::text;

/// Someone whom the provider vouches for.
pub struct Identity {
    pub subject: Subject,
    pub external_id: Option<String>,
    /// For their profile if they are new, best first. None of it has been checked.
    pub names: Vec<String>,
    pub display_name: Option<String>,
    pub picture: Option<String>,
    pub issued_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Deserialize)]
pub(super) struct Claims(Map<String, Value>);

impl Claims {
    /// Fails with why the JWT is refused.
    pub fn identity(
        &self,
        config: &ProviderConfig,
        issuer: &str,
    ) -> Result<Identity, &'static str> {
        let allows = |claim, values: &[String]| {
            values.is_empty() || values.iter().any(|it| Some(it.trim()) == self.text(claim))
        };
        if !allows("azp", &config.jwt_azp) {
            return Err("the JWT's azp is missing, or is not in --jwt-azp");
        }
        if !allows("client_id", &config.jwt_client_id) {
            return Err("the JWT's client_id is missing, or is not in --jwt-client-id");
        }
        let external_id = |claim| {
            let unusable =
                "the JWT has no usable external id in the claim that --jwt-external-id-claim names";
            self.id(claim).ok_or(unusable)
        };
        let time = |claim| {
            Timestamp((self.0.get(claim).and_then(Value::as_f64).unwrap_or(0.0) * 1000.0) as i64)
        };
        Ok(Identity {
            subject: Subject::at_provider(
                issuer,
                self.text("sub").ok_or("the JWT's subject is empty")?,
            ),
            external_id: config.jwt_external_id_claim.as_deref().map(external_id).transpose()?,
            names: self.profile(&[
                "preferred_username",
                "user_name",
                "name",
                "full_name",
                "nickname",
                "cognito:username",
                "username",
            ]),
            display_name: self.profile(&["name", "full_name"]).into_iter().next(),
            picture: self.profile(&["picture", "avatar_url"]).into_iter().next(),
            issued_at: time("iat"),
            expires_at: time("exp"),
        })
    }

    fn text(&self, claim: &str) -> Option<&str> {
        self.0.get(claim)?.as_str().filter(|text| !text.is_empty())
    }

    fn id(&self, claim: &str) -> Option<String> {
        let number = || Some(self.0.get(claim)?.as_number()?.as_i128()?.to_string());
        self.text(claim)
            .map(str::to_owned)
            .or_else(number)
            .filter(|id| text::check_external_id(id).is_ok())
    }

    /// Supabase keeps these in `user_metadata`. Its users can edit that, so no id is read there.
    fn profile(&self, claims: &[&str]) -> Vec<String> {
        let nested = |claim| self.0.get("user_metadata")?.get(claim)?.as_str();
        claims
            .iter()
            .filter_map(|&claim| self.text(claim).or_else(|| nested(claim)))
            .map(str::to_owned)
            .collect()
    }
}
