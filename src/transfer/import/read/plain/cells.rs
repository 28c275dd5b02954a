//! The kinds of cell in the plain layout.

use std::path::PathBuf;

use serde::Deserialize;

use crate::config::UploadConfig;
use crate::media;
use crate::media::Spool;
use crate::model::{Attachment, AttachmentKind, Data, Timestamp, quote};
use crate::transfer::import::external::ExternalIds;
use crate::transfer::import::read::row::Row;
use crate::transfer::import::read::{id, time};
use crate::transfer::import::report::Fault;

const FLAGS: [(&str, bool); 12] = [
    ("t", true),
    ("true", true),
    ("1", true),
    ("1.0", true),
    ("y", true),
    ("yes", true),
    ("f", false),
    ("false", false),
    ("0", false),
    ("0.0", false),
    ("n", false),
    ("no", false),
];

#[derive(Deserialize)]
#[serde(untagged)]
enum Given {
    Address(String),
    Whole {
        url: String,
        kind: Option<String>,
        alt: Option<String>,
        width: Option<i32>,
        height: Option<i32>,
        #[serde(alias = "thumbnailUrl")]
        thumbnail_url: Option<String>,
    },
}

impl Row<'_> {
    pub(super) fn has(&self, column: &str) -> bool {
        self.shape.is_some_and(|it| it.header.iter().any(|name| name == column))
    }

    /// By our number if the row has one, and otherwise by the app's id.
    pub(super) fn reference<I: From<i64>>(
        &self,
        [number, external]: [&str; 2],
        ids: &mut ExternalIds,
    ) -> Result<I, Fault> {
        match self.optional_reference([number, external], ids)? {
            Some(id) => Ok(id),
            None if self.has(external) => {
                self.get(external, id::external).map(|it| ids.stand_in(&it))
            }
            None => self.id(number),
        }
    }

    pub(super) fn optional_reference<I: From<i64>>(
        &self,
        [number, external]: [&str; 2],
        ids: &mut ExternalIds,
    ) -> Result<Option<I>, Fault> {
        match self.optional_id(number)? {
            None => Ok(self.optional(external, id::external)?.map(|it| ids.stand_in(&it))),
            number => Ok(number),
        }
    }

    /// As it was written. None if there is no such column, and empty for a null.
    pub(super) fn free_text(&self, column: &str) -> Result<Option<String>, Fault> {
        let (text, escaped) = (self.text(column)?, self.text("escaped")?);
        let is_null = text == "\\N"
            || text == "NULL"
                && column != "content"
                && self.shape.is_some_and(|it| !it.quotes_null);
        Ok(self.has(column).then(|| match text.strip_prefix('\'') {
            Some(rest) if escaped.split(' ').any(|it| it == column) => rest.to_owned(),
            _ if is_null => String::new(),
            _ => text,
        }))
    }

    pub(super) fn json(&self, column: &str) -> Result<Option<String>, Fault> {
        let read = |text: &str| {
            serde_json::from_str::<serde::de::IgnoredAny>(text)
                .map_err(|error| format!("it is not JSON: {error}"))?;
            Data::new(text).map(|it| it.as_json().to_owned()).map_err(|error| error.to_string())
        };
        let text = self.free_text(column)?;
        let json = text
            .map(|it| if matches!(it.trim(), "" | "null") { Ok(String::new()) } else { read(&it) });
        json.transpose().map_err(|cause| Fault::new(column, cause))
    }

    /// In small letters, and as `--value` says that it is to be read.
    pub(super) fn word(&self, column: &str) -> Result<String, Fault> {
        let word = self.optional_text(column)?.unwrap_or_default().trim().to_lowercase();
        let mut values = self.file.options.values.iter();
        let meant = values.find(|(theirs, _)| theirs.split_once(':') == Some((column, &word)));
        Ok(meant.map_or(word, |it| it.1.clone()))
    }

    /// None if there is no such column. An empty cell is no choice, since the usual one may be the widest.
    pub(super) fn choice<T: Copy>(
        &self,
        column: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Fault> {
        if !self.has(column) {
            return Ok(None);
        }
        let word = self.word(column)?;
        let found =
            choices.iter().find(|it| it.0.eq_ignore_ascii_case(&word.replace([' ', '-'], "_")));
        found.map(|it| Some(it.1)).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|it| it.0)).join(", ");
            Fault::new(
                column,
                format!(
                    "{} is none of {names}; say what it means, as in --value {column}:{word}={}",
                    quote(&word),
                    choices[1].0
                ),
            )
        })
    }

    /// None if there is no such column. A time says yes, as in a column that notes when.
    pub(super) fn flag(&self, column: &str) -> Result<Option<bool>, Fault> {
        Ok(self.has(column).then_some(self.moment(column)?.is_some()))
    }

    /// When something happened, if it did. For a mere yes, that is long ago.
    pub(super) fn moment(&self, column: &str) -> Result<Option<Timestamp>, Fault> {
        let word = if self.has(column) { self.word(column)? } else { String::new() };
        match FLAGS.iter().find(|it| it.0 == word) {
            Some(&(_, is_so)) => Ok(is_so.then_some(Timestamp(1))),
            None if word.is_empty() || word.starts_with("0000-00-00") => Ok(None),
            None if word.starts_with(char::is_alphabetic) && !word.contains(':') => {
                Err(Fault::new(
                    column,
                    format!(
                        "{} is no time, and neither yes nor no; say which, as in --value {column}:{word}=yes",
                        quote(&word)
                    ),
                ))
            }
            None => self.optional_time(column),
        }
    }

    pub(super) fn optional_time(&self, column: &str) -> Result<Option<Timestamp>, Fault> {
        self.optional(column, |text| self.time(text, None))
    }

    /// It may be in the future.
    pub(super) fn deadline(&self, column: &str) -> Result<Option<Timestamp>, Fault> {
        let options = self.file.options;
        self.optional(column, |text| {
            time::parse_any(text, options.timezone.as_ref(), options.date_order)
        })
    }

    /// A JSON list, a PostgreSQL array, or addresses with white space or bars between them.
    pub(super) fn attachments(&self, column: &str) -> Result<Option<Vec<Attachment>>, Fault> {
        let read = |text: &str| {
            let (text, address) =
                (text.trim(), |it: &str| Given::Address(it.trim_matches('"').into()));
            let given: Vec<Given> = match array_items(text) {
                _ if text.starts_with('[') => serde_json::from_str(text)
                    .map_err(|_| "it is not a list of addresses, or of objects with a `url`")?,
                Some(items) => items.iter().map(|it| address(it)).collect(),
                None if self.media_file(text).is_ok() => vec![address(text)],
                None => text
                    .split(|c: char| c == '|' || c.is_whitespace())
                    .filter(|it| !it.is_empty())
                    .map(address)
                    .collect(),
            };
            given.into_iter().map(|it| self.attachment(it)).collect::<Result<Vec<_>, String>>()
        };
        Ok(self.has(column).then_some(self.optional(column, read)?.unwrap_or_default()))
    }

    fn attachment(&self, given: Given) -> Result<Attachment, String> {
        let (mut url, kind, alt, width, height, poster) = match given {
            Given::Address(url) => (url, None, None, None, None, None),
            Given::Whole { url, kind, alt, width, height, thumbnail_url } => {
                (url, kind, alt, width, height, thumbnail_url)
            }
        };
        let path = url.split(['?', '#']).next().unwrap_or_default().to_lowercase();
        let is_video = kind
            .map_or([".mp4", ".mov", ".webm"].iter().any(|it| path.ends_with(it)), |it| {
                it.eq_ignore_ascii_case("video")
            });
        let poster = match poster.filter(|it| !it.is_empty() && is_address(&url)) {
            Some(name) if !is_address(&name) => {
                Some(format!("file:{}", self.picture_file(&name)?.display()))
            }
            poster => poster,
        };
        if !is_address(&url) {
            url = format!("file:{}", self.media_file(&url)?.0.display());
        }
        let kind = if is_video { AttachmentKind::Video } else { AttachmentKind::Image };
        let [width, height] = [width, height].map(|it| it.filter(|&it| it > 0));
        Ok(Attachment {
            width,
            height,
            alt: crate::text::strip_controls(&alt.unwrap_or_default()).0,
            ..Attachment::new(kind, url)
        }
        .with_thumbnail(poster))
    }

    pub(super) fn picture_file(&self, name: &str) -> Result<PathBuf, String> {
        let (file, is_video) = self.media_file(name)?;
        if is_video {
            Err(format!("{} is a video, and not a picture", quote(name)))
        } else {
            Ok(file)
        }
    }

    /// With whether it is a video. A cell may be a user's text, so it can name nothing outside the table's folder.
    fn media_file(&self, name: &str) -> Result<(PathBuf, bool), String> {
        let folder = std::path::absolute(self.file.path)
            .ok()
            .and_then(|it| it.parent()?.canonicalize().ok())
            .unwrap_or_default();
        let file = folder.join(name.trim_start_matches('/').replace('\\', "/")).canonicalize().ok();
        let file = file.filter(|it| it.starts_with(&folder) && it.is_file());
        let file = file.ok_or_else(|| {
            format!("{} is no http address, and no file in the table's folder", quote(name))
        })?;
        let inspect = || {
            let (spool, limits) = (Spool::open(&file)?, UploadConfig::default());
            match spool.container()? {
                Some(_) => media::ffmpeg_for(&limits).map(|_| true),
                None => media::inspect(spool.whole()?, &limits)?.must_be_whole().map(|()| false),
            }
        };
        inspect()
            .map(|is_video| (file, is_video))
            .map_err(|error| format!("{} cannot be stored: {error}", quote(name)))
    }
}

pub(super) fn is_address(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.trim().to_lowercase()))
}

/// None unless it is a PostgreSQL array.
pub(super) fn array_items(text: &str) -> Option<Vec<String>> {
    let array = text.strip_prefix('{')?.strip_suffix('}')?.as_bytes();
    let mut items =
        csv::ReaderBuilder::new().has_headers(false).escape(Some(b'\\')).from_reader(array);
    Some(
        items
            .records()
            .flatten()
            .flat_map(|it| Vec::from_iter(it.iter().map(str::to_owned)))
            .collect(),
    )
}
