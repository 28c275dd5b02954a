//! Delimited text, whatever its delimiter, and wherever near the top its header is.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::bail;
use csv::{ByteRecord, ReaderBuilder};

use super::decode::Newlines;
use super::id;
use super::row::{Row, Trouble};
use crate::config::ImportOptions;
use crate::transfer::import::Stage;
use crate::transfer::import::report::{Fault, Place};

const DELIMITERS: &[u8] = b",;\t|";
const MAX_TITLE_ROWS: usize = 20;
/// Put after the file. If it does not come back as a row, an open quote swallowed it.
const END: &str = "\u{1}end of file";

/// A kind of table.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Any of these marks a header as this layout's.
    pub signs: &'static [&'static str],
    /// The id comes first.
    pub required: &'static [&'static str],
    pub stage: fn(&Row, &mut Stage) -> Result<(), Trouble>,
}

pub(super) struct Table {
    layout: Layout,
    delimiter: u8,
    header: Vec<String>,
    /// Rows up to and including the header.
    preamble: usize,
    /// Whether the header has a space after each delimiter.
    is_spaced: bool,
}

fn reader<R: Read>(source: R, delimiter: u8, quoting: bool) -> csv::Reader<R> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(quoting)
        .from_reader(source)
}

fn column_name(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell)
        .trim()
        .trim_matches(['"', '`', '\u{feff}'])
        .trim()
        .to_lowercase()
        .replace([' ', '-'], "_")
}

impl Table {
    /// The first of `layouts` that a row near the top has a sign of, or why there is none.
    pub fn recognise(head: &[u8], layouts: &[Layout]) -> Result<Self, String> {
        let mut why =
            String::from("no row near its top is a header of the plain layout or of weibo-crawler");
        for &delimiter in DELIMITERS {
            for (index, cells) in reader(head, delimiter, true)
                .byte_records()
                .take(MAX_TITLE_ROWS)
                .flatten()
                .enumerate()
            {
                let header: Vec<String> = cells.iter().map(column_name).collect();
                let count = |column: &&str| header.iter().filter(|name| name == column).count();
                let Some(&layout) =
                    layouts.iter().find(|layout| layout.signs.iter().any(|sign| count(sign) > 0))
                else {
                    continue;
                };
                if let Some(odd) = layout.required.iter().find(|column| count(column) != 1) {
                    let line = cells.position().map_or(1, csv::Position::line);
                    why = format!(
                        "line {line} has {} column {odd}",
                        if count(odd) == 0 { "no" } else { "more than one" }
                    );
                    continue;
                }
                let is_spaced = cells.iter().skip(1).all(|cell| cell.starts_with(b" "));
                return Ok(Self { layout, delimiter, header, preamble: index + 1, is_spaced });
            }
        }
        Err(why)
    }

    pub fn read(
        &self,
        path: &Path,
        file: File,
        options: &ImportOptions,
        stage: &mut Stage,
    ) -> anyhow::Result<()> {
        let end = format!("\n{END}\n");
        let mut rows = reader(
            Newlines::new(file).chain(end.as_bytes()),
            self.delimiter,
            options.escapes != Some(true),
        );
        let (start, earlier_posts) =
            (stage.open(path.display().to_string(), "line"), stage.posts.len());
        let (mut cells, mut seen) = (ByteRecord::new(), 0);
        while rows.read_byte_record(&mut cells)? && &cells[0] != END.as_bytes() {
            seen += 1;
            // Counted back from the row's end, since its start would include any empty lines before it.
            let breaks = cells.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            let line = (rows.position().line() as usize).saturating_sub(breaks) as u32;
            if cells.as_slice().ends_with(&end.as_bytes()[1..]) {
                bail!("a quote that opens in the row at line {line} is never closed");
            }
            let place = Place { line: line.saturating_sub(1), ..start };
            if seen > self.preamble && !self.is_filler(&cells) {
                let cell = |column: &str| self.cell(&cells, column, options.escapes);
                match self.check_width(&cells).and_then(|()| {
                    (self.layout.stage)(&Row { place, path, options, cell: &cell }, stage)
                }) {
                    Ok(()) => {}
                    Err(Trouble::Row(fault)) => stage.refuse(place, fault),
                    Err(Trouble::Spool(error)) => return Err(error.into()),
                }
            }
        }
        let posts = &stage.posts[earlier_posts..];
        if id::are_rounded(posts.iter().map(|post| post.id.0)) {
            bail!(
                "from line {}, column {}: every long id ends in zeros, so a spreadsheet has rounded them; \
                 export the column again, as text",
                posts[0].place.line,
                self.layout.required[0]
            );
        }
        Ok(())
    }

    /// An empty row, or the header again, as when files have been joined.
    fn is_filler(&self, cells: &ByteRecord) -> bool {
        let may_be_header = !cells[0].first().is_some_and(u8::is_ascii_digit);
        cells.as_slice().trim_ascii().is_empty()
            || (may_be_header && cells.iter().map(column_name).eq(self.header.iter().cloned()))
    }

    fn check_width(&self, cells: &ByteRecord) -> Result<(), Trouble> {
        let named =
            self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        match cells.iter().enumerate().skip(named).find(|(_, cell)| !cell.trim_ascii().is_empty()) {
            Some((index, _)) => Err(Fault::new(
                &(index + 1).to_string(),
                "the header has no such column; text that holds the delimiter must be quoted",
            )
            .into()),
            None => Ok(()),
        }
    }

    fn cell<'a>(
        &self,
        cells: &'a ByteRecord,
        column: &str,
        escapes: Option<bool>,
    ) -> Result<Cow<'a, str>, String> {
        let cell = self.header.iter().position(|name| name == column).and_then(|at| cells.get(at));
        let mut text =
            str::from_utf8(cell.unwrap_or_default()).map_err(|_| "it is not valid UTF-8")?;
        // Most cells will do, since those in quotes may have been left without.
        let vote =
            |cell: &[u8]| if cell.starts_with(b" ") { 1 } else { -i32::from(!cell.is_empty()) };
        if self.is_spaced && cells.iter().skip(1).map(vote).sum::<i32>() > 0 {
            text = text.strip_prefix(' ').unwrap_or(text);
            if text.starts_with('"') && cell.is_some_and(|cell| cell.starts_with(b" ")) {
                return Err(
                    "a space stands between the delimiter and the opening quote; take it out"
                        .into(),
                );
            }
        }
        match escapes {
            Some(true) if text != "\\N" => Ok(unescape(text).into()),
            None if self.delimiter == b'\t' && ["\\n", "\\t", "\\\\"].iter().any(|escape| text.contains(escape)) => {
                Err("its backslash may be an escape, as databases write them, or just text; say which with --escapes on or off".into())
            }
            _ => Ok(text.into()),
        }
    }
}

fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    let next = || {
        Some(match characters.next()? {
            '\\' => match characters.next().unwrap_or('\\') {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                other => other,
            },
            other => other,
        })
    };
    std::iter::from_fn(next).collect()
}
