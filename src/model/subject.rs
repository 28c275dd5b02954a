use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The SHA-256 of an external id, or of an identity provider's issuer and its name for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Subject(pub [u8; 32]);

impl Subject {
    pub fn at_provider(issuer: &str, subject: &str) -> Self {
        Self(
            Sha256::new()
                .chain_update(Sha256::digest(issuer))
                .chain_update(subject)
                .finalize()
                .into(),
        )
    }

    pub fn external(id: &str) -> Self {
        // No provider's issuer is empty.
        Self::at_provider("", id)
    }
}
