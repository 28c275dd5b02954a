//! What an upload is, by its first bytes.

use crate::model::RejectionCode::Invalid;
use crate::model::{Error, Result};

/// How many bytes tell a video from a picture.
pub const HEAD: usize = 64;

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub(super) enum Codec {
    Jpg,
    Png,
    Webp,
    Gif,
    Bmp,
    #[strum(to_string = "TIFF", serialize = "tif")]
    Tiff,
    Heic,
    Avif,
}

impl Codec {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let is_svg = || bytes.windows(4).take(4096).any(|it| it == b"<svg");
        let name = match infer::get(bytes).map(|kind| kind.extension()) {
            _ if let Some(codec) = Self::branded(bytes) => return Ok(codec),
            Some(name) if let Ok(codec) = name.parse() => return Ok(codec),
            _ if bytes.is_empty() => "empty".to_owned(),
            _ if is_svg() => "SVG".to_owned(),
            Some(name) => name.to_uppercase(),
            None => "in no known format".to_owned(),
        };
        let advice = "send a JPEG, PNG, WebP, GIF, HEIC, AVIF, BMP or TIFF picture, or an MP4, MOV or WebM video";
        Err(Invalid.on(None, format!("the file is {name}; {advice}")))
    }

    /// These two begin as an MP4 does.
    fn branded(bytes: &[u8]) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let brands = rest
            .strip_prefix(b"ftyp")?
            .chunks(4)
            .take(u32::from_be_bytes(*length).saturating_sub(8) as usize / 4);
        let has = |wanted: [&[u8]; 3]| brands.clone().any(|it| wanted.contains(&it));
        match () {
            () if has([b"avif", b"avis", b"avio"]) => Some(Self::Avif),
            () if has([b"heic", b"heix", b"mif1"]) => Some(Self::Heic),
            () => None,
        }
    }

    pub fn damaged(self) -> Error {
        Error::bad_input(format!("this {self} file is damaged or cut short"))
    }
}

pub(super) fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("this picture cannot be read: {why}"))
}

/// A video's. It is shown as ffmpeg names it.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Container {
    /// And MP4.
    Mov,
    /// And WebM.
    Matroska,
}

impl Container {
    /// None unless the file that begins so is a video.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head.get(4..8)? {
            _ if head.starts_with(b"\x1a\x45\xdf\xa3") => Some(Self::Matroska),
            b"ftyp" | b"moov" | b"mdat" | b"wide" if Codec::branded(head).is_none() => {
                Some(Self::Mov)
            }
            _ => None,
        }
    }
}
