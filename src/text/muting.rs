//! Finds one user's muted words in what they would be shown.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde::{Deserialize, Serialize};

use super::chars::is_accent;
use super::spelling::{bare, spelled};
use super::words::is_whole;
use crate::model::{Comment, MutedWord, Post, UserId};

/// Room for what a badge counts.
const BUCKETS: usize = 256;

#[derive(Deserialize)]
#[serde(from = "(UserId, Vec<MutedWord>)")]
pub struct Muting {
    owner: UserId,
    pub words: Vec<MutedWord>,
    /// None if it could not be built, which no list as short as a user's causes.
    searcher: Option<AhoCorasick>,
    /// The hashes of the texts that were judged lately, each with its verdict in its lowest bit. A
    /// reader is shown the same texts again and again, and spelling one costs more than its card.
    verdicts: Box<[[AtomicU64; 4]]>,
    hasher: foldhash::quality::RandomState,
}

impl From<(UserId, Vec<MutedWord>)> for Muting {
    fn from((owner, words): (UserId, Vec<MutedWord>)) -> Self {
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::ContiguousNFA)).dense_depth(1);
        let searcher = builder.build(words.iter().map(|it| Self::key(&it.text))).ok();
        let verdicts = (0..BUCKETS).map(|_| Default::default()).collect();
        Self { owner, words, searcher, verdicts, hasher: Default::default() }
    }
}

impl Serialize for Muting {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.owner, &self.words).serialize(serializer)
    }
}

impl Muting {
    /// The same for every spelling of one word.
    pub fn key(word: &str) -> String {
        spelled(word)
    }

    /// By its own words. Nothing of the owner's is hidden.
    pub fn hides_post(&self, post: &Post) -> bool {
        post.author != Some(self.owner) && post.texts().any(|it| self.is_in(it))
    }

    pub fn hides_comment(&self, comment: &Comment) -> bool {
        comment.author != self.owner && self.is_in(&comment.content)
    }

    pub fn is_in(&self, text: &str) -> bool {
        let hash = self.hasher.hash_one(text) | 1;
        let bucket = &self.verdicts[(hash >> 32) as usize % BUCKETS];
        if let Some(known) = bucket.iter().map(|it| it.load(Relaxed)).find(|it| it | 1 == hash) {
            return known & 1 == 1;
        }
        let is_in = self.search(text);
        let slot = bucket.iter().find(|it| it.load(Relaxed) == 0);
        slot.unwrap_or(&bucket[(hash >> 1) as usize % bucket.len()])
            .store(hash - u64::from(!is_in), Relaxed);
        is_in
    }

    /// A word's own accents must be there, since in many languages they tell words apart.
    fn search(&self, text: &str) -> bool {
        let has_one = |text: &str| {
            self.searcher
                .iter()
                .flat_map(|it| it.find_overlapping_iter(text))
                .any(|it| is_whole(text, it.range()))
        };
        let spelled = spelled(text);
        has_one(&spelled) || spelled.contains(is_accent) && has_one(&bare(&spelled))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.verdicts)
            + self.searcher.as_ref().map_or(0, AhoCorasick::memory_usage)
            + self.words.iter().map(|it| size_of_val(it) + it.text.len()).sum::<usize>()
    }
}
