//! Tells each file's format by its content, and puts what it holds on the stage.

mod crawler;
mod decode;
mod edges;
mod id;
mod plain;
mod row;
mod table;
mod time;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use walkdir::WalkDir;

use super::Stage;
use crate::config::ImportOptions;
use crate::transfer::progress;
use table::Table;

const EXTENSIONS: [&str; 6] = ["csv", "tsv", "txt", "json", "edges", "gz"];
const PLAIN_FILES: [&str; 3] = ["users", "follows", "posts"];
const HEAD_BYTES: u64 = 64 << 10;

pub fn read(paths: &[PathBuf], options: &ImportOptions) -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    stage.problems.keeps_all = options.skip_bad_rows;
    for path in paths {
        let files = files_in(path).with_context(|| format!("cannot read {}", path.display()))?;
        let size = |file: &PathBuf| file.metadata().map_or(0, |metadata| metadata.len());
        let (bar, mut recognised) = (progress("Reading", files.iter().map(size).sum()), 0);
        for file in &files {
            match read_file(file, options, &mut stage)
                .with_context(|| format!("cannot read {}", file.display()))?
            {
                None => recognised += 1,
                // In a tree, other files are to be expected, unless their names promise ours.
                Some(why) if file == path || has_plain_name(file) => {
                    bail!("cannot read {}: {why}", file.display())
                }
                Some(why) => {
                    stage.notes.add(format_args!("{} was passed over: {why}", file.display()))
                }
            }
            bar.inc(size(file));
        }
        if recognised == 0 {
            bail!(
                "{} holds no users.csv, follows.csv, posts.csv, weibo-crawler file or edge list",
                path.display()
            );
        }
    }
    Ok(stage)
}

fn files_in(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = entry?;
        let may_be_data = entry.path().extension().is_some_and(|extension| {
            EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        if !entry.file_type().is_dir() && (entry.depth() == 0 || may_be_data) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn has_plain_name(file: &Path) -> bool {
    file.file_prefix()
        .is_some_and(|name| PLAIN_FILES.iter().any(|plain| name.eq_ignore_ascii_case(plain)))
}

/// Returns why the file is in no format that we know, if it is not.
fn read_file(
    path: &Path,
    options: &ImportOptions,
    stage: &mut Stage,
) -> anyhow::Result<Option<String>> {
    let mut file = decode::to_utf8(path, options.encoding)?;
    let head = head(&mut file)?;
    if head.trim_ascii_start().starts_with(b"{") {
        return crawler::read_json(path, file, options, stage);
    }
    let layouts = [plain::LAYOUTS.as_slice(), &crawler::LAYOUTS].concat();
    match Table::recognise(&head, &layouts) {
        Ok(table) => table.read(path, file, options, stage).map(|()| None),
        Err(_) if edges::recognise(&head) => edges::read(path, file, stage).map(|()| None),
        Err(why) => Ok(Some(why)),
    }
}

fn head(file: &mut File) -> std::io::Result<Vec<u8>> {
    let (start, mut head) = (file.stream_position()?, Vec::new());
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    file.seek(std::io::SeekFrom::Start(start))?;
    Ok(head)
}
