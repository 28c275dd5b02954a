//! One pass over the raw text, so that the parser is never given too much or too deep.

use apollo_compiler::parser::SourceSpan;
use async_graphql::Pos;

use crate::config::QueryLimits;
use crate::engine::error::Refusal;

/// Values and inline fragments nest within fields, so brackets may go somewhat deeper than fields.
pub(super) fn max_nesting(limits: &QueryLimits) -> u64 {
    limits.max_depth * 2 + 8
}

/// Each token's offset, line and column. The parser would count columns in bytes.
pub(super) struct Places(Vec<(usize, Pos)>);

impl Places {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn of(&self, span: Option<SourceSpan>) -> Pos {
        self.at(span.map_or(0, |span| span.offset()))
    }

    /// Of the token that holds this byte.
    pub fn at(&self, offset: usize) -> Pos {
        let passed = &self.0[..self.0.partition_point(|&(start, _)| start <= offset)];
        passed.last().map_or(START, |&(_, place)| place)
    }
}

const START: Pos = Pos { line: 1, column: 1 };

/// With white space, commas and comments, which mean nothing. A string that is never closed runs
/// to the end, where the parser will complain of it.
pub(super) fn tokens(query: &str) -> impl Iterator<Item = (usize, &[u8])> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let rest = &query.as_bytes()[offset..];
        let length = match *rest.first()? {
            b'#' => until(rest, |byte| byte == b'\n' || byte == b'\r'),
            b'"' => string_length(rest).unwrap_or(rest.len()),
            first if is_word(first) => until(rest, |byte| !is_word(byte)),
            _ => 1,
        };
        offset += length;
        Some((offset - length, &rest[..length]))
    })
}

/// Past ASCII, only a byte order mark is legal outside strings and comments.
pub(super) fn is_ignored(token: &[u8]) -> bool {
    matches!(token[0], b'#' | b',' | b' ' | b'\t' | b'\n' | b'\r' | 0x80..)
}

pub(super) fn check(query: &str, limits: &QueryLimits) -> Result<Places, Refusal> {
    let (mut places, mut place) = (Vec::new(), START);
    let (mut count, mut aliases, mut depth, mut deepest, mut parentheses) = (0, 0, 0_u64, 0, 0_u64);
    for (offset, token) in tokens(query) {
        let start = (offset, place);
        let bytes = offset..offset + token.len();
        place = bytes.fold(place, |place, at| advance(place, &query.as_bytes()[at..]));
        match token[0] {
            _ if is_ignored(token) => continue,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b':' if parentheses == 0 => aliases += 1,
            _ => {}
        }
        count += 1;
        places.extend((count <= limits.max_tokens).then_some(start));
        deepest = deepest.max(depth + parentheses);
    }
    Refusal::limit(
        "max-depth",
        "the nesting of the query's brackets",
        deepest,
        max_nesting(limits),
    )?;
    Refusal::limit("max-aliases", "the number of aliases", aliases, limits.max_aliases)?;
    Refusal::limit("max-tokens", "the number of tokens in the query", count, limits.max_tokens)?;
    Ok(Places(places))
}

/// Past the first byte of `text`.
fn advance(Pos { line, column }: Pos, text: &[u8]) -> Pos {
    match text {
        [b'\r', b'\n', ..] | [0x80..0xc0, ..] => Pos { line, column },
        [b'\r' | b'\n', ..] => Pos { line: line + 1, column: 1 },
        _ => Pos { line, column: column + 1 },
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

fn until(text: &[u8], ends: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| ends(byte)).unwrap_or(text.len())
}

fn string_length(text: &[u8]) -> Option<usize> {
    let block = text.starts_with(b"\"\"\"");
    let mut at = if block { 3 } else { 1 };
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        match (block, rest) {
            (true, [b'\\', b'"', b'"', b'"', ..]) => at += 4,
            (true, [b'"', b'"', b'"', ..]) => return Some(at + 3),
            (false, [b'\\', ..]) => at += 2,
            (false, [b'"', ..]) => return Some(at + 1),
            _ => at += 1,
        }
    }
    None
}
