//! Where an address in running text ends.
//!
//! Chinese follows an address with no space, and may also be part of one. It is taken as part only
//! where the address could not well end.

use super::chars::{
    is_invisible, is_letter_or_digit, is_name_char, is_spaceless, is_word_char, prefix_len,
};

const SCHEMES: [&str; 2] = ["http://", "https://"];
/// These begin the next author's words in a chain of reposts.
const CHAIN_MARKS: [&str; 2] = ["//@", "//＠"];

pub fn scheme_len(text: &str) -> Option<usize> {
    let is_there = |scheme: &&str| {
        text.get(..scheme.len()).is_some_and(|head| head.eq_ignore_ascii_case(scheme))
    };
    SCHEMES.into_iter().find(is_there).map(str::len)
}

/// The end of the link that starts here, if one does.
pub fn link_end(text: &str, start: usize) -> Option<usize> {
    let start = start + scheme_len(&text[start..])?;
    let rest = &text[start..];
    let len = len_without_trailing_punctuation(&rest[..run_len(rest)]);
    (len > 0).then_some(start + len)
}

fn run_len(text: &str) -> usize {
    let (mut len, mut is_in_host, mut has_spaceless) = (0, true, false);
    while let Some(next) = text[len..].chars().next() {
        let (before, rest) = text.split_at(len);
        if is_spaceless(next) {
            let word = prefix_len(rest, is_spaceless);
            let continues = match is_in_host {
                true => continues_host(before, &rest[word..]),
                false => continues_path(before, has_spaceless),
            };
            if !continues {
                return before.strip_suffix('@').unwrap_or(before).len();
            }
            (len, has_spaceless) = (len + word, true);
        } else if (next.is_ascii_graphic() || is_name_char(next) && !is_invisible(next))
            && !CHAIN_MARKS.iter().any(|mark| rest.starts_with(mark))
            || !is_in_host && joins_words(before, rest)
        {
            is_in_host &= !matches!(next, '/' | '?' | '#');
            len += next.len_utf8();
        } else {
            break;
        }
    }
    len
}

/// As in `/wiki/Bose–Einstein`, `/wiki/ジョン・レノン`, and Persian with its half spaces.
fn joins_words(before: &str, rest: &str) -> bool {
    let after = rest.strip_prefix(['–', '・', '\u{200C}']).unwrap_or_default();
    before.ends_with(is_letter_or_digit) && after.starts_with(is_letter_or_digit)
}

/// `www.例子.cn` and `example.中国` are hosts. `t.cn好看` and `t.cn.好看` are not.
fn continues_host(before: &str, after: &str) -> bool {
    let label_follows =
        after.strip_prefix('.').is_some_and(|it| it.starts_with(is_letter_or_digit));
    match before.strip_suffix('.') {
        _ if before.trim_end_matches(|c| c == '.' || char::is_ascii_digit(&c)).ends_with(':') => {
            false
        }
        Some(name) => {
            let name = name.strip_prefix("www.").unwrap_or(name);
            let is_whole = name.rsplit_once('.').is_some_and(|(_, suffix)| suffix.is_ascii());
            !is_whole || label_follows || after.starts_with('/')
        }
        None => label_follows && !before.contains('.'),
    }
}

/// An address that holds Chinese already may join more to it, as in `/wiki/苹果_(水果)`.
fn continues_path(before: &str, has_spaceless: bool) -> bool {
    match before.as_bytes() {
        [.., b'/' | b'='] | [.., b'/', b'@'] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [.., b'_', b'('] => has_spaceless,
        _ => {
            let joins =
                |c| matches!(c, '+' | '&' | '・') || is_name_char(c) && !c.is_ascii_alphanumeric();
            has_spaceless && before.ends_with(joins)
        }
    }
}

/// A closing bracket belongs to the address only if the address opened it: `/wiki/Tea_(meal)`.
fn len_without_trailing_punctuation(address: &str) -> usize {
    let (mut open_brackets, mut len) = (0_usize, 0);
    for (index, c) in address.char_indices() {
        match c {
            '(' | '[' | '{' => open_brackets += 1,
            ')' | ']' | '}' if open_brackets > 0 => {
                open_brackets -= 1;
                len = index + 1;
            }
            ')' | ']' | '}' | '<' | '>' | '"' | '\'' | '`' => {}
            '.' | ',' | ':' | ';' | '!' | '?' | '*' | '#' => {}
            _ if c.is_ascii() || is_word_char(c) => len = index + c.len_utf8(),
            _ => {}
        }
    }
    len
}
