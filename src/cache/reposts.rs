//! Which of a much-reposted post's reposts are by one set of authors, up to some key. Later ones are in its window,
//! and those that have gone are found out when they are loaded. So only an import makes an answer wrong.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::memo::Memo;
use crate::model::{PostId, Repost, SortKey, UserSet};

/// With the era in which it was asked.
type Question = (u64, PostId, UserSet);
/// All up to that key, the newest first.
type Answer = (SortKey, Arc<[Repost]>);

pub struct KnownReposts {
    answers: Memo<Question, Answer>,
    era: AtomicU64,
}

impl KnownReposts {
    pub fn new(bytes: u64) -> Self {
        Self { answers: Memo::new(bytes), era: 0.into() }
    }

    /// Call it before reading the database.
    pub fn question(&self, source: PostId, authors: &UserSet) -> Question {
        (self.era.load(Ordering::SeqCst), source, authors.clone())
    }

    pub fn get(&self, question: &Question) -> Option<Answer> {
        self.answers.get(question)
    }

    pub fn insert(&self, question: Question, answer: Answer) {
        let bytes = size_of::<(Question, Answer)>()
            + size_of_val(question.2.as_slice())
            + size_of_val(&*answer.1);
        self.answers.insert(question, answer, bytes as u64);
    }

    pub fn forget_all(&self) {
        self.era.fetch_add(1, Ordering::SeqCst);
    }
}
