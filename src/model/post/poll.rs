//! A post's poll, as its author set it. Its votes are edges, and are counted in `Tallies`.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Mark, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Poll {
    /// Each is one line.
    pub options: Vec<String>,
    pub max_choices: usize,
    pub ends_at: Timestamp,
    /// Set by the writer, so that every node and every rendering agree on it.
    pub is_closed: bool,
    /// Rises when the question or the options are edited, so that no vote lands on words that its
    /// voter has not seen.
    pub version: i64,
}

impl Poll {
    pub const OPTIONS: RangeInclusive<usize> = 2..=10;
    pub const MAX_OPTION: usize = 80;
    pub const DURATION: RangeInclusive<Duration> =
        Duration::from_mins(5)..=Duration::from_hours(30 * 24);

    pub fn new(options: Vec<String>, max_choices: usize, ends_at: Timestamp) -> Self {
        Self { options, max_choices, ends_at, is_closed: false, version: 0 }
    }

    pub fn options_of(poll: Option<&Self>) -> &[String] {
        poll.map_or(&[], |it| &it.options)
    }

    /// What a search reads of a post.
    pub fn with_text(poll: Option<&Self>, content: &str) -> String {
        Self::options_of(poll).iter().fold(content.to_owned(), |text, option| text + "\n" + option)
    }

    /// Whether a vote could be for these options.
    pub fn allows(&self, choices: Mark) -> bool {
        (1..=self.max_choices).contains(&choices.options().count())
            && choices.options().all(|it| it < self.options.len())
    }
}
