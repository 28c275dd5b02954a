//! Uploaded pictures and videos, which are kept alike: the names of their files, and what holds them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Timestamp, UserId};

const PATH: &str = "/media/";

/// Random, so that no address can be guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PictureKey(pub [u8; 16]);

impl fmt::Display for PictureKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub key: PictureKey,
    pub owner: UserId,
    pub state: PictureState,
    pub format: Format,
    pub thumbnail_format: Format,
    pub width: i32,
    pub height: i32,
    pub blurhash: String,
    /// A video's.
    pub duration_ms: Option<i64>,
    /// How much of a video has been converted, in percent.
    pub progress: i16,
    /// Why a video could not be, for its uploader. Otherwise empty.
    pub failure: String,
    /// The bytes that it counts as against its owner's quota.
    pub charge: i64,
    /// Of both its files.
    pub digest: Vec<u8>,
    pub created_at: Timestamp,
    /// When it is to be erased. None while something holds it.
    pub due_at: Option<Timestamp>,
}

/// A picture, with whether anything public shows it.
#[derive(Clone, Debug, Serialize, Deserialize, derive_more::Deref)]
pub struct Exposure {
    #[deref]
    pub picture: Picture,
    pub is_avatar: bool,
    pub is_in_public_post: bool,
}

impl Picture {
    /// The picture, and its thumbnail.
    pub fn files(&self) -> [FileName; 2] {
        [(self.format, false), (self.thumbnail_format, true)]
            .map(|(format, is_thumbnail)| FileName { key: self.key, format, is_thumbnail })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[repr(i16)]
pub enum PictureState {
    /// Its files may not be there yet.
    Uploading = 0,
    Unused = 1,
    Shown = 2,
    /// Only evidence holds it.
    Kept = 3,
    /// Its files may be gone already.
    Doomed = 4,
}

impl PictureState {
    /// For one that has been attached, and that these hold now.
    pub fn held_by(holders: &[HolderKind]) -> Self {
        match holders {
            [] => Self::Doomed,
            _ if holders.iter().all(|&kind| kind == HolderKind::Evidence) => Self::Kept,
            _ => Self::Shown,
        }
    }

    /// Whether it is served to those who may see it, and can be attached.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Unused | Self::Shown)
    }

    pub fn has_files(self) -> bool {
        self.is_open() || self == Self::Kept
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::FromRepr, strum::VariantArray,
)]
#[repr(i16)]
pub enum HolderKind {
    /// In any of its versions.
    Post = 0,
    Profile = 1,
    /// While it waits.
    Submission = 2,
    Evidence = 3,
    Community = 4,
}

/// With the id of its row.
pub type Holder = (HolderKind, i64);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::FromRepr,
)]
#[strum(serialize_all = "lowercase")]
#[repr(i16)]
pub enum Format {
    Jpg = 0,
    Png = 1,
    Webp = 2,
    Gif = 3,
    Mp4 = 4,
    Webm = 5,
}

impl Format {
    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::Webm)
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jpg => "image/jpeg",
            Self::Png => "image/png",
            Self::Webp => "image/webp",
            Self::Gif => "image/gif",
            Self::Mp4 => "video/mp4",
            Self::Webm => "video/webm",
        }
    }
}

/// `KEY_full.jpg` or `KEY_thumb.jpg`, in the store and in addresses alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileName {
    pub key: PictureKey,
    pub format: Format,
    pub is_thumbnail: bool,
}

impl FileName {
    pub fn parse(text: &str) -> Option<Self> {
        let (key, rest) = text.split_once('_')?;
        let (size, format) = rest.split_once('.')?;
        let key = PictureKey(hex::FromHex::from_hex(key).ok()?);
        let name = Self { key, format: format.parse().ok()?, is_thumbnail: size == "thumb" };
        (name.to_string() == text).then_some(name)
    }

    /// What is stored in the place of an address. No outside address begins with a slash.
    pub fn path(self) -> String {
        format!("{PATH}{self}")
    }

    /// None for an outside address.
    pub fn at_path(stored: &str) -> Option<Self> {
        Self::parse(stored.strip_prefix(PATH)?)
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = if self.is_thumbnail { "thumb" } else { "full" };
        write!(f, "{}_{size}.{}", self.key, self.format)
    }
}
