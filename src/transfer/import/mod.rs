//! Import, in three steps. Files are read once onto a stage, which keeps ids in memory and text
//! on disk. The stage is validated against itself and the database. Only then is it written, in
//! batches that each leave the database consistent, so that a second run finishes a broken one.

mod external;
mod merge;
mod pace;
mod pictures;
mod read;
mod record;
mod report;
mod spool;
mod stage;
mod step;
mod validate;
mod write;

use std::mem::take;

use anyhow::bail;

pub use read::{read, read_words};
pub use record::{
    CommunityRecord, Fidelity, MemberRecord, Naming, PostBody, PostRecord, Tie, UserRecord,
};
pub use report::Summary;
pub use stage::{Stage, USER_ZERO};

use crate::config::ImportOptions;
use crate::media::Files;
use crate::store::Database;
use crate::writer::Writer;

pub async fn run(
    mut stage: Stage,
    options: &ImportOptions,
    database: &Database,
    writer: &Writer,
    files: &Files,
) -> anyhow::Result<Summary> {
    let store = &database.reads;
    let mut plan = Box::pin(validate::validate(&mut stage, store, options)).await?;
    if !stage.problems.is_empty() && !options.skip_bad_rows {
        bail!(
            "nothing was imported, because of these rows (--skip-bad-rows would leave them out):\n{}{}",
            stage.problems,
            stage.passed_over.under(report::PASSED_OVER),
        );
    }
    let (skipped, notes, passed_over) =
        (take(&mut stage.problems), take(&mut stage.notes), take(&mut stage.passed_over));
    let mut summary = Summary {
        skipped,
        notes,
        passed_over,
        is_dry_run: options.dry_run,
        ..take(&mut plan.summary)
    };
    if !options.dry_run {
        let uploader = pictures::Uploader { files, store, writer };
        summary.indexing = Box::pin(write::write(stage, plan, options.update, uploader)).await?;
    }
    Ok(summary)
}
