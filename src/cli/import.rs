use std::path::PathBuf;

use clap::Args;

use super::say;
use crate::app::Core;
use crate::config::DatabaseConfig;
use crate::transfer::import::{self, Stage};

#[derive(Args)]
pub(super) struct Import {
    /// A folder with users.csv, follows.csv and posts.csv, or single files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    database: DatabaseConfig,
}

impl Import {
    pub async fn run(self) -> anyhow::Result<()> {
        let mut stage = Stage::new()?;
        import::read(&self.paths, &mut stage)?;
        let summary = Core::briefly(&self.database, async |core| {
            import::run(stage, &core.database, &core.writer).await
        });
        say(summary.await?)
    }
}
