use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::say;
use crate::app::{Core, open_files};
use crate::config::{DatabaseConfig, ImportOptions, MediaConfig, TopicConfig};
use crate::transfer::import;
use crate::transfer::restore::Restore;

#[derive(Args)]
pub(super) struct Import {
    /// Files or folders: the plain layout, weibo-crawler's, weibo-search's, edge lists, or one export
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    topics: TopicConfig,
    #[command(flatten)]
    database: DatabaseConfig,

    #[command(flatten)]
    media: MediaConfig,
}

impl Import {
    pub async fn run(mut self) -> anyhow::Result<()> {
        // A dry run must not leave a new database behind.
        let scratch = tempfile::tempdir()?;
        if self.options.dry_run && Core::would_create(&self.database) {
            self.database.database_url =
                Some(format!("sqlite://{}/empty.db", scratch.path().display()));
        }
        let style = self.topics.topic_style;
        if let Some(export) = self.paths.iter().find(|path| Restore::recognises(path)) {
            ensure!(
                self.paths.len() == 1,
                "{} is an export, which is restored by itself",
                export.display()
            );
            let restore = Restore::open(
                export,
                open_files(&self.media, &self.database)?,
                self.options.dry_run,
            )?;
            return say(Core::briefly_or_create(&self.database, style, async |core| {
                Ok(core.writer.run(restore).await?)
            })
            .await?);
        }
        let stage = import::read(&self.paths, &self.options)?;
        say(Core::briefly_or_create(&self.database, style, async |core| {
            import::run(stage, &self.options, &core.database, &core.writer).await
        })
        .await?)
    }
}
