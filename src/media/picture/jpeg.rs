//! What `image` does not tell of a JPEG: whether it is whole, and its inks.

use image::{DynamicImage, RgbImage};
use moxcms::{ColorProfile, DataColorSpace, Layout};
use sha2::{Digest, Sha256};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

const START_OF_SCAN: u8 = 0xda;
const END: [u8; 2] = [0xff, 0xd9];

/// The decoder would fill the rest with grey. One that lacks its end is whole if what is put after it changes no pixel.
pub(super) fn is_whole(bytes: &[u8]) -> bool {
    let followed_by = |filler: u8| {
        let mut padded = bytes.to_vec();
        end(&mut padded, &[filler; 64]);
        decode(&padded, ColorSpace::RGB).map(|it| Sha256::digest(it.0))
    };
    scans(bytes).is_some_and(|scans| {
        scans.windows(2).any(|it| it == END)
            || ends_in_a_scan(scans)
                && followed_by(0).is_some_and(|it| Some(it) == followed_by(0xa5))
    })
}

/// And not in the tables between two, which a progressive one has.
fn ends_in_a_scan(scans: &[u8]) -> bool {
    let last = scans.windows(2).rposition(|it| matches!(it, [0xff, 0xc0..=0xcf | 0xd8..=0xfe]));
    matches!(&scans[last.unwrap_or(0)..], [_, START_OF_SCAN, 0, length, rest @ ..] if rest.len() + 2 > usize::from(*length))
}

/// Gives it an end mark, after `padding`. A second does no harm.
pub(super) fn end(bytes: &mut Vec<u8>, padding: &[u8]) {
    bytes.pop_if(|it| *it == END[0]);
    bytes.reserve_exact(padding.len() + END.len());
    bytes.extend(padding.iter().chain(&END));
}

fn scans(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = bytes.get(2..)?;
    loop {
        rest = match *rest {
            [0xff, START_OF_SCAN, ..] => return Some(rest),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => rest.get(1..)?,
        };
    }
}

/// In sRGB. None unless it is a CMYK picture, with a profile that says what its inks look like.
pub(super) fn from_inks(bytes: &[u8], profile: &[u8]) -> Option<DynamicImage> {
    let profile = ColorProfile::new_from_slice(profile)
        .ok()
        .filter(|it| it.color_space == DataColorSpace::Cmyk)?;
    let press = profile
        .create_transform_8bit(
            Layout::Rgba,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            Default::default(),
        )
        .ok()?;
    let (mut inks, width, height) = decode(bytes, ColorSpace::CMYK)?;
    // A JPEG holds how much of each is absent.
    inks.iter_mut().for_each(|it| *it = !*it);
    let mut image = RgbImage::new(width, height);
    press.transform(&inks, &mut image).ok()?;
    Some(image.into())
}

fn decode(bytes: &[u8], wanted: ColorSpace) -> Option<(Vec<u8>, u32, u32)> {
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(wanted);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    let (pixels, info) = (decoder.decode().ok()?, decoder.info()?);
    Some((pixels, info.width.into(), info.height.into()))
}
