//! When two spellings are the same name or title, as keys that no database's collation decides.
//!
//! Format 1 told spellings apart by their invisible characters. Where that or an import left several
//! rows of one identity, all but one are twins, which keep the keys of their own spellings.

use icu_properties::props::{BinaryProperty, EmojiComponent, ExtendedPictographic, JoinControl};
use icu_properties::props::{EmojiModifier, VariationSelector};
use sha2::{Digest, Sha256};
use unicode_security::skeleton;

use super::chars::is_invisible;
use super::fold::fold;
use crate::model::{NameKey, Topic, User};

/// Short enough for a unique index on every supported database.
const MAX_KEY_BYTES: usize = 255;
/// Never occurs in UTF-8, so a hashed key cannot equal an unhashed one.
const DIGEST_SEPARATOR: u8 = 0xFF;

/// The fold of a text, without the characters that leave no trace in it.
pub fn key(text: &str) -> NameKey {
    let folded = fold(text);
    bounded(if folded.contains(is_invisible) { fold(&visible(&folded)) } else { folded })
}

/// The keys to look for, best first: a twin's, if the spelling could be one, and then [`key`].
pub fn keys(text: &str) -> Vec<NameKey> {
    let twin = text.contains(is_invisible).then(|| twin_key(text));
    twin.into_iter().chain([key(text)]).collect()
}

/// Whether a row that is stored under this key is a twin.
pub fn is_twin(text: &str, stored: &[u8]) -> bool {
    text.contains(is_invisible) && stored == twin_key(text) && stored != key(text)
}

/// No name has a NUL, so a deleted account's key takes none.
pub fn user_key(user: &User) -> NameKey {
    match user.exists() {
        true if user.is_twin => twin_key(&user.name),
        true => key(&user.name),
        false => format!("\0{}", user.id).into_bytes(),
    }
}

pub fn topic_key(topic: &Topic) -> NameKey {
    if topic.is_twin { twin_key(&topic.title) } else { key(&topic.title) }
}

/// Names that can be mistaken for each other (UTS 39) have the same. It is taken before folding
/// too, since a capital may pass for what its small letter does not: Cyrillic В for B.
pub fn likeness(name: &str) -> NameKey {
    bounded(skeleton(&fold(&String::from_iter(skeleton(name)))).collect())
}

/// Those that a new name must not share. Case is no part of a name, so its small letters count too.
pub fn likenesses(name: &str) -> [NameKey; 2] {
    [likeness(name), likeness(&fold(name))]
}

pub fn twin_key(text: &str) -> NameKey {
    bounded(fold(text))
}

/// Keeps the joiners and tags that make one emoji of several, or one flag differ from another.
fn visible(text: &str) -> String {
    let is_picture = |c| ExtendedPictographic::for_char(c) || EmojiModifier::for_char(c);
    let (mut kept, mut is_in_emoji) = (String::new(), false);
    for (at, c) in text.char_indices() {
        if !is_invisible(c) {
            is_in_emoji = is_picture(c);
        } else if !is_in_emoji
            || !EmojiComponent::for_char(c)
            || VariationSelector::for_char(c)
            || JoinControl::for_char(c) && !text[at + c.len_utf8()..].starts_with(is_picture)
        {
            continue;
        }
        kept.push(c);
    }
    kept
}

/// A long text becomes a prefix of it and its SHA-256.
fn bounded(text: String) -> NameKey {
    let mut key = text.into_bytes();
    if key.len() > MAX_KEY_BYTES {
        let digest = Sha256::digest(&key);
        key.truncate(MAX_KEY_BYTES - digest.len() - 1);
        key.push(DIGEST_SEPARATOR);
        key.extend_from_slice(&digest);
    }
    key
}
