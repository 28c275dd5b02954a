//! Tells each file's format by its content, and puts what it holds on the stage.

mod columns;
mod decode;
mod edges;
mod id;
mod newlines;
mod plain;
mod row;
mod stranger;
mod table;
mod time;
mod weibo;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use walkdir::WalkDir;

pub use words::read_words;

use super::Stage;
use super::report::PASSED_OVER;
use crate::config::ImportOptions;
use crate::transfer::progress;
use row::Source;
use table::Table;

const EXTENSIONS: [&str; 6] = ["csv", "tsv", "txt", "json", "edges", "gz"];
const PLAIN_FILES: [&str; 10] = [
    "users",
    "follows",
    "posts",
    "comments",
    "likes",
    "reactions",
    "votes",
    "bookmarks",
    "blocks",
    "mutes",
];

pub fn read(paths: &[PathBuf], options: &ImportOptions) -> anyhow::Result<Stage> {
    let mut stage = Stage::new()?;
    stage.problems.keeps_all = options.skip_bad_rows;
    for path in paths {
        let files = files_in(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (files, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file == path || may_be_data(file));
        let size = |file: &PathBuf| file.metadata().map_or(0, |metadata| metadata.len());
        let (bar, mut recognised) = (progress("Reading", files.iter().map(size).sum()), 0);
        for file in &files {
            match read_file(file, file == path, options, &mut stage)
                .with_context(|| format!("cannot read {}", file.display()))?
            {
                None => recognised += 1,
                // In a tree, other files are to be expected, unless their names promise ours.
                Some(why) if file == path || has_plain_name(file) => {
                    bail!("cannot read {}: {why}", file.display())
                }
                Some(why) => {
                    stage.passed_over.add(format_args!("{} was passed over: {why}", file.display()))
                }
            }
            bar.inc(size(file));
        }
        note_unopened(&others, &mut stage);
        if recognised == 0 {
            bail!(
                "{} holds no users.csv, follows.csv, posts.csv, weibo-crawler file or edge list{}",
                path.display(),
                stage.passed_over.under(PASSED_OVER),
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
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// KONECT's are named `out.NETWORK`.
fn may_be_data(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || file.file_prefix().is_some_and(|prefix| prefix == "out")
}

/// A line for each extension, since a crawl may have saved thousands of pictures.
fn note_unopened(files: &[PathBuf], stage: &mut Stage) {
    let mut kinds = BTreeMap::new();
    // Rows name those that they show.
    let has_files = stage.has_files;
    let is_media = |file: &PathBuf| {
        let is_named =
            |name: &&str| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(name));
        image::ImageFormat::from_path(file).is_ok()
            || ["heic", "heif", "mp4", "mov", "webm"].iter().any(is_named)
    };
    for file in files.iter().filter(|it| !has_files || !is_media(it)) {
        kinds.entry(file.extension()).or_insert((file, 0)).1 += 1;
    }
    for (first, count) in kinds.into_values() {
        let others =
            if count > 1 { format!(", with {} more like it", count - 1) } else { String::new() };
        stage.passed_over.add(format_args!(
            "{} was passed over{others}: only names that end in .{} are opened",
            first.display(),
            EXTENSIONS.join(", ."),
        ));
    }
}

fn has_plain_name(file: &Path) -> bool {
    file.file_prefix()
        .is_some_and(|name| PLAIN_FILES.iter().any(|plain| name.eq_ignore_ascii_case(plain)))
}

/// Returns why the file is in no format that we know, if it is not.
fn read_file(
    path: &Path,
    is_named: bool,
    options: &ImportOptions,
    stage: &mut Stage,
) -> anyhow::Result<Option<String>> {
    let mut file = decode::open(path)?;
    if let Some(why) = stranger::binary(&decode::head(&mut file)?) {
        return Ok(Some(why));
    }
    let (mut file, guessed) = decode::to_utf8(file, options.encoding)?;
    let head = decode::head(&mut file)?;
    let earlier_edges = stage.edges;
    let source =
        Source { path, options, has_markup: weibo::has_markup(&String::from_utf8_lossy(&head)) };
    if head.trim_ascii_start().starts_with(b"{") {
        if !weibo::read_json(&source, file, stage)? {
            return Ok(Some(stranger::text(&head)));
        }
    } else {
        let (named, any) = (
            plain::named(&source.stem()),
            [&plain::layouts()[..], &weibo::LAYOUTS, &edges::LAYOUTS].concat(),
        );
        let width = edges::recognise(&head, is_named).filter(|_| named.is_none());
        match (Table::recognise(&source, &head, &named.unwrap_or(any)), width) {
            (Ok(table), _) if !is_named && edges::is_doubtful(&table) => {
                let why = "it has an edge list's header, but other columns or no ids; name it to import it as follows";
                return Ok(Some(why.into()));
            }
            (Ok(table), _) => table.read(&source, file, stage)?,
            (_, Some(width)) => edges::read(&source, file, width, stage)?,
            (Err(why), None) => return Ok(Some(why.unwrap_or_else(|| stranger::text(&head)))),
        }
    }
    if stage.edges > earlier_edges && !is_named {
        stage.notes.add(format_args!("{} was read as a list of follows", path.display()));
    }
    if let Some(encoding) = guessed {
        let (path, name) = (path.display(), encoding.name());
        stage.notes.add(format_args!("{path} was read as {name}; --encoding can name another"));
    }
    Ok(None)
}
