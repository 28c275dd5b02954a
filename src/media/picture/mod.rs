//! Turns an upload into a picture that is upright and has no metadata, with its thumbnail.

mod avif;
mod colour;
mod decode;
mod heif;
mod jpeg;
mod strip;

use std::panic::{AssertUnwindSafe, catch_unwind};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageEncoder, Rgba};

use self::colour::Colours;
use self::strip::{Stripped, strip};
use super::kind::Codec;
use super::{Prepared, Spool, digest};
use crate::config::UploadConfig;
use crate::model::{Error, Format, Result};

/// All that a JPEG or a GIF can say.
const MAX_SIDE: u32 = 65_535;
/// By area, so that a long picture stays legible.
const THUMBNAIL_PIXELS: f64 = 640.0 * 480.0;
const MAX_THUMBNAIL_SIDE: f64 = 2048.0;
const QUALITY: u8 = 85;
/// A decoder's working copies, the picture, and its rotation.
const MEMORY_PER_PIXEL: u64 = 10;

struct Header {
    width: u32,
    height: u32,
    /// How many ordinary pixels take the memory that one of these does.
    weight: u8,
    tile_pixels: u64,
}

struct Decoded {
    image: DynamicImage,
    colours: Colours,
    /// What has yet to be done to make it upright.
    turn: Orientation,
}

/// An upload that is within the limits. Nothing of it has been decoded.
pub struct Inspected {
    original: Vec<u8>,
    codec: Codec,
    stripped: Stripped,
    pixels: u64,
}

pub fn inspect(original: Vec<u8>, limits: &UploadConfig) -> Result<Inspected> {
    let codec = Codec::of(&original)?;
    let Header { width, height, weight, tile_pixels } =
        contained(codec, || Header::read(codec, &original))?;
    let canvas = (u64::from(width) * u64::from(height)).saturating_mul(weight.into());
    let check = |flag, what: &str, figure: u64, limit: u64| match figure > limit {
        true => Err(Error::OverLimit(
            flag,
            format!("the picture has {figure} {what}; the limit is {limit}").into(),
        )),
        false => Ok(()),
    };
    let unit = if weight > 1 {
        &format!("pixels, as each of this kind counts as {weight}")
    } else {
        "pixels"
    };
    check("max-pixels", unit, canvas, limits.max_pixels)?;
    let stripped = contained(codec, || strip(codec, &original).ok_or_else(|| codec.damaged()))?;
    let coded = stripped.frame_pixels.max(tile_pixels);
    check("max-pixels", "pixels in a frame", coded, limits.max_pixels)?;
    check("max-frames", "frames", stripped.frames, limits.max_frames)?;
    if width.min(height) == 0 || width.max(height) > MAX_SIDE {
        return Err(Error::bad_input(format!(
            "the picture is {width} by {height}; a side must be from 1 to {MAX_SIDE}"
        )));
    }
    Ok(Inspected { pixels: canvas.max(coded), original, codec, stripped })
}

/// A decoder that panics has met a file that it cannot read, and nothing worse.
fn contained<T>(codec: Codec, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(codec.damaged()))
}

impl Inspected {
    /// At least what a picture with this many pixels takes to prepare, in bytes.
    pub fn memory_for(pixels: u64) -> u64 {
        pixels * MEMORY_PER_PIXEL
    }

    pub fn memory(&self) -> u64 {
        Self::memory_for(self.pixels) + 2 * self.original.len() as u64
    }

    /// For a JPEG that lacks its end, this takes decoding.
    pub fn must_be_whole(&self) -> Result<()> {
        let is_whole = || self.codec != Codec::Jpg || jpeg::is_whole(&self.original);
        contained(self.codec, || is_whole().then_some(()).ok_or_else(|| self.codec.damaged()))
    }

    /// Of an animation, only the first frame is decoded.
    pub fn prepare(self) -> Result<Prepared> {
        self.must_be_whole()?;
        contained(self.codec, || self.convert())
    }

    fn convert(self) -> Result<Prepared> {
        let Self { mut original, codec, stripped, pixels } = self;
        if codec == Codec::Jpg {
            jpeg::end(&mut original, &[]);
        }
        let drawn = stripped.file.as_ref().map_or(&original, |it| &it.1);
        let Decoded { mut image, mut colours, turn } =
            Decoded::read(codec, &original, drawn, pixels)?;
        drop(original);
        let turn = Some(turn).filter(|&it| it != Orientation::NoTransforms && stripped.frames == 1);
        turn.into_iter().for_each(|turn| image.apply_orientation(turn));
        let (width, height) = (image.width(), image.height());

        let picture = match stripped.file.filter(|_| turn.is_none()) {
            Some((format, bytes)) => (format, Spool::of(&bytes)?),
            None => {
                // With its own profile it keeps the colours that sRGB lacks.
                let profile = colours.profile_for(&image);
                if profile.is_none() {
                    image = std::mem::take(&mut colours).to_srgb(image);
                }
                encode(&image, codec == Codec::Png, profile)?
            }
        };
        let small = colours.to_srgb(shrink(image));
        let thumbnail = encode(&small, false, None)?;
        let tiny =
            small.thumbnail_exact(small.width().min(32), small.height().min(32)).into_rgba8();
        let blurhash =
            blurhash::encode(4, 3, tiny.width(), tiny.height(), &tiny).map_err(Error::internal)?;
        let digest = digest([&picture.1, &thumbnail.1])?;
        Ok(Prepared {
            files: [picture, thumbnail],
            width,
            height,
            duration_ms: None,
            blurhash,
            digest,
        })
    }
}

/// With eight bits to a channel, and no alpha unless some of it is transparent.
fn shrink(image: DynamicImage) -> DynamicImage {
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let scale = (THUMBNAIL_PIXELS / (width * height))
        .sqrt()
        .min(MAX_THUMBNAIL_SIDE / width.max(height))
        .min(1.0);
    let [width, height] = [width, height].map(|side| (side * scale).round().max(1.0) as u32);
    if !image.has_alpha() {
        return image.thumbnail_exact(width, height).into_rgb8().into();
    }
    // Each pixel counts by its opacity, or the colour of what cannot be seen would seep into edges.
    let weigh = |Rgba([r, g, b, a]): Rgba<u8>, times: u8, over: u8| {
        let part = |it: u8| {
            (u32::from(it) * u32::from(times) + u32::from(over / 2)).checked_div(over.into())
        };
        let [r, g, b] = [r, g, b].map(|it| part(it).map_or(u8::MAX, |it| it.min(255) as u8));
        Rgba([r, g, b, a])
    };
    let mut image = image.into_rgba8();
    image.pixels_mut().for_each(|it| *it = weigh(*it, it[3], u8::MAX));
    let mut small = DynamicImage::from(image).thumbnail_exact(width, height).into_rgba8();
    small.pixels_mut().for_each(|it| *it = weigh(*it, u8::MAX, it[3]));
    let (is_opaque, small) =
        (small.pixels().all(|pixel| pixel[3] == u8::MAX), DynamicImage::from(small));
    if is_opaque { small.into_rgb8().into() } else { small }
}

fn encode(
    image: &DynamicImage,
    is_lossless: bool,
    profile: Option<Vec<u8>>,
) -> Result<(Format, Spool)> {
    fn write(
        image: &DynamicImage,
        mut encoder: impl ImageEncoder,
        profile: Option<Vec<u8>>,
    ) -> Result<()> {
        profile.map(|it| encoder.set_icc_profile(it)).transpose().map_err(Error::internal)?;
        image.write_with_encoder(encoder).map_err(Error::internal)
    }
    let mut bytes = Vec::new();
    let format = if is_lossless || image.has_alpha() { Format::Png } else { Format::Jpg };
    match format {
        Format::Jpg => write(image, JpegEncoder::new_with_quality(&mut bytes, QUALITY), profile)?,
        _ => write(image, PngEncoder::new(&mut bytes), profile)?,
    }
    Ok((format, Spool::of(&bytes)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_refusal() {
        let error = contained::<()>(Codec::Heic, || panic!("a decoder's fault")).unwrap_err();
        assert!(error.is_refusal() && error.to_string().contains("HEIC file is damaged"));
    }
}
