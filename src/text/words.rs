//! Finds the entries of a word list in a text, through the usual disguises.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError};
use foldhash::HashSet;

use super::chars::{
    is_accent, is_ideograph, is_invisible, is_letter_or_digit, is_line_break, is_spaceless,
};
use super::disguise::{Squeezed, hosts_as_browsers_read_them, unmixed, with_latin_twins};
use super::fold::fold;
use super::rules::{TextError, clean, is_blank};
use super::spelling::{bare, spelled};
use crate::model::{Limit, Word, WordAction};

const MAX_ENTRY_CHARS: usize = 80;
/// As much as an index takes.
const MAX_KEY_BYTES: usize = 255;

/// Whether lists put it between their entries.
fn is_separator(c: char) -> bool {
    matches!(c, ',' | '，' | ';' | '；' | '、' | '|' | '\t' | '\n' | '\r' | '\u{feff}')
}

/// The one entry in a line, and whether it was in quotes. None if the line seems to hold several.
pub fn entry(line: &str) -> Option<(&str, bool)> {
    // Published lists often end each line with a separator.
    let line = line.trim_matches(|c: char| c.is_whitespace() || is_separator(c));
    let quoted = line.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    match quoted.filter(|it| !it.contains(['"', '“', '”'])) {
        Some(quoted) => Some((quoted, true)),
        None => (!line.contains(is_separator)).then_some((line, false)),
    }
}

pub fn word(entry: &str, action: WordAction) -> Result<Word, TextError> {
    let text = clean(entry.trim(), MAX_ENTRY_CHARS)?;
    let key = Squeezed::of(&fold(&text.replace(is_invisible, "")), |_| false).text;
    match key.len() {
        _ if is_blank(&key) => Err(TextError::Blank),
        length if length > MAX_KEY_BYTES => {
            Err(TextError::TooLong { length, limit: MAX_KEY_BYTES, unit: Limit::Bytes })
        }
        _ => Ok(Word { key, text, action }),
    }
}

pub struct WordList {
    searcher: AhoCorasick,
    patterns: Vec<Pattern>,
}

#[derive(Clone, Copy)]
struct Pattern {
    action: WordAction,
    /// Whether the entry itself was written with something between its letters.
    has_gaps: bool,
    /// A lone Chinese character is matched as it was written, since 干 stands for 幹 and 乾 too.
    lone: Option<char>,
}

impl WordList {
    pub fn new(entries: Vec<(String, WordAction)>) -> Result<Self, BuildError> {
        let (mut texts, mut patterns) = (Vec::new(), Vec::new());
        for (entry, action) in entries {
            let squeezed = Squeezed::through_strokes(&spelled(&entry));
            let lone = entry.parse().ok().filter(|&c| is_ideograph(c));
            let pattern = Pattern { action, has_gaps: squeezed.has_gaps(), lone };
            // One that would be all Latin is another language's word, as "сор" is.
            let mixed = Some(with_latin_twins(&squeezed.text))
                .filter(|it| *it != squeezed.text && !bare(it).is_ascii());
            for text in mixed.into_iter().chain([squeezed.text]).filter(|it| !it.is_empty()) {
                texts.push(text);
                patterns.push(pattern);
            }
        }
        let searcher =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(texts)?;
        Ok(Self { searcher, patterns })
    }

    /// The strictest action of the entries that the text holds.
    pub fn judge(&self, text: &str) -> Option<WordAction> {
        if self.patterns.is_empty() || text.is_empty() {
            return None;
        }
        // An invisible character may hide inside a word, or stand in for the space beside it.
        let spaced = text.contains(is_invisible).then(|| text.replace(is_invisible, " "));
        let hosts = hosts_as_browsers_read_them(text);
        let readings =
            [text].into_iter().chain(spaced.as_deref()).chain(hosts.as_deref()).flat_map(|text| {
                // A capital and its small letter may pass for different ones.
                let unmixed = unmixed(text).map(|it| [Some(it), unmixed(&text.to_lowercase())]);
                unmixed.into_iter().flatten().flatten().map(Cow::from).chain([text.into()])
            });
        readings.filter_map(|text| self.judge_reading(&text)).max()
    }

    /// A name has no spaces, so digits and capitals begin its words.
    pub fn judge_name(&self, name: &str) -> Option<WordAction> {
        let (chars, mut spaced) = (Vec::from_iter(name.chars()), String::new());
        for (at, &c) in chars.iter().enumerate() {
            let (last, next) = (chars[at.saturating_sub(1)], chars.get(at + 1));
            let is_capital = c.is_uppercase()
                && (last.is_lowercase() || next.is_some_and(|it| it.is_lowercase()));
            spaced.extend((is_capital || c.is_numeric() != last.is_numeric()).then_some(' '));
            spaced.push(c);
        }
        // A capital may also be there to break a word up.
        let undigited = name.replace(char::is_numeric, " ");
        [name, &spaced, &undigited].into_iter().filter_map(|it| self.judge(it)).max()
    }

    fn judge_reading(&self, text: &str) -> Option<WordAction> {
        let plain = spelled(text);
        let written = &OnceCell::new();
        let has = |c| written.get_or_init(|| HashSet::from_iter(text.chars())).contains(&c);
        let sentences =
            text.contains(is_line_break).then(|| spelled(&text.replace(is_line_break, "。")));
        // An entry may itself be a symbol, or have spaces.
        let readings = [(&plain, false), (sentences.as_ref().unwrap_or(&plain), true)];
        let verdicts = readings.into_iter().flat_map(|(text, squeezes)| {
            // An entry's own accents must be there, since in many languages they tell words apart.
            let without_accents = text.contains(is_accent).then(|| bare(text));
            without_accents.into_iter().chain([text.into()]).filter_map(
                move |text| match squeezes {
                    true => self.find(&Squeezed::through_strokes(&text), has),
                    false => self.find(&Squeezed::as_it_is(text.into_owned()), has),
                },
            )
        });
        verdicts.max()
    }

    fn find(&self, squeezed: &Squeezed, has: impl Fn(char) -> bool) -> Option<WordAction> {
        let found = self.searcher.find_overlapping_iter(&squeezed.text).filter(|it| {
            let Pattern { has_gaps, lone, .. } = self.patterns[it.pattern()];
            is_whole(&squeezed.text, it.range())
                && lone.is_none_or(&has)
                && (has_gaps || !squeezed.is_accident(it.range()))
        });
        found.map(|it| self.patterns[it.pattern()].action).max()
    }
}

/// In a script that has spaces, an entry must not be part of a longer word, nor a host of another.
pub(super) fn is_whole(text: &str, Range { start, end }: Range<usize>) -> bool {
    let spells = |c: char| is_letter_or_digit(c) && !is_spaceless(c) || is_accent(c);
    let (before, found, after) = (&text[..start], &text[start..end], &text[end..]);
    let is_host = found.contains('.')
        && found.split('.').all(|it| it.ends_with(spells) && !it.contains([' ', '/']));
    let [on_the_left, on_the_right]: [&[char]; 2] =
        if is_host { [&['-'], &['-', '.']] } else { [&['\''], &['\'']] };
    // The owner of something is still that word.
    let is_owner = after.strip_prefix("'s").is_some_and(|rest| !rest.starts_with(spells));
    let goes_on =
        !is_owner && after.strip_prefix(on_the_right).unwrap_or(after).starts_with(spells);
    // So is one after an elision, as in "l'été". What English puts there is shorter.
    let is_elided = before.ends_with('\'') && found.chars().nth(2).is_some();
    let goes_back =
        !is_elided && before.strip_suffix(on_the_left).unwrap_or(before).ends_with(spells);
    !(goes_back && found.starts_with(spells) || goes_on && found.ends_with(spells))
}
