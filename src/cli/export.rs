use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;

use super::admin::Naming;
use super::say;
use crate::app::{Core, named_files};
use crate::config::{DatabaseConfig, MediaConfig};
use crate::transfer::{export, personal, plain};

#[derive(Args)]
pub(super) struct Export {
    /// A new or empty folder
    #[arg(value_name = "DIR", required_unless_present = "user")]
    folder: Option<PathBuf>,
    /// Only this person's data, without secrets, as DIR/user.json or else on standard output
    #[arg(long, env = "TIDINGS_USER", value_name = "NAME")]
    user: Option<String>,
    #[command(flatten)]
    naming: Naming,
    /// The tables that import reads, as CSV with your own ids, rather than a backup
    #[arg(long, conflicts_with = "user")]
    plain: bool,
    #[command(flatten)]
    database: DatabaseConfig,

    #[command(flatten)]
    media: MediaConfig,
}

impl Export {
    pub async fn run(self) -> anyhow::Result<()> {
        let Some(name) = &self.user else {
            ensure!(!self.naming.external_id, "write it as --user ID --external-id");
            let folder = self.folder.context("name a folder")?;
            let named = named_files(&self.media)?;
            let rows = Core::briefly(&self.database, async |core| {
                let (database, files) = (&core.database, &core.files(named)?);
                match self.plain {
                    true => {
                        if let Some(style) = core.installation.topic_style {
                            say(format_args!("An import of these needs --topic-style {style}."))?;
                        }
                        Box::pin(plain::write(database, files, &folder)).await
                    }
                    false => export::everything(database, files, &folder).await,
                }
            })
            .await?;
            return say(format_args!("Exported {rows} rows to {}.", folder.display()));
        };
        let name = &self.naming.names(&self.database, vec![name.clone()]).await?.concat();
        let open = || -> anyhow::Result<Box<dyn Write + Send>> {
            let Some(folder) = &self.folder else { return Ok(Box::new(io::stdout())) };
            export::create_folder(folder)?;
            Ok(Box::new(export::create_file(&folder.join("user.json"))?))
        };
        let written = Core::briefly(&self.database, async |core| {
            personal::write(&core.database, name, open).await
        })
        .await;
        // As when it is piped to `head`.
        let is_unwanted = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
        match written {
            Err(error) if error.downcast_ref().is_some_and(is_unwanted) => Ok(()),
            written => written,
        }
    }
}
