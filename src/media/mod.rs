//! Pictures and videos as bytes: checking and cleaning an upload, and keeping its files.

mod bucket;
mod files;
mod kind;
mod parts;
mod picture;
mod spool;
mod video;

pub use files::{Files, StoreMark};
pub use kind::{Container, HEAD};
pub use picture::{Inspected, inspect};
pub use spool::{Spool, blocking, digest};
pub use video::{Video, check_ffmpeg, ffmpeg_for};

use crate::model::Format;

/// An upload as it is to be served.
pub struct Prepared {
    /// The picture or the video, and its thumbnail.
    pub files: [(Format, Spool); 2],
    pub width: u32,
    pub height: u32,
    pub duration_ms: Option<i64>,
    pub blurhash: String,
    pub digest: Vec<u8>,
}
