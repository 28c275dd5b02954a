use async_graphql::{Enum, SimpleObject};

use crate::model;

/// What becomes of a post or a comment that holds a word. Names and profiles are refused either way.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::WordAction")]
pub enum WordAction {
    /// It is turned away as `FORBIDDEN_WORDS`.
    Refuse,
    /// It becomes a `Submission`.
    Hold,
}

/// An entry of the word list.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct Word {
    /// As it was given.
    text: String,
    /// What it does.
    action: WordAction,
}

impl From<model::Word> for Word {
    fn from(word: model::Word) -> Self {
        Self { text: word.text, action: word.action.into() }
    }
}
