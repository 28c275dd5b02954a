//! When two spellings are the same name or title.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use sha2::{Digest, Sha256};

use crate::model::{NameKey, User};

/// Short enough for a unique index on every supported database.
const MAX_KEY_BYTES: usize = 255;

/// Never occurs in UTF-8, so a hashed key cannot equal an unhashed one.
const DIGEST_SEPARATOR: u8 = 0xFF;

/// The identity of a name or title: NFKC, case folded, with white space collapsed and trimmed.
pub fn fold(text: &str) -> String {
    // Unicode's compatibility caseless match (D146) folds twice, because decomposing can reveal
    // capitals: "™" is "TM".
    let case = CaseMapper::new();
    let text = DecomposingNormalizer::new_nfd().normalize(text);
    let text = case.fold_string(&text);
    let text = DecomposingNormalizer::new_nfkd().normalize(&text);
    let text = case.fold_string(&text);
    let text = ComposingNormalizer::new_nfkc().normalize(&text);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// [`fold`] as at most 255 bytes, so that no database's collation decides what is equal.
/// A longer fold becomes a prefix of it and its SHA-256.
pub fn key(text: &str) -> NameKey {
    let mut key = fold(text).into_bytes();
    if key.len() > MAX_KEY_BYTES {
        let digest = Sha256::digest(&key);
        key.truncate(MAX_KEY_BYTES - digest.len() - 1);
        key.push(DIGEST_SEPARATOR);
        key.extend_from_slice(&digest);
    }
    key
}

/// The key that a user's row holds. No name has a NUL, so a deleted account's key takes none.
pub fn user_key(user: &User) -> NameKey {
    if user.exists() { key(&user.name) } else { format!("\0{}", user.id).into_bytes() }
}
