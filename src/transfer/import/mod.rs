//! Import, in three steps. Files are read once onto a stage, which keeps ids in memory and text
//! on disk. The stage is validated against itself and the database. Only then is it written, in
//! batches that each leave the database consistent, so that a second run finishes a broken one.

mod plain;
mod report;
mod stage;
mod validate;
mod value;
mod write;

use std::path::PathBuf;

use anyhow::{Context, bail};

pub use report::Summary;
pub use stage::{PostRecord, Stage, UserRecord};

use crate::store::Database;
use crate::writer::Writer;

const PLAIN_FILES: [&str; 3] = ["users.csv", "follows.csv", "posts.csv"];

pub fn read(paths: &[PathBuf], stage: &mut Stage) -> anyhow::Result<()> {
    for path in paths {
        let files = match path.is_dir() {
            true => PLAIN_FILES
                .iter()
                .map(|name| path.join(name))
                .filter(|file| file.exists())
                .collect(),
            false => vec![path.clone()],
        };
        if files.is_empty() {
            bail!("{} holds none of {}", path.display(), PLAIN_FILES.join(", "));
        }
        for file in files {
            plain::read(&file, stage).with_context(|| format!("cannot read {}", file.display()))?;
        }
    }
    Ok(())
}

pub async fn run(
    mut stage: Stage,
    database: &Database,
    writer: &Writer,
) -> anyhow::Result<Summary> {
    let plan = validate::validate(&mut stage, &database.reads).await?;
    if !stage.problems.is_empty() {
        bail!("nothing was imported, because of these rows:\n{}", stage.problems);
    }
    write::write(stage, plan, writer).await
}
