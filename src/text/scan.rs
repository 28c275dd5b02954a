//! Finds links, topics and mentions in one pass, left to right. The first match at a position
//! wins.
//!
//! The pass is linear because a failed match never looks past the next mark of its own kind,
//! except into a link, which is then consumed whole.

use std::iter;
use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::Script;

use super::rules::{is_blank, is_name_char};

const TOPIC_MARKS: [char; 2] = ['#', '＃'];
const MENTION_MARKS: [char; 2] = ['@', '＠'];
const LINK_SCHEMES: [&str; 2] = ["http://", "https://"];
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{B}', '\u{C}', '\u{85}', '\u{2028}', '\u{2029}'];
const MAX_TITLE_CHARS: usize = 100;

/// A stretch of text that may link somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Byte offsets, the `#` or `@` marks included.
    pub span: Range<usize>,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Link,
    Topic,
    Mention,
}

/// The links, topics and mentions of a text, in order. What lies between them is plain text.
pub fn scan(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = 0;
    // The first bytes of the marks and the schemes. None of them continues a character.
    let may_open = |byte: &u8| matches!(byte, b'#' | b'@' | b'h' | b'H' | 0xef);
    while let Some(skipped) = text.as_bytes()[start..].iter().position(may_open) {
        let token = token_at(text, start + skipped);
        start = token.as_ref().map_or(start + skipped + 1, |token| token.span.end);
        tokens.extend(token);
    }
    tokens
}

/// A topic token without its marks.
pub fn title(token_text: &str) -> &str {
    token_text.trim_matches(TOPIC_MARKS)
}

/// The names that a mention token may mean, best first, each with the byte length that the
/// token has if that name links.
///
/// Chinese puts no space after a Latin name, so `@Scout处理` gives `Scout处理`, then `Scout`.
pub fn names(token_text: &str) -> impl Iterator<Item = (&str, usize)> {
    let run = token_text.trim_start_matches(MENTION_MARKS);
    let mark_len = token_text.len() - run.len();
    let (ascii, rest) = run.split_at(prefix_len(run, |c| c.is_ascii()));
    iter::once(run)
        .chain(rest.starts_with(is_chinese).then_some(ascii))
        .filter(|name| !name.is_empty())
        .map(move |name| (name, mark_len + name.len()))
}

fn token_at(text: &str, start: usize) -> Option<Token> {
    let token = |kind, end| Token { span: start..end, kind };
    link_end(text, start)
        .map(|end| token(TokenKind::Link, end))
        .or_else(|| topic_end(text, start).map(|end| token(TokenKind::Topic, end)))
        .or_else(|| mention_end(text, start).map(|end| token(TokenKind::Mention, end)))
}

fn link_end(text: &str, start: usize) -> Option<usize> {
    let rest = &text[start..];
    let scheme = LINK_SCHEMES.into_iter().find(|scheme| {
        rest.get(..scheme.len()).is_some_and(|head| head.eq_ignore_ascii_case(scheme))
    })?;
    let rest = &rest[scheme.len()..];
    let run = &rest[..prefix_len(rest, |c| c.is_ascii_graphic())];
    let address_len = len_without_trailing_punctuation(run);
    (address_len > 0).then_some(start + scheme.len() + address_len)
}

/// A closing bracket belongs to the address only if the address opened it: `/wiki/Tea_(meal)`.
fn len_without_trailing_punctuation(address: &str) -> usize {
    let mut open_brackets = 0_usize;
    let mut len = 0;
    for (index, byte) in address.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open_brackets += 1,
            b')' | b']' | b'}' if open_brackets > 0 => {
                open_brackets -= 1;
                len = index + 1;
            }
            b')' | b']' | b'}' | b'<' | b'>' | b'"' | b'\'' | b'`' => {}
            b'.' | b',' | b':' | b';' | b'!' | b'?' | b'*' | b'#' => {}
            _ => len = index + 1,
        }
    }
    len
}

fn topic_end(text: &str, start: usize) -> Option<usize> {
    let inside = text[start..].strip_prefix(TOPIC_MARKS)?;
    let title_start = text.len() - inside.len();
    let (title_len, closing_mark) =
        inside.char_indices().take(MAX_TITLE_CHARS + 1).find(|(_, c)| TOPIC_MARKS.contains(c))?;
    let title = &inside[..title_len];
    let title_end = title_start + title_len;
    let is_topic = !is_blank(title)
        && title.trim() == title
        && !title.contains(LINE_BREAKS)
        && !yields_to_other_token(text, title_start..title_end);
    is_topic.then_some(title_end + closing_mark.len_utf8())
}

/// Whether a would-be title holds a mention, or ends at a `#` that is part of a link.
fn yields_to_other_token(text: &str, title: Range<usize>) -> bool {
    let mut position = title.start;
    while let Some(c) = text[position..title.end].chars().next() {
        if mention_end(text, position).is_some() {
            return true;
        }
        position = link_end(text, position).unwrap_or(position + c.len_utf8());
        if position > title.end {
            return true;
        }
    }
    false
}

fn mention_end(text: &str, start: usize) -> Option<usize> {
    let after_mark = text[start..].strip_prefix(MENTION_MARKS)?;
    let run_len = prefix_len(after_mark, is_name_char);
    let is_mention = run_len > 0 && !is_email(&text[..start], after_mark);
    is_mention.then_some(text.len() - after_mark.len() + run_len)
}

fn is_email(before_mark: &str, after_mark: &str) -> bool {
    let is_mailbox_char = |c: char| c.is_ascii_alphanumeric() || "._%+-".contains(c);
    let is_domain_char = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
    let is_domain_suffix = |label: &str| prefix_len(label, |c| c.is_ascii_alphabetic()) >= 2;
    before_mark.ends_with(is_mailbox_char)
        && after_mark[..prefix_len(after_mark, is_domain_char)]
            .split('.')
            .take_while(|label| !label.is_empty())
            .skip(1)
            .any(is_domain_suffix)
}

fn is_chinese(c: char) -> bool {
    CodePointMapData::<Script>::new().get(c) == Script::Han
}

fn prefix_len(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}
