use async_graphql::Variables;
use serde::Deserialize;

use crate::engine::error::Refusal;

/// The SHA-256 of a document.
pub(super) type Hash = [u8; 32];

/// A request as the client sent it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a `query`")]
pub struct Params {
    pub query: Option<String>,
    pub operation_name: Option<String>,
    pub variables: Option<Variables>,
    pub extensions: Option<Extensions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Extensions {
    persisted_query: Option<PersistedQuery>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PersistedQuery {
    version: u32,
    sha256_hash: String,
}

impl Params {
    /// The hash that a persisted query goes by.
    pub(super) fn claimed_hash(&self) -> Result<Option<Hash>, Refusal> {
        let persisted = self.extensions.as_ref().and_then(|it| it.persisted_query.as_ref());
        persisted.map(PersistedQuery::hash).transpose()
    }
}

impl PersistedQuery {
    fn hash(&self) -> Result<Hash, Refusal> {
        if self.version != 1 {
            return Err(Refusal::malformed("only version 1 of persisted queries is supported"));
        }
        hex::FromHex::from_hex(&self.sha256_hash)
            .map_err(|_| Refusal::malformed("`sha256Hash` must be 64 hex digits"))
    }
}
