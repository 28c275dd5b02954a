//! One pass over the raw text, so that the parser is never given too much or too deep.

use crate::config::QueryLimits;
use crate::graphql::Refusal;

/// Values and inline fragments nest within fields, so brackets may go somewhat deeper than fields.
pub(super) fn max_nesting(limits: &QueryLimits) -> u64 {
    limits.max_depth * 2 + 8
}

/// Returns the number of tokens.
pub(super) fn check(query: &str, limits: &QueryLimits) -> Result<u64, Refusal> {
    let (mut tokens, mut aliases, mut depth, mut deepest, mut parentheses) =
        (0, 0, 0_u64, 0, 0_u64);
    let mut rest = query.as_bytes();
    while let Some(&first) = rest.first() {
        let length = match first {
            b'#' => until(rest, |byte| byte == b'\n' || byte == b'\r'),
            b'"' => string_length(rest)
                .ok_or_else(|| Refusal::invalid("a string in the query is never closed"))?,
            _ if is_word(first) => until(rest, |byte| !is_word(byte)),
            _ => 1,
        };
        rest = &rest[length..];
        match first {
            b'#' | b',' | b' ' | b'\t' | b'\n' | b'\r' => continue,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b':' if parentheses == 0 => aliases += 1,
            _ => {}
        }
        tokens += 1;
        deepest = deepest.max(depth + parentheses);
    }
    Refusal::limit(
        "max-depth",
        "the nesting of the query's brackets",
        deepest,
        max_nesting(limits),
    )?;
    Refusal::limit("max-aliases", "the number of aliases", aliases, limits.max_aliases)?;
    Refusal::limit("max-tokens", "the number of tokens in the query", tokens, limits.max_tokens)?;
    Ok(tokens)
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
