//! Reads ids and times from text.

use std::time::Duration;

use crate::model::{Timestamp, quote};

/// New ids count up from the highest, so there must be room above it.
const MAX_ID: i64 = 9_000_000_000_000_000_000;
/// A later time would hold every new post's at that time until it came.
const CLOCK_SKEW: Duration = Duration::from_mins(1);

pub(super) fn id(text: &str) -> Result<i64, String> {
    match text.trim().parse() {
        Ok(id @ 1..=MAX_ID) => Ok(id),
        _ => Err(format!("{} is not an id, a whole number from 1 to {MAX_ID}", quote(text))),
    }
}

pub(super) fn optional_id(text: &str) -> Result<Option<i64>, String> {
    if matches!(text.trim(), "" | "0") { Ok(None) } else { id(text).map(Some) }
}

pub(super) fn time(text: &str) -> Result<Timestamp, String> {
    let parsed = chrono::DateTime::parse_from_rfc3339(text.trim());
    let time = parsed
        .map_err(|_| format!("{} is not a time such as 2024-03-04T12:00:00+08:00", quote(text)))?;
    match Timestamp(time.timestamp_millis()) {
        time if time > Timestamp::now().plus(CLOCK_SKEW) => {
            Err(format!("{} is in the future", quote(text)))
        }
        time => Ok(time),
    }
}
