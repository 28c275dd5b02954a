use std::path::PathBuf;

use anyhow::Context;
use clap::Subcommand;

use super::say;
use crate::app::Core;
use crate::config::{DatabaseConfig, encoding};
use crate::model::{Authority, WordAction};
use crate::transfer::import::read_words;
use crate::writer::word::SetWords;

const WORDS_PER_STEP: usize = 10_000;

#[derive(Subcommand)]
pub(super) enum Words {
    /// Add the entries of a text file, one a line, to the word list
    Import {
        /// The file
        file: PathBuf,
        /// What becomes of a text that holds one
        #[arg(long, default_value = "refuse")]
        action: WordAction,
        /// The encoding of a file with no byte order mark, such as big5 [default: detected]
        #[arg(long, value_name = "NAME", value_parser = encoding)]
        encoding: Option<&'static encoding_rs::Encoding>,
        #[command(flatten)]
        database: DatabaseConfig,
    },
}

impl Words {
    pub async fn run(self) -> anyhow::Result<()> {
        let Self::Import { file, action, encoding, database } = self;
        let (words, guessed) = read_words(&file, encoding, action)
            .with_context(|| format!("cannot read {}", file.display()))?;
        let (before, after) = Core::briefly(&database, async |core| {
            let (before, _) = core.database.reads.words_version().await?;
            for words in words.chunks(WORDS_PER_STEP) {
                core.writer
                    .step(SetWords {
                        by: Authority::default(),
                        words: words.to_vec(),
                        present: true,
                    })
                    .await?;
            }
            Ok((before, core.database.reads.words_version().await?.0))
        })
        .await?;
        if let Some(name) = guessed {
            say(format_args!(
                "{} was read as {name}; --encoding can name another.",
                file.display()
            ))?;
        }
        say(format_args!(
            "Entries: {} read, {} new, {after} in the list.",
            words.len(),
            after - before
        ))
    }
}
