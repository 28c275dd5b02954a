//! What a verified JWT says of its bearer.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::config::ProviderConfig;
use crate::model::{Subject, Timestamp};
use crate::text;

/// A name with as many may be a phone number.
const PHONE_DIGITS: usize = 7;

/// Someone whom the provider vouches for.
pub struct Identity {
    pub subject: Subject,
    /// What `sub` would be found by, if it were an external id.
    pub as_external: Subject,
    pub external_id: Option<String>,
    /// For their profile if they are new, best first. None of it has been checked.
    pub names: Vec<String>,
    pub display_name: Option<String>,
    pub picture: Option<String>,
    /// Whether the provider says that they have not signed in, or not finished.
    pub is_visitor: bool,
    /// When they gave their password or its like, if the JWT says. A refresh leaves it as it is.
    pub signed_in_at: Option<Timestamp>,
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
        if self.is_for_a_machine() {
            return Err("the JWT is a machine's, and no person's; a back end uses a service key");
        }
        // Clerk's `azp` is the page's origin, and a native app has none.
        let is_native = self.is_clerk_session() && self.text("azp").is_none();
        if !is_native && !allows("azp", &config.jwt_azp) {
            return Err("the JWT's azp is missing, or is not in --jwt-azp");
        }
        if !allows("client_id", &config.jwt_client_id) {
            return Err("the JWT's client_id is missing, or is not in --jwt-client-id");
        }
        let external_id = |claim| {
            // As `email_verified` says of `email`. Cognito sends it as a text.
            if self
                .0
                .get(&format!("{claim}_verified"))
                .is_some_and(|it| it == false || it == "false")
            {
                return Err("the JWT says that its external id has not been verified");
            }
            let unusable =
                "the JWT has no usable external id in the claim that --jwt-external-id-claim names";
            self.id(claim).ok_or(unusable)
        };
        let is_visitor = self.is_for_a_visitor();
        let id_claim = config.jwt_external_id_claim.as_deref().filter(|_| !is_visitor);
        Ok(Identity {
            subject: Subject::at_provider(
                issuer,
                self.text("sub").ok_or("the JWT's subject is empty")?,
            ),
            as_external: Subject::external(self.text("sub").unwrap_or_default()),
            external_id: id_claim.map(external_id).transpose()?,
            // Not `nickname`, which Auth0 makes of the first half of the e-mail address.
            names: self.names(&[
                "preferred_username",
                "user_name",
                "name",
                "full_name",
                "cognito:username",
                "username",
            ]),
            display_name: self.names(&["name", "full_name"]).into_iter().next(),
            // A Gravatar's address is a hash of the e-mail address.
            picture: self
                .profile(&["picture", "avatar_url"])
                .into_iter()
                .find(|url| !url.contains("gravatar.com")),
            is_visitor,
            signed_in_at: self.signed_in_at().map(time),
            expires_at: time(self.0.get("exp").and_then(Value::as_f64).unwrap_or(0.0)),
        })
    }

    fn is_clerk_session(&self) -> bool {
        self.starts_with("sid", "sess_") && self.starts_with("sub", "user_")
    }

    /// Firebase's and Supabase's anonymous users, and a Clerk session that has tasks left.
    fn is_for_a_visitor(&self) -> bool {
        self.0.get("firebase").is_some_and(|it| it["sign_in_provider"] == "anonymous")
            || self.0.get("is_anonymous") == Some(&Value::Bool(true))
            || self.text("sts") == Some("pending")
    }

    fn is_for_a_machine(&self) -> bool {
        let subject = self.text("sub").unwrap_or_default();
        let auth0 = subject.ends_with("@clients") || self.text("gty") == Some("client-credentials");
        let clerk = subject.starts_with("mch_");
        let cognito = self.text("token_use") == Some("access") && self.text("username").is_none();
        let keycloak = self.starts_with("preferred_username", "service-account-")
            || self.0.contains_key("clientHost");
        let supabase = matches!(self.text("role"), Some("anon" | "service_role"));
        // RFC 9068 has a client name itself as the subject.
        let any = self.text("client_id") == Some(subject);
        auth0 || clerk || cognito || keycloak || supabase || any
    }

    /// In Unix seconds, and never later than the truth.
    fn signed_in_at(&self) -> Option<f64> {
        // Auth0 lets an Action add a claim only under a namespace.
        let stated = self.0.iter().find(|(name, _)| name.rsplit('/').next() == Some("auth_time"));
        let supabase = || {
            let methods = self.0.get("amr")?.as_array()?.iter();
            let proofs = methods.filter(|it| it["method"] != "token_refresh");
            proofs.filter_map(|it| it["timestamp"].as_f64()).reduce(f64::max)
        };
        // The whole minutes since the first factor was verified.
        let clerk = || {
            let minutes = self.0.get("fva")?[0].as_f64().filter(|&minutes| minutes >= 0.0)?;
            Some(self.0.get("iat")?.as_f64()? - (minutes + 1.0) * 60.0)
        };
        stated.and_then(|(_, time)| time.as_f64()).or_else(supabase).or_else(clerk)
    }

    /// Profiles are public, and providers fill a name that is missing with what was signed in with.
    fn names(&self, claims: &[&str]) -> Vec<String> {
        let nested = self.0.get("user_metadata").and_then(Value::as_object);
        let texts = self.0.values().chain(nested.into_iter().flat_map(Map::values));
        let addresses = texts.filter_map(|text| text.as_str()?.split_once('@'));
        let mailboxes = Vec::from_iter(addresses.map(|(mailbox, _)| mailbox.trim().to_lowercase()));
        let mut names = self.profile(claims);
        names.retain(|name| {
            name.chars().filter(|c| c.is_numeric()).count() < PHONE_DIGITS
                && !name.contains(['@', '＠'])
                && !mailboxes.contains(&name.trim().to_lowercase())
        });
        names
    }

    fn starts_with(&self, claim: &str, start: &str) -> bool {
        self.text(claim).is_some_and(|text| text.starts_with(start))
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

fn time(seconds: f64) -> Timestamp {
    Timestamp((seconds * 1000.0) as i64)
}
