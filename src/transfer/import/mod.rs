//! Import, in three steps. Files are read once onto a stage, which keeps ids in memory and text
//! on disk. The stage is validated against itself and the database. Only then is it written, in
//! batches that each leave the database consistent, so that a second run finishes a broken one.

mod external;
mod pace;
mod read;
mod report;
mod stage;
mod step;
mod validate;
mod write;

use anyhow::bail;

pub use read::{read, read_words};
pub use report::Summary;
pub use stage::{Naming, PostRecord, Stage, USER_ZERO, UserRecord};

use crate::config::ImportOptions;
use crate::store::Database;
use crate::writer::Writer;

pub async fn run(
    mut stage: Stage,
    options: &ImportOptions,
    database: &Database,
    writer: &Writer,
) -> anyhow::Result<Summary> {
    let plan =
        validate::validate(&mut stage, &database.reads, options.create_missing_users).await?;
    if !stage.problems.is_empty() && !options.skip_bad_rows {
        bail!(
            "nothing was imported, because of these rows (--skip-bad-rows would leave them out):\n{}{}",
            stage.problems,
            stage.passed_over.under(report::PASSED_OVER),
        );
    }
    let (skipped, notes) = (std::mem::take(&mut stage.problems), std::mem::take(&mut stage.notes));
    let passed_over = std::mem::take(&mut stage.passed_over);
    let mut summary =
        Summary { skipped, notes, passed_over, is_dry_run: options.dry_run, ..plan.summary };
    if !options.dry_run {
        let head = database.reads.head().await?;
        let is_in_use = head.last_uid > 0 || head.last_tid > 0;
        summary.indexing = write::write(stage, plan.sources, is_in_use, writer).await?;
    }
    Ok(summary)
}
