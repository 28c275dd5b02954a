use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::say;
use crate::app::Core;
use crate::config::DatabaseConfig;
use crate::transfer::export;

#[derive(Args)]
pub(super) struct Export {
    /// A new or empty folder
    #[arg(value_name = "DIR", required_unless_present = "user")]
    folder: Option<PathBuf>,
    /// Only this person's data, without secrets, as DIR/user.json or else on standard output
    #[arg(long, env = "TIDINGS_USER", value_name = "NAME")]
    user: Option<String>,
    #[command(flatten)]
    database: DatabaseConfig,
}

impl Export {
    pub async fn run(self) -> anyhow::Result<()> {
        let Some(name) = &self.user else {
            let folder = self.folder.context("name a folder")?;
            let rows = Core::briefly(&self.database, async |core| {
                export::everything(&core.database, &folder).await
            })
            .await?;
            return say(format_args!("Exported {rows} rows to {}.", folder.display()));
        };
        let json = Core::briefly(&self.database, async |core| {
            export::one_user(&core.database, name).await
        })
        .await?;
        let Some(folder) = &self.folder else { return say(json) };
        export::create_folder(folder)?;
        Ok(writeln!(export::create_file(&folder.join("user.json"))?, "{json}")?)
    }
}
