//! What a post or a name may hold.

use unicode_segmentation::UnicodeSegmentation;

use super::chars::{is_invisible, is_letter_or_digit, is_line_break, is_name_char};
use crate::model::{Limit, Poll};

pub const MAX_POST_BYTES: usize = 64 * 1024;
/// A cluster can be any size, so a limit on clusters alone bounds nothing. The longest emoji has 35.
const BYTES_PER_GRAPHEME: usize = 40;
/// It draws nothing, though no property says so.
const BLANK_BRAILLE: char = '\u{2800}';

/// How many of a post's topics link, and how many of its mentions.
pub const MAX_LINKS: usize = 256;

const MIN_NAME_CHARS: usize = 2;
pub(super) const MAX_NAME_CHARS: usize = 30;
const MAX_EXTERNAL_ID_BYTES: usize = 255;

/// Why a text was refused. The message ends a sentence whose subject is the field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("is blank")]
    Blank,
    #[error("is too short; it needs at least {minimum} characters")]
    TooShort { minimum: usize },
    #[error("is {length} {unit} long; the limit is {limit}")]
    TooLong { length: usize, limit: usize, unit: Limit },
    #[error("{reason}")]
    Invalid { reason: String },
}

/// Normalises line ends, and refuses control characters and over-long text. It does not trim,
/// and allows empty text: whether a field may be blank is up to the caller.
pub fn clean(text: &str, max_graphemes: usize) -> Result<String, TextError> {
    let text = normalize_line_ends(text);
    check_controls(&text, is_forbidden_control)?;
    check_length(text.len(), MAX_POST_BYTES, Limit::Bytes)?;
    check_length(text.graphemes(true).count(), max_graphemes, Limit::Characters)?;
    check_length(text.len(), max_graphemes * BYTES_PER_GRAPHEME, Limit::Bytes)?;
    Ok(text)
}

/// Normalises line ends and drops the characters that [`clean`] refuses, saying whether there
/// were any. Imported text has no author at hand to correct it.
pub fn strip_controls(text: &str) -> (String, bool) {
    let mut text = normalize_line_ends(text);
    let length_before = text.len();
    text.retain(|c| !is_forbidden_control(c));
    let dropped_any = text.len() < length_before;
    (text, dropped_any)
}

/// Whether the text holds nothing but white space and invisible characters.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || is_invisible(c) || c == BLANK_BRAILLE)
}

pub fn is_one_line(text: &str) -> bool {
    !text.contains(|c| c == '\t' || is_line_break(c))
}

/// Each without the space round it. A fault comes with the place of its option, if it is one option's.
pub fn poll_options(given: &[String]) -> Result<Vec<String>, (Option<usize>, TextError)> {
    let invalid = |reason: &str| TextError::Invalid { reason: reason.into() };
    check_length(given.len(), *Poll::OPTIONS.end(), Limit::Items).map_err(|it| (None, it))?;
    if !Poll::OPTIONS.contains(&given.len()) {
        return Err((None, invalid("must have at least two options")));
    }
    let mut options = Vec::new();
    for (at, option) in given.iter().enumerate() {
        let fault = match clean(option.trim(), Poll::MAX_OPTION) {
            Err(error) => error,
            Ok(option) if is_blank(&option) => TextError::Blank,
            Ok(option) if !is_one_line(&option) => {
                invalid("must have each option on a single line")
            }
            Ok(option) if options.contains(&option) => invalid("has the same option twice"),
            Ok(option) => {
                options.push(option);
                continue;
            }
        };
        return Err((Some(at), fault));
    }
    Ok(options)
}

/// Accepts 2 to 30 letters, digits, marks, `_`, `-`, `·` and dots between those, with at least one letter or digit.
pub fn check_name(name: &str) -> Result<(), TextError> {
    if is_blank(name) {
        return Err(TextError::Blank);
    }
    // A few letters and marks are invisible, and would let one name pass for another.
    if let Some(stray) = name.chars().find(|&c| !is_name_char(c) && c != '.' || is_invisible(c)) {
        return Err(TextError::Invalid {
            reason: format!(
                "holds {}; only letters, digits, '_', '-', '·' and '.' are allowed",
                describe(stray)
            ),
        });
    }
    if name.split('.').any(str::is_empty) {
        return Err(TextError::Invalid {
            reason: "can have a dot only between other characters".to_owned(),
        });
    }
    let length = name.chars().count();
    if length < MIN_NAME_CHARS {
        return Err(TextError::TooShort { minimum: MIN_NAME_CHARS });
    }
    check_length(length, MAX_NAME_CHARS, Limit::Characters)?;
    if !name.chars().any(is_letter_or_digit) {
        return Err(TextError::Invalid { reason: "needs at least one letter or digit".to_owned() });
    }
    Ok(())
}

/// An app's own id is compared exactly, so nothing in it is mended.
pub fn check_external_id(id: &str) -> Result<(), TextError> {
    check_controls(id, char::is_control)?;
    if is_blank(id) {
        return Err(TextError::Blank);
    }
    check_length(id.len(), MAX_EXTERNAL_ID_BYTES, Limit::Bytes)
}

fn is_forbidden_control(c: char) -> bool {
    c.is_control() && !matches!(c, '\t' | '\n')
}

fn normalize_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn check_controls(text: &str, is_refused: impl Fn(char) -> bool) -> Result<(), TextError> {
    let Some(control) = text.chars().find(|&c| is_refused(c)) else { return Ok(()) };
    let reason = format!("holds the control character {}", code_point(control));
    Err(TextError::Invalid { reason })
}

fn check_length(length: usize, limit: usize, unit: Limit) -> Result<(), TextError> {
    if length > limit {
        return Err(TextError::TooLong { length, limit, unit });
    }
    Ok(())
}

fn describe(c: char) -> String {
    if c.is_whitespace() {
        "white space".to_owned()
    } else if c.is_control() || is_invisible(c) {
        format!("the invisible character {}", code_point(c))
    } else {
        format!("'{c}'")
    }
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}
