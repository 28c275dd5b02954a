//! The terms that text is indexed by. Chinese has no spaces, so a term is one character, or two
//! that stand together. A rare word may be made of common pairs, so four letters make a term too. Terms only
//! narrow a search down; the text itself then decides.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::fold::fold;

/// More would not narrow a search further.
const MAX_QUERY_TERMS: usize = 6;
/// Beyond these, a common term costs more to read than it saves.
const ENOUGH_QUERY_TERMS: usize = 2;
/// In more of the texts tried than this, a term is common.
const SELDOM: usize = 1;

/// The hashes of some runs of characters.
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
            let adds_something = |run: &&[char]| !has_fours || !run.iter().all(is_letter_or_digit);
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
        (!words.is_empty()).then_some(Self { words, runs })
    }

    /// Terms that every matching text has, the rarest so far first. MySQL reads them in order.
    pub fn terms(&self) -> Terms {
        let mut runs = Vec::from_iter(&self.runs);
        runs.sort_by_key(|run| run.seen);
        let rare = runs.partition_point(|run| run.seen <= SELDOM);
        Terms(
            runs.iter()
                .take(rare.clamp(ENOUGH_QUERY_TERMS, MAX_QUERY_TERMS))
                .map(|run| run.hash)
                .collect(),
        )
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.is_in_folded(&fold(text))
    }

    /// `is_in`, which also learns which terms are common.
    pub fn try_on(&mut self, text: &str) -> bool {
        let folded = fold(text);
        self.runs.iter_mut().for_each(|run| run.seen += usize::from(folded.contains(&run.text)));
        self.is_in_folded(&folded)
    }

    fn is_in_folded(&self, folded: &str) -> bool {
        self.words.iter().all(|word| folded.contains(word))
    }
}

fn fours(word: &[char]) -> impl Iterator<Item = &[char]> {
    word.windows(4).filter(|run| run.iter().all(is_letter_or_digit))
}

/// Marks are not, or one letter under thousands of them would have as many terms.
fn is_letter_or_digit(&character: &char) -> bool {
    let category = || CodePointMapData::<GeneralCategory>::new().get(character);
    character.is_ascii_alphanumeric() || GeneralCategoryGroup::Letter.contains(category())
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
}
