//! The terms that text is indexed by. Chinese has no spaces, so a term is one character, or two
//! that stand together. An alphabet has so few pairs that a rare word may be made of common ones,
//! so four of its letters make a term too. Terms only narrow a search down; the text then decides.

use icu_properties::props::{BinaryProperty, Ideographic};

use super::chars::is_letter;
use super::fold::fold;

/// Each costs a look in every era, and a few nearly always do.
const FIRST_QUERY_TERMS: usize = 3;
/// More would not narrow a search further.
const MAX_QUERY_TERMS: usize = 6;
/// So that one term that is common only in older texts does not propose them all.
const MIN_QUERY_TERMS: usize = 2;
/// In more of the texts tried than this, a term is common.
const SELDOM: usize = 1;
/// About how many entries of the index cost as much to read as one text that does not match.
const ENTRIES_PER_TEXT: f64 = 1000.0;

/// The hashes of some runs of characters.
#[derive(Clone)]
pub struct Terms(Vec<u32>);

impl Terms {
    pub fn of(text: &str) -> Self {
        let mut hashes = Vec::new();
        for word in fold(text).split(' ').map(|word| Vec::from_iter(word.chars())) {
            hashes.extend(word.windows(1).chain(word.windows(2)).chain(fours(&word)).map(hash));
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With spaces between, each as its era's number and five letters or digits. Every database's
    /// tokenizer takes that as one word, and none as a stop word.
    pub fn spell(&self, era: i64) -> String {
        let (era, mut spelled) = (era.to_string(), String::new());
        for hash in &self.0 {
            let digit = |shift: u32| char::from_digit(hash >> shift & 31, 32);
            spelled.push_str(&era);
            spelled.extend([20, 15, 10, 5, 0].into_iter().filter_map(digit));
            spelled.push(' ');
        }
        spelled.pop();
        spelled
    }
}

/// Words that must all occur, each as an unbroken run of characters, in any case or width.
#[derive(Clone)]
pub struct Needle {
    words: Vec<String>,
    runs: Vec<Run>,
    tried: usize,
}

/// A part of a word that is a term.
#[derive(Clone)]
struct Run {
    text: String,
    hash: u32,
    /// In how many of the texts that were tried.
    seen: usize,
}

impl Needle {
    /// None if there are no words.
    pub fn new(query: &str) -> Option<Self> {
        let words: Vec<String> = fold(query).split_whitespace().map(str::to_owned).collect();
        let mut runs = Vec::new();
        for word in words.iter().map(|word| Vec::from_iter(word.chars())) {
            let has_fours = fours(&word).next().is_some();
            let adds_something = |run: &&[char]| !has_fours || !run.iter().all(is_in_an_alphabet);
            let all = fours(&word).chain(word.windows(word.len().min(2)).filter(adds_something));
            runs.extend(all.map(|run| Run {
                text: run.iter().collect(),
                hash: hash(run),
                seen: 0,
            }));
        }
        // By hash, so that a long query's terms come from all over it.
        runs.sort_unstable_by_key(|run| run.hash);
        runs.dedup_by_key(|run| run.hash);
        (!words.is_empty()).then_some(Self { words, runs, tried: 0 })
    }

    /// For when nothing has been proposed in vain yet.
    pub fn first_terms(&self) -> Terms {
        Terms(self.terms().0.into_iter().take(FIRST_QUERY_TERMS).collect())
    }

    /// Terms that every matching text has, the rarest so far first. MySQL reads them in order.
    pub fn terms(&self) -> Terms {
        let mut runs = Vec::from_iter(&self.runs);
        runs.sort_by_key(|run| run.seen);
        // The share of all texts that the terms so far would propose.
        let mut proposed = 1.0;
        let worth_reading = runs.iter().enumerate().take_while(|(taken, run)| {
            let share = (run.seen + 1) as f64 / (self.tried + 1) as f64;
            let saves_more = proposed * (1.0 - share) * ENTRIES_PER_TEXT > share;
            proposed *= share;
            *taken < MIN_QUERY_TERMS || run.seen <= SELDOM || saves_more
        });
        Terms(worth_reading.take(MAX_QUERY_TERMS).map(|(_, run)| run.hash).collect())
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.is_in_folded(&fold(text))
    }

    /// `is_in`, which also learns which terms are common.
    pub fn try_on(&mut self, text: &str) -> bool {
        let folded = fold(text);
        self.tried += 1;
        self.runs.iter_mut().for_each(|run| run.seen += usize::from(folded.contains(&run.text)));
        self.is_in_folded(&folded)
    }

    fn is_in_folded(&self, folded: &str) -> bool {
        self.words.iter().all(|word| folded.contains(word))
    }
}

fn fours(word: &[char]) -> impl Iterator<Item = &[char]> {
    word.windows(4).filter(|run| run.iter().all(is_in_an_alphabet))
}

/// Digits count. Marks do not, or one letter under thousands of them would have as many terms.
/// Nearly every run of four ideographs is unique, so they would be most of the index.
fn is_in_an_alphabet(&character: &char) -> bool {
    character.is_ascii_alphanumeric() || !Ideographic::for_char(character) && is_letter(character)
}

/// 25 bits. Stored indexes depend on it, so it must never change.
fn hash(run: &[char]) -> u32 {
    let mix = |hash: u64, &character: &char| {
        let mixed = (hash ^ u64::from(character)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    };
    (run.iter().fold(run.len() as u64, mix) >> 39) as u32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_text_has_the_terms_of_every_needle_in_it(
            [before, word, after] in ["[a-cÄ1天气\u{301}%я ]{0,9}"; 3],
        ) {
            let text = format!("{before}{word}{after}");
            if let Some(needle) = Needle::new(&word).filter(|needle| needle.is_in(&text)) {
                let (all, asked) = (Terms::of(&text).0, needle.terms().0);
                prop_assert!(!asked.is_empty() && asked.iter().all(|term| all.contains(term)));
            }
        }
    }

    #[test]
    fn a_word_of_common_pairs_has_a_term_of_its_own_and_asks_for_that_first() {
        let mut needle = Needle::new("releaselease").unwrap();
        assert!(!needle.try_on("release"));
        assert!(!Terms::of("release").0.contains(&needle.terms().0[0]));
    }

    #[test]
    fn a_phrase_asks_for_more_of_its_common_pairs_while_they_spare_reading_texts() {
        let asked = |texts: &[&str]| {
            let mut needle = Needle::new("一二三四五六七八").unwrap();
            texts.iter().cycle().take(100).for_each(|text| assert!(!needle.try_on(text)));
            needle.terms().0.len()
        };
        assert_eq!(asked(&["一二三四五六七 七八"]), 2);
        assert_eq!(asked(&["一二三四", "四五六七八", "", "", "", "", "", "", "", ""]), 5);
    }
}
