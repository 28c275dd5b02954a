//! Loads an export into an empty database, in one transaction.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use sha2::{Digest, Sha256};

use super::manifest::{self, Contents, Manifest};
use super::{pictures, progress};
use crate::media::Files;
use crate::model::{Error, Result};
use crate::store::{DumpedRow, Store, StoredTable};
use crate::writer::{Batch, Command};

const ROWS_PER_STATEMENT: usize = 5_000;

pub struct Restore {
    folder: PathBuf,
    manifest: Manifest,
    files: Files,
    is_dry_run: bool,
}

impl Restore {
    /// Whether this is an export, even one that was cut short.
    pub fn recognises(folder: &Path) -> bool {
        folder.join(manifest::FILE).exists() || manifest::table_file(folder, "users").exists()
    }

    /// Checks that the files are the ones that were written.
    pub fn open(folder: &Path, files: Files, is_dry_run: bool) -> anyhow::Result<Self> {
        let manifest = Manifest::read(folder)?;
        for table in manifest.stored_tables() {
            let path = manifest::table_file(folder, table.name);
            let (mut rows, mut digest) = (0, Sha256::new());
            for line in lines(&path)? {
                digest.update(line?);
                digest.update(b"\n");
                rows += 1;
            }
            let contents = Contents { rows, sha256: hex::encode(digest.finalize()) };
            ensure!(
                manifest.tables.get(table.name) == Some(&contents),
                "{} has been damaged or changed since the export",
                path.display()
            );
        }
        Ok(Self { folder: folder.to_owned(), manifest, files, is_dry_run })
    }

    /// All are checked before any is copied, so that a refusal leaves no files behind.
    async fn restore_pictures(&self, store: &Store) -> Result<()> {
        let mut all = pictures::all(store).await?;
        let missing = HashSet::<_>::from_iter(&self.manifest.missing_pictures);
        all.retain(|it| !missing.contains(&it.key.to_string()));
        let from = pictures::folder_of(&self.folder).map_err(Error::internal)?;
        for to in [None, Some(&self.files)] {
            if let Some(key) = pictures::copy(all.clone(), &from, to).await?.first() {
                return Err(Error::bad_input(format!(
                    "picture {key} is missing from {from}, or has been changed since the export"
                )));
            }
        }
        Ok(())
    }

    fn rows<'a>(
        &self,
        table: &'a StoredTable,
    ) -> anyhow::Result<impl Iterator<Item = anyhow::Result<DumpedRow>> + use<'a>> {
        let path = manifest::table_file(&self.folder, table.name);
        let format = self.manifest.format;
        Ok((1..).zip(lines(&path)?).map(move |(number, line)| {
            let row = || {
                table
                    .row_from(serde_json::from_slice(&line?)?, format)
                    .map_err(|column| anyhow!("column {column} is missing or of the wrong type"))
            };
            row().with_context(|| format!("{}, line {number}", path.display()))
        }))
    }
}

fn lines(path: &Path) -> anyhow::Result<std::io::Split<BufReader<File>>> {
    Ok(BufReader::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?)
        .split(b'\n'))
}

impl Command for Restore {
    /// What to tell the operator.
    type Output = String;
    const IS_LONG: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<String> {
        let (ours, rows) = (batch.read().await?.head().await?, self.manifest.rows());
        if ours.database_id == self.manifest.id {
            return Ok("This export has already been restored here, so nothing was added.".into());
        }
        if !batch.is_database_empty() || ours.last_row_id > 0 {
            return Err(Error::bad_input("an export can be restored only into an empty database"));
        }
        if self.is_dry_run {
            return Ok(format!(
                "This was a dry run, and nothing was written. The export's {rows} rows are intact."
            ));
        }
        batch.continue_from(&self.manifest.head(&ours));
        let (transaction, bar) = (batch.write().await?, progress("Restoring", rows));
        let indexes = transaction.drop_bulk_indexes().await?;
        let unreadable = |error: anyhow::Error| Error::bad_input(format!("{error:#}"));
        for table in self.manifest.stored_tables() {
            let mut rows = self.rows(&table).map_err(unreadable)?.peekable();
            while rows.peek().is_some() {
                let page: Vec<DumpedRow> = rows
                    .by_ref()
                    .take(ROWS_PER_STATEMENT)
                    .collect::<Result<_, _>>()
                    .map_err(unreadable)?;
                bar.inc(page.len() as u64);
                transaction.load(&table, page).await?;
            }
        }
        self.restore_pictures(transaction).await?;
        bar.set_message("Indexing");
        transaction.create_indexes(&indexes.lists).await?;
        if self.manifest.format == 1 {
            transaction.complete_format_1().await?;
            transaction.rekey().await?;
        }
        transaction.index_everything().await?;
        transaction.create_indexes(&indexes.search).await?;
        Ok(match self.manifest.missing_pictures.len() {
            0 => format!("Restored {rows} rows."),
            lost => format!(
                "Restored {rows} rows. The export lacked the files of {lost} pictures, which `tidings check` names."
            ),
        })
    }
}
