//! Reads a picture's size, and then its pixels, whatever its format.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::colour::Colours;
use super::{Decoded, Header, Inspected, avif, heif, jpeg};
use crate::media::kind::{Codec, unreadable};
use crate::model::{Error, Result};

impl Header {
    pub fn read(codec: Codec, bytes: &[u8]) -> Result<Self> {
        match codec {
            Codec::Heic => return heif::header(bytes),
            Codec::Avif => return avif::header(bytes),
            _ => {}
        }
        let decoder = decoder(codec, bytes, 0)?;
        let ((width, height), depth) =
            (decoder.dimensions(), decoder.color_type().bytes_per_pixel());
        Ok(Self { width, height, weight: depth.div_ceil(4), tile_pixels: 0 })
    }
}

impl Decoded {
    /// The pixels come from what is `drawn`, which has lost the metadata of the `original`.
    pub fn read(codec: Codec, original: &[u8], drawn: &[u8], pixels: u64) -> Result<Self> {
        match codec {
            Codec::Heic => return heif::heic(original, pixels),
            Codec::Avif => return avif::read(original),
            _ => {}
        }
        let turn =
            decoder(codec, original, pixels)?.orientation().unwrap_or(Orientation::NoTransforms);
        let mut decoder = decoder(codec, drawn, pixels)?;
        let profile = decoder.icc_profile().ok().flatten();
        if codec == Codec::Jpg
            && let Some(image) = profile.as_deref().and_then(|it| jpeg::from_inks(drawn, it))
        {
            return Ok(Self { image, colours: Colours::default(), turn });
        }
        let colours = match codec {
            Codec::Png => Colours::of_png(drawn, profile),
            _ => profile.map(Colours::of_profile).unwrap_or_default(),
        };
        let image = DynamicImage::from_decoder(decoder).map_err(|error| refusal(codec, error))?;
        Ok(Self { image, colours, turn })
    }
}

fn decoder(codec: Codec, bytes: &[u8], pixels: u64) -> Result<impl ImageDecoder> {
    /// For a colour profile and the like.
    const SLACK: u64 = 16 << 20;
    let format = ImageFormat::from_extension(codec.to_string()).ok_or_else(|| codec.damaged())?;
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(bytes), format), Limits::no_limits());
    limits.max_alloc = Some(SLACK + Inspected::memory_for(pixels));
    reader.limits(limits);
    reader.into_decoder().map_err(|error| refusal(codec, error))
}

fn refusal(codec: Codec, error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => {
            Error::OverLimit("max-pixels", "the picture is too large to read".into())
        }
        ImageError::Unsupported(why) => unreadable(format!("{why}; save it as a PNG or a JPEG")),
        _ => codec.damaged(),
    }
}
