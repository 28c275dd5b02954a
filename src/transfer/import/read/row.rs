//! One record of any format, read by the names of its columns.

use std::borrow::Cow;

use super::{id, time};
use crate::config::ImportOptions;
use crate::model::Timestamp;
use crate::transfer::import::report::{Fault, Place};

/// Why a row could not be staged.
#[derive(derive_more::From)]
pub(super) enum Trouble {
    Row(Fault),
    Spool(std::io::Error),
}

pub(super) struct Row<'a> {
    pub place: Place,
    pub path: &'a std::path::Path,
    pub options: &'a ImportOptions,
    /// A column that is absent is empty.
    pub cell: &'a dyn Fn(&str) -> Result<Cow<'a, str>, String>,
}

impl Row<'_> {
    pub fn get<T>(
        &self,
        column: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, Fault> {
        (self.cell)(column).and_then(|text| read(&text)).map_err(|cause| Fault::new(column, cause))
    }

    pub fn text(&self, column: &str) -> Result<String, Fault> {
        self.get(column, |text| Ok(text.to_owned()))
    }

    /// None for an empty cell, and for how databases write a null.
    pub fn optional<T>(
        &self,
        column: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Fault> {
        self.get(column, |text| {
            (!matches!(text.trim(), "" | "\\N" | "NULL" | "null")).then(|| read(text)).transpose()
        })
    }

    pub fn optional_text(&self, column: &str) -> Result<Option<String>, Fault> {
        self.optional(column, |text| Ok(text.to_owned()))
    }

    pub fn id<I: From<i64>>(&self, column: &str) -> Result<I, Fault> {
        self.get(column, id::parse).map(I::from)
    }

    pub fn optional_id<I: From<i64>>(&self, column: &str) -> Result<Option<I>, Fault> {
        let id = self.optional(column, |text| {
            (!matches!(text.trim(), "0" | "0.0")).then(|| id::parse(text)).transpose()
        })?;
        Ok(id.flatten().map(I::from))
    }

    /// `zone` is the format's own, for when no other was given.
    pub fn time(&self, text: &str, zone: Option<&jiff::tz::TimeZone>) -> Result<Timestamp, String> {
        time::parse(text, self.options.timezone.as_ref().or(zone), self.options.date_order)
    }
}
