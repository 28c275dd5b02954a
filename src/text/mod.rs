//! Topics, mentions, links and names in text. Everything here is pure.

mod fold;
mod rules;
mod scan;
mod terms;
#[cfg(test)]
mod tests;
mod url;

pub use fold::{key, user_key};
pub use rules::{
    MAX_LINKS, MAX_POST_BYTES, TextError, check_name, clean, is_blank, strip_controls,
};
pub use scan::{Token, TokenKind, names, scan, title};
pub use terms::{Needle, Terms};
pub use url::web_url;
