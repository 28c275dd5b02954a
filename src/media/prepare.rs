//! Turns an upload into a picture that is upright and has no metadata, with its thumbnail.

use std::io::Cursor;

use bytes::Bytes;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, Limits,
};
use sha2::{Digest, Sha256};

use super::container::{Stripped, strip};
use crate::config::UploadConfig;
use crate::model::RejectionCode::Invalid;
use crate::model::{Error, Format, Result};

/// All that a JPEG or a GIF can say.
const MAX_SIDE: u32 = 65_535;
/// By area, so that a long picture stays legible.
const THUMBNAIL_PIXELS: f64 = 640.0 * 480.0;
const MAX_THUMBNAIL_SIDE: f64 = 2048.0;
const QUALITY: u8 = 85;
/// A decoder's working copies, the picture, and its rotation.
const MEMORY_PER_PIXEL: u64 = 10;

/// An upload that is within the limits. Nothing of it has been decoded.
pub struct Inspected {
    original: Vec<u8>,
    format: Format,
    stripped: Stripped,
    pixels: u64,
}

pub struct Prepared {
    /// The picture, and its thumbnail.
    pub files: [(Format, Bytes); 2],
    pub width: u32,
    pub height: u32,
    pub blurhash: String,
    pub digest: Vec<u8>,
}

pub fn inspect(original: Vec<u8>, limits: &UploadConfig) -> Result<Inspected> {
    let format = format_of(&original)?;
    let header = decoder(format, &original, 0)?;
    let ((width, height), depth) = (header.dimensions(), header.color_type().bytes_per_pixel());
    drop(header);
    let canvas = u64::from(width) * u64::from(height) * u64::from(depth.div_ceil(4));
    let check = |flag, what: &str, figure: u64, limit: u64| match figure > limit {
        true => Err(Error::OverLimit(
            flag,
            format!("the picture has {figure} {what}; the limit is {limit}").into(),
        )),
        false => Ok(()),
    };
    let unit = if depth > 4 { "pixels, as each deep one counts twice" } else { "pixels" };
    check("max-pixels", unit, canvas, limits.max_pixels)?;
    let stripped = strip(format, &original).ok_or_else(|| damaged(format))?;
    check("max-pixels", "pixels in a frame", stripped.frame_pixels, limits.max_pixels)?;
    check("max-frames", "frames", stripped.frames, limits.max_frames)?;
    if width.min(height) == 0 || width.max(height) > MAX_SIDE {
        return Err(Error::bad_input(format!(
            "the picture is {width} by {height}; a side must be from 1 to {MAX_SIDE}"
        )));
    }
    Ok(Inspected { pixels: canvas.max(stripped.frame_pixels), original, format, stripped })
}

impl Inspected {
    /// At least what a picture with this many pixels takes to prepare, in bytes.
    pub fn memory_for(pixels: u64) -> u64 {
        pixels * MEMORY_PER_PIXEL
    }

    pub fn memory(&self) -> u64 {
        Self::memory_for(self.pixels) + 2 * self.original.len() as u64
    }

    /// Of an animation, only the first frame is decoded.
    pub fn prepare(self) -> Result<Prepared> {
        let Self { original, format, stripped, pixels } = self;
        let mut decoder = decoder(format, &original, pixels)?;
        let profile = decoder.icc_profile().ok().flatten();
        let turn = decoder
            .orientation()
            .ok()
            .filter(|&it| it != Orientation::NoTransforms && stripped.frames == 1);
        let mut image = DynamicImage::from_decoder(decoder).map_err(|_| damaged(format))?;
        drop(original);
        turn.into_iter().for_each(|turn| image.apply_orientation(turn));
        // The pixels of a CMYK picture have been converted, and its profile would be wrong for them.
        let profile =
            profile.filter(|it| image.color().has_color() && it.get(16..20) == Some(b"RGB "));
        let lossy_if_opaque =
            |image: &DynamicImage| if image.has_alpha() { Format::Png } else { Format::Jpg };

        let picture = match stripped.bytes.filter(|_| turn.is_none()) {
            Some(bytes) => (format, bytes.into()),
            None if format == Format::Png => encode(&image, format, &profile)?,
            None => encode(&image, lossy_if_opaque(&image), &profile)?,
        };
        let small = shrink(&image);
        let thumbnail =
            encode(&small, lossy_if_opaque(&small), &profile.filter(|it| it.len() < 8192))?;
        let tiny =
            small.thumbnail_exact(small.width().min(32), small.height().min(32)).into_rgba8();
        let blurhash =
            blurhash::encode(4, 3, tiny.width(), tiny.height(), &tiny).map_err(Error::internal)?;
        let digest = digest([&picture.1, &thumbnail.1]);
        Ok(Prepared {
            files: [picture, thumbnail],
            width: image.width(),
            height: image.height(),
            blurhash,
            digest,
        })
    }
}

/// Of a picture and its thumbnail.
pub fn digest([picture, thumbnail]: [&Bytes; 2]) -> Vec<u8> {
    Sha256::new().chain_update(picture).chain_update(thumbnail).finalize().to_vec()
}

fn format_of(bytes: &[u8]) -> Result<Format> {
    let is_svg = || bytes.windows(4).take(4096).any(|it| it == b"<svg");
    let name = match infer::get(bytes).map(|kind| kind.extension()) {
        Some(name) if let Ok(format) = name.parse() => return Ok(format),
        _ if bytes.is_empty() => "empty".to_owned(),
        _ if is_svg() => "SVG".to_owned(),
        Some("heif") => "HEIC".to_owned(),
        Some(name) => name.to_uppercase(),
        None => "in no known format".to_owned(),
    };
    Err(Invalid.on(None, format!("the file is {name}; send a JPEG, PNG, WebP or GIF")))
}

fn decoder(format: Format, bytes: &[u8], pixels: u64) -> Result<impl ImageDecoder> {
    /// For a colour profile and the like.
    const SLACK: u64 = 16 << 20;
    let codec = ImageFormat::from_mime_type(format.media_type()).ok_or_else(|| damaged(format))?;
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(bytes), codec), Limits::no_limits());
    limits.max_alloc = Some(SLACK + Inspected::memory_for(pixels));
    reader.limits(limits);
    reader.into_decoder().map_err(|error| match error {
        ImageError::Limits(_) => {
            Error::OverLimit("max-pixels", "the picture is too large to read".into())
        }
        ImageError::Unsupported(why) => {
            Error::bad_input(format!("this picture cannot be read: {why}"))
        }
        _ => damaged(format),
    })
}

fn damaged(format: Format) -> Error {
    Error::bad_input(format!(
        "this {} file is damaged or cut short",
        format.to_string().to_uppercase()
    ))
}

/// With eight bits to a channel, and no alpha unless some of it is transparent.
fn shrink(image: &DynamicImage) -> DynamicImage {
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let scale = (THUMBNAIL_PIXELS / (width * height))
        .sqrt()
        .min(MAX_THUMBNAIL_SIDE / width.max(height))
        .min(1.0);
    let [width, height] = [width, height].map(|side| (side * scale).round().max(1.0) as u32);
    let small = image.thumbnail_exact(width, height).into_rgba8();
    let (is_opaque, small) =
        (small.pixels().all(|pixel| pixel[3] == u8::MAX), DynamicImage::from(small));
    if is_opaque { small.into_rgb8().into() } else { small }
}

fn encode(
    image: &DynamicImage,
    format: Format,
    profile: &Option<Vec<u8>>,
) -> Result<(Format, Bytes)> {
    fn write(
        image: &DynamicImage,
        mut encoder: impl ImageEncoder,
        profile: Option<Vec<u8>>,
    ) -> Result<()> {
        profile.map(|it| encoder.set_icc_profile(it)).transpose().map_err(Error::internal)?;
        image.write_with_encoder(encoder).map_err(Error::internal)
    }
    let mut bytes = Vec::new();
    match format {
        Format::Jpg => {
            write(image, JpegEncoder::new_with_quality(&mut bytes, QUALITY), profile.clone())?
        }
        _ => write(image, PngEncoder::new(&mut bytes), profile.clone())?,
    }
    Ok((format, bytes.into()))
}
