use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::say;
use crate::app::{Core, open_files};
use crate::config::{DatabaseConfig, MediaConfig};
use crate::transfer::export;
use crate::transfer::personal::{self, Ids};

#[derive(Args)]
pub(super) struct Export {
    /// A new or empty folder
    #[arg(value_name = "DIR", required_unless_present = "user")]
    folder: Option<PathBuf>,
    /// Only this person's data, without secrets, as DIR/user.json or else on standard output
    #[arg(long, env = "TIDINGS_USER", value_name = "NAME")]
    user: Option<String>,
    /// With --user, write ids as strings, which JavaScript does not round
    #[arg(long, requires = "user")]
    string_ids: bool,
    #[command(flatten)]
    database: DatabaseConfig,

    #[command(flatten)]
    media: MediaConfig,
}

impl Export {
    pub async fn run(self) -> anyhow::Result<()> {
        let Some(name) = &self.user else {
            let folder = self.folder.context("name a folder")?;
            let files = open_files(&self.media, &self.database)?;
            let rows = Core::briefly(&self.database, async |core| {
                export::everything(&core.database, &files, &folder).await
            })
            .await?;
            return say(format_args!("Exported {rows} rows to {}.", folder.display()));
        };
        let json = Core::briefly(&self.database, async |core| {
            personal::document(
                &core.database,
                name,
                if self.string_ids { Ids::Strings } else { Ids::Numbers },
            )
            .await
        })
        .await?;
        let Some(folder) = &self.folder else { return say(json) };
        export::create_folder(folder)?;
        Ok(writeln!(export::create_file(&folder.join("user.json"))?, "{json}")?)
    }
}
