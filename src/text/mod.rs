//! Topics, mentions, links, names, search terms and the word list. Nothing here does I/O.

mod chars;
mod disguise;

mod fold;
mod handle;
mod identity;
mod link;
mod muting;
mod rules;
mod scan;
mod screen;
mod search;
mod spelling;
#[cfg(test)]
mod tests;
mod url;
mod words;

pub use handle::{handles, without_domain};
pub use identity::{is_twin, key, keys, likeness, likenesses, topic_key, twin_key, user_key};
pub use muting::Muting;
pub use rules::{
    MAX_LINKS, MAX_POST_BYTES, TextError, check_external_id, check_name, clean, is_blank,
    is_one_line, poll_options, strip_controls,
};
pub use scan::{MENTION_MARKS, TOPIC_MARKS, Token, TokenKind, links, names, scan, title};
pub use screen::{Screened, Texts, Worded, is_typed};
pub use search::{Needle, Postings, Term, beginnings};
pub use url::web_url;
pub use words::{WordList, entry, word};
