//! Delimited text, whatever its delimiter, and wherever near the top its header is.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs::File;
use std::io::Read;
use std::rc::Rc;

use anyhow::bail;
use csv::{ByteRecord, ReaderBuilder};

use super::id;
use super::newlines::Newlines;
use super::row::{Row, Source, Trouble};
use crate::transfer::import::Stage;
use crate::transfer::import::report::{Fault, Place};

const DELIMITERS: &[u8] = b",;\t|";
const BOM: &[u8] = "\u{feff}".as_bytes();
const MAX_TITLE_ROWS: usize = 20;
/// The API has fields of these names, so someone may expect them to be read.
const NOT_IMPORTED: [&str; 3] = ["audience", "kind", "data"];
/// Put after the file. If it does not come back as a row, an open quote swallowed it.
const END: &str = "\u{1}end of file";

type StageRow = fn(&Row, &mut Stage) -> Result<(), Trouble>;

/// A row's columns, or None to go by the header's.
pub(super) type OwnColumns = Box<dyn FnMut(&ByteRecord) -> Option<Rc<[String]>>>;

/// A kind of table.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// What it is a table of.
    pub name: &'static str,
    /// The column that marks a header as this layout's.
    pub sign: &'static str,
    /// The id comes first.
    pub required: &'static [&'static str],
    pub stage: StageRow,
    /// None unless the rows under this header may have other columns than it names.
    pub own_columns: fn(&[String]) -> Option<OwnColumns>,
}

impl Layout {
    pub const fn new(
        name: &'static str,
        sign: &'static str,
        required: &'static [&'static str],
        stage: StageRow,
    ) -> Self {
        Self { name, sign, required, stage, own_columns: |_| None }
    }

    /// Those of its required columns that the header has this many times.
    fn columns(&self, header: &[String], times: impl Fn(usize) -> bool) -> Vec<&'static str> {
        let count = |column| header.iter().filter(|name| *name == column).count();
        self.required.iter().copied().filter(|&column| times(count(column))).collect()
    }

    fn misfit(&self, header: &[String]) -> Option<String> {
        let (missing, repeated) =
            (self.columns(header, |n| n == 0), self.columns(header, |n| n > 1));
        match (missing.is_empty(), repeated.first()) {
            (true, None) => None,
            (true, Some(column)) => Some(format!("more than one column {column}")),
            (false, _) => Some(format!("no column {}", missing.join(" or "))),
        }
    }
}

pub(super) struct Table {
    pub layout: Layout,
    delimiter: u8,
    pub header: Vec<String>,
    pub first_row: ByteRecord,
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

fn names(cells: &ByteRecord) -> Vec<String> {
    cells.iter().map(column_name).collect()
}

/// The names in the first row that has the most, if there are several.
pub(super) fn likely_header(head: &[u8]) -> Option<Vec<String>> {
    let rows = DELIMITERS.iter().flat_map(|&delimiter| {
        reader(head, delimiter, true).into_byte_records().take(MAX_TITLE_ROWS).flatten()
    });
    let is_name = |name: &String| name.chars().count() <= 30 && !name.starts_with(char::is_numeric);
    let headers =
        rows.map(|cells| names(&cells)).filter(|it| it.len() > 1 && it.iter().all(is_name));
    headers.min_by_key(|header| Reverse(header.len()))
}

impl Table {
    /// The layout that a row near the top is the header of, or what the likeliest lacks.
    pub fn recognise(head: &[u8], layouts: &[Layout]) -> Result<Self, Option<String>> {
        let mut why = None;
        for &delimiter in DELIMITERS {
            let rows = reader(head, delimiter, true).into_byte_records().take(MAX_TITLE_ROWS);
            let mut rows = rows.flatten().enumerate();
            while let Some((index, cells)) = rows.next() {
                let header = names(&cells);
                let signed = layouts.iter().filter(|it| header.iter().any(|name| name == it.sign));
                let likeliest =
                    signed.min_by_key(|it| Reverse(it.columns(&header, |n| n > 0).len()));
                let Some(&layout) = likeliest else { continue };
                if let Some(misfit) = layout.misfit(&header) {
                    let line = cells.position().map_or(1, csv::Position::line);
                    let name = layout.name;
                    why.get_or_insert(format!(
                        "it seems to be a table of {name}, but line {line} has {misfit}"
                    ));
                    continue;
                }
                let is_spaced = cells.iter().skip(1).all(|cell| cell.starts_with(b" "));
                let first_row = rows.next().unwrap_or_default().1;
                return Ok(Self {
                    layout,
                    delimiter,
                    header,
                    first_row,
                    preamble: index + 1,
                    is_spaced,
                });
            }
        }
        Err(why)
    }

    pub fn read(mut self, source: &Source, file: File, stage: &mut Stage) -> anyhow::Result<()> {
        let Source { path, options, .. } = source;
        let end = format!("\n{END}\n");
        let mut rows = reader(
            Newlines::new(file).chain(end.as_bytes()),
            self.delimiter,
            options.escapes != Some(true),
        );
        let (start, earlier_posts) =
            (stage.open(path.display().to_string(), "line"), stage.posts.len());
        for column in self.header.iter().filter(|name| NOT_IMPORTED.contains(&name.as_str())) {
            let remark = "it is not imported: posts are loaded as public, with no kind or data";
            stage.note(start, Fault::new(column, remark));
        }
        let (mut cells, mut seen) = (ByteRecord::new(), 0);
        let mut own_columns = (self.layout.own_columns)(&self.header);
        while rows.read_byte_record(&mut cells)? && &cells[0] != END.as_bytes() {
            seen += 1;
            // Counted back from the row's end, since its start would include any empty lines before it.
            let breaks = cells.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            let line = (rows.position().line() as usize).saturating_sub(breaks) as u32;
            if cells.as_slice().ends_with(&end.as_bytes()[1..]) {
                bail!("a quote that opens in the row at line {line} is never closed");
            }
            let place = Place { line: line.saturating_sub(1), ..start };
            if seen <= self.preamble {
                continue;
            }
            // Each run of a program that appends to a file may write one.
            if let Some(first) = cells[0].strip_prefix(BOM) {
                cells = std::iter::once(first).chain(cells.iter().skip(1)).collect();
            }
            if cells.as_slice().trim_ascii().is_empty() {
                continue;
            }
            if self.adopt_header(&cells) {
                own_columns = (self.layout.own_columns)(&self.header);
                continue;
            }
            let own = own_columns.as_mut().and_then(|of_row| of_row(&cells));
            let header = own.as_deref().unwrap_or(self.header.as_slice());
            let cell = |column: &str| self.cell(header, &cells, column, options.escapes);
            let row = Row { place, file: source, cell: &cell };
            row.stage(stage, |row, stage| {
                check_width(header, &cells)?;
                (self.layout.stage)(row, stage)
            })?;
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

    /// Files that have been joined have a header for each part.
    fn adopt_header(&mut self, cells: &ByteRecord) -> bool {
        let is_number = |cell: &[u8]| !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
        if cells.iter().any(|cell| is_number(cell.trim_ascii())) {
            return false;
        }
        let header = names(cells);
        let is_header = self.layout.misfit(&header).is_none();
        if is_header {
            self.header = header;
        }
        is_header
    }

    fn cell<'a>(
        &self,
        header: &[String],
        cells: &'a ByteRecord,
        column: &str,
        escapes: Option<bool>,
    ) -> Result<Cow<'a, str>, String> {
        let cell = header.iter().position(|name| name == column).and_then(|at| cells.get(at));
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

fn check_width(header: &[String], cells: &ByteRecord) -> Result<(), Trouble> {
    let named = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    match cells.iter().enumerate().skip(named).find(|(_, cell)| !cell.trim_ascii().is_empty()) {
        Some((index, _)) => Err(Fault::new(
            &(index + 1).to_string(),
            "the header has no such column; text that holds the delimiter must be quoted",
        )
        .into()),
        None => Ok(()),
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
