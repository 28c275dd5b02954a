//! The emoji of reactions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::Mark;

/// Every one that has been a reaction here, in the order of their marks. It only grows, so what is
/// taken off the operator's list keeps its counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Emoji(pub Arc<[Arc<str>]>);

impl Emoji {
    pub fn named(&self, mark: Mark) -> Option<&Arc<str>> {
        self.0.get(usize::try_from(mark.0).ok()?)
    }

    pub fn mark_of(&self, emoji: &str) -> Option<Mark> {
        self.0.iter().position(|it| **it == *emoji).map(|at| Mark(at as i16))
    }

    /// Adds it if it is new. The first to be added is what a plain like means, for good.
    pub fn add(&mut self, emoji: &str) -> Mark {
        self.mark_of(emoji).unwrap_or_else(|| {
            self.0 = self.0.iter().cloned().chain([emoji.into()]).collect();
            Mark(self.0.len() as i16 - 1)
        })
    }
}
