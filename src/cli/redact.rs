//! Keeps passwords out of messages that repeat what was typed.

use std::sync::LazyLock;

use regex::Regex;

/// A password after a user's name, in a URL or a quoted value, or one given as a parameter.
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?<user>(?:://|'(?:\w+://)?)[^\s:/@']*:).*(?<at>@)|(?<key>password=)[^&\s']*")
        .expect("the pattern is valid")
});

pub(super) fn redact(message: &str) -> String {
    PASSWORD.replace_all(message, "${user}${key}***${at}").into_owned()
}
