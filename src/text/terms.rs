//! The terms that text is indexed by. Chinese has no spaces, so a term is one character, or two
//! that stand together. They only narrow a search down; the text itself then decides.

use std::collections::BTreeSet;

use super::fold::fold;

/// More would not narrow a search further.
const MAX_QUERY_TERMS: usize = 12;

/// Every term of `text`, with spaces between.
pub fn terms(text: &str) -> String {
    let folded = fold(text);
    let mut hashes: Vec<u32> =
        folded.split(' ').flat_map(|word| singles(word).chain(pairs(word))).collect();
    hashes.sort_unstable();
    hashes.dedup();
    spell(hashes)
}

/// Words that must all occur, each as an unbroken run of characters, in any case or width.
#[derive(Clone)]
pub struct Needle(Vec<String>);

impl Needle {
    /// None if there are no words.
    pub fn new(query: &str) -> Option<Self> {
        let words: Vec<String> = fold(query).split_whitespace().map(str::to_owned).collect();
        (!words.is_empty()).then_some(Self(words))
    }

    /// Terms that every matching text has.
    pub fn terms(&self) -> String {
        let of_word =
            |word| pairs(word).chain(singles(word).take(usize::from(word.chars().count() == 1)));
        spell(
            self.0
                .iter()
                .map(String::as_str)
                .flat_map(of_word)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .take(MAX_QUERY_TERMS),
        )
    }

    pub fn is_in(&self, text: &str) -> bool {
        let folded = fold(text);
        self.0.iter().all(|word| folded.contains(word))
    }
}

fn singles(word: &str) -> impl Iterator<Item = u32> {
    word.chars().map(|only| hash(' ', only))
}

fn pairs(word: &str) -> impl Iterator<Item = u32> {
    word.chars().zip(word.chars().skip(1)).map(|(first, second)| hash(first, second))
}

/// 23 bits. Stored indexes depend on it, so it must never change.
fn hash(first: char, second: char) -> u32 {
    let pair = u64::from(first) << 32 | u64::from(second);
    let mixed = pair.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 41) as u32
}

/// A digit and four letters or digits, which every database's tokenizer takes as one word, and
/// none as a stop word.
fn spell(hashes: impl IntoIterator<Item = u32>) -> String {
    let mut spelled = String::new();
    for hash in hashes {
        spelled.extend(
            [20, 15, 10, 5, 0]
                .into_iter()
                .filter_map(|shift| char::from_digit(hash >> shift & 31, 32)),
        );
        spelled.push(' ');
    }
    spelled.pop();
    spelled
}
