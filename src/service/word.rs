//! Keeping the word list.

use super::{Caller, input, stored_page};
use crate::model::RejectionCode::TooLong;
use crate::model::{Page, PageRequest, Result, Word, WordAction, quote};
use crate::text;
use crate::writer::word::SetWords;

const MAX_AT_ONCE: usize = 10_000;

impl Caller {
    pub async fn words(&self, request: PageRequest) -> Result<Page<Word>> {
        self.moderator().await?;
        stored_page(request, |scan| self.store().words(scan)).await
    }

    /// With no action, it removes them.
    pub async fn set_words(
        &self,
        entries: &[String],
        action: Option<WordAction>,
    ) -> Result<Vec<Word>> {
        let by = self.moderator().await?;
        if entries.len() > MAX_AT_ONCE {
            return Err(TooLong.on(
                "words",
                format!("there are {} words; the limit is {MAX_AT_ONCE}", entries.len()),
            ));
        }
        let word = |(number, entry): (usize, &String)| {
            let word = text::word(entry, action.unwrap_or(WordAction::Hold));
            word.map_err(|error| {
                input::rejection_of(&format!("entry {number}, {},", quote(entry)), "words", error)
            })
        };
        let words: Vec<_> = (1..).zip(entries).map(word).collect::<Result<_>>()?;
        self.write(SetWords { by, words: words.clone(), present: action.is_some() }).await?;
        Ok(words)
    }
}
