//! Changes to the word list.

use super::{Batch, Command};
use crate::model::{ActionKind, Authority, Change, Deed, Result, UserId, Word};

/// How many entries the moderation log names.
const NAMED: usize = 10;

pub struct SetWords {
    pub by: Authority,
    pub words: Vec<Word>,
    /// An entry that is there already takes the new action.
    pub present: bool,
}

impl Command for SetWords {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        self.by.admin
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        batch.confirm(self.by).await?;
        if self.words.is_empty() {
            return Ok(());
        }
        for word in &self.words {
            let row = self.present.then(|| (batch.next_row_id(), word.clone()));
            batch.unsaved().words.insert(word.key.clone(), row);
        }
        batch.log(Change::WordsChanged);
        let mut note =
            Vec::from_iter(self.words.iter().take(NAMED).map(|word| &*word.text)).join(", ");
        if self.words.len() > NAMED {
            note += &format!(" and {} more", self.words.len() - NAMED);
        }
        let kind = if self.present { ActionKind::AddWords } else { ActionKind::RemoveWords };
        batch.record(self.by, Deed { note, ..Deed::new(kind, None) }).await
    }
}
