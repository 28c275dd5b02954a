//! Finds the entries of a word list in a text, through the usual disguises.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError};

use super::chars::{is_invisible, is_letter_or_digit, is_spaceless, is_word_char};
use super::fold::fold;
use super::rules::{TextError, clean, is_blank};
use crate::model::{Word, WordAction};

const MAX_ENTRY_CHARS: usize = 80;
/// As much as an index takes.
const MAX_KEY_BYTES: usize = 255;

pub fn word(entry: &str, action: WordAction) -> Result<Word, TextError> {
    let text = clean(entry.trim(), MAX_ENTRY_CHARS)?;
    let key = squeezed(&fold(&text.replace(is_invisible, "")));
    match key.len() {
        _ if is_blank(&key) => Err(TextError::Blank),
        length if length > MAX_KEY_BYTES => {
            Err(TextError::TooLong { length, limit: MAX_KEY_BYTES, unit: "bytes" })
        }
        _ => Ok(Word { key, text, action }),
    }
}

pub struct WordList {
    searcher: AhoCorasick,
    actions: Vec<WordAction>,
}

impl WordList {
    /// By their keys.
    pub fn new(entries: Vec<(Vec<u8>, WordAction)>) -> Result<Self, BuildError> {
        let (keys, actions): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let searcher =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(keys)?;
        Ok(Self { searcher, actions })
    }

    /// The strictest action of the entries that the text holds.
    pub fn judge(&self, text: &str) -> Option<WordAction> {
        if self.actions.is_empty() || text.is_empty() {
            return None;
        }
        // An invisible character may hide inside a word, or stand in for the space beside it.
        let fillers = if text.contains(is_invisible) { &["", " "][..] } else { &[""] };
        let verdicts = fillers.iter().map(|filler| {
            let folded = fold(&text.replace(is_invisible, filler));
            let squeezed = squeezed(&folded);
            // An entry may itself be a symbol.
            self.find(&folded).max((squeezed != folded).then(|| self.find(&squeezed)).flatten())
        });
        verdicts.max().flatten()
    }

    fn find(&self, text: &str) -> Option<WordAction> {
        let found =
            self.searcher.find_overlapping_iter(text).filter(|it| is_whole(text, it.range()));
        found.map(|it| self.actions[it.pattern()]).max()
    }
}

/// Drops what stands between two letters, if either is of a script that needs no spaces.
fn squeezed(text: &str) -> String {
    let (mut kept, mut last_letter) = (String::with_capacity(text.len()), None);
    for c in text.chars() {
        // Thai's marks are its vowels. On an ideograph, a mark is a disguise.
        let is_mark = is_word_char(c) && c != '_' && !is_letter_or_digit(c);
        if is_letter_or_digit(c) || is_mark && !is_decoration(c) {
            if let Some((end, _)) = last_letter.filter(|&(_, was)| was || is_spaceless(c)) {
                kept.truncate(end);
            }
            let is_unspaced = is_spaceless(c) || is_mark && last_letter.is_some_and(|(_, was)| was);
            last_letter = Some((kept.len() + c.len_utf8(), is_unspaced));
        }
        kept.push(c);
    }
    kept
}

/// The combining marks that belong to no script: strokes, dots, circles and the like.
fn is_decoration(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{488}'..='\u{489}' | '\u{20d0}'..='\u{20ff}')
}

/// In a script that has spaces, an entry must not be part of a longer word.
fn is_whole(text: &str, Range { start, end }: Range<usize>) -> bool {
    let spells = |c: char| is_letter_or_digit(c) && !is_spaceless(c);
    let is_joined = |at: usize| text[..at].ends_with(spells) && text[at..].starts_with(spells);
    !is_joined(start) && !is_joined(end)
}
