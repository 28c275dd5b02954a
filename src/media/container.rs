//! Walks a picture's file without decoding it, and copies only the parts that draw it. That loses
//! no quality and keeps animations, which the encoders at hand would not.

use crate::model::Format;

/// What is left without metadata, and without whatever trails the picture.
pub(super) struct Stripped {
    /// None for a JPEG, which can hide other pictures in many places, and so is encoded anew.
    pub bytes: Option<Vec<u8>>,
    pub frames: u64,
    /// A frame can claim more than its canvas has.
    pub frame_pixels: u64,
}

/// None if it is damaged or cut short.
pub(super) fn strip(format: Format, bytes: &[u8]) -> Option<Stripped> {
    match format {
        Format::Jpg => {
            is_whole_jpeg(bytes).map(|()| Stripped { bytes: None, frames: 1, frame_pixels: 0 })
        }
        Format::Png => png(bytes),
        Format::Webp => webp(bytes),
        Format::Gif => gif(bytes),
    }
}

/// The decoder would fill the rest with grey.
fn is_whole_jpeg(bytes: &[u8]) -> Option<()> {
    const START_OF_SCAN: u8 = 0xda;
    const END: [u8; 2] = [0xff, 0xd9];
    let mut rest = bytes.get(2..)?;
    loop {
        rest = match *rest {
            [0xff, START_OF_SCAN, ..] => return rest.windows(2).any(|it| it == END).then_some(()),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => rest.get(1..)?,
        };
    }
}

fn png(bytes: &[u8]) -> Option<Stripped> {
    const DRAWN: [&[u8]; 14] = [
        b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP",
        b"sBIT", b"acTL", b"fcTL", b"fdAT",
    ];
    let (signature, mut rest) = bytes.split_at_checked(8)?;
    let (mut kept, mut frames) = (signature.to_vec(), 0);
    loop {
        let chunk =
            rest.split_off(..(u32::from_be_bytes(*rest.first_chunk()?) as usize).checked_add(12)?)?;
        let name = &chunk[4..8];
        if DRAWN.contains(&name) {
            kept.extend(chunk);
        }
        frames += u64::from(name == b"fcTL");
        if name == b"IEND" {
            return Some(Stripped { bytes: Some(kept), frames: frames.max(1), frame_pixels: 0 });
        }
    }
}

fn webp(mut bytes: &[u8]) -> Option<Stripped> {
    const DRAWN: [&[u8]; 7] = [b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP"];
    const HAS_EXIF_OR_XMP: u8 = 0b1100;
    let (header, mut rest) = riff_chunk(&mut bytes)?.split_at_checked(12)?;
    let (mut kept, mut frames, mut frame_pixels) = (header.to_vec(), 0, 0);
    while !rest.is_empty() {
        let chunk = riff_chunk(&mut rest)?;
        let (name, start) = (&chunk[..4], kept.len());
        if DRAWN.contains(&name) {
            kept.extend(chunk);
            kept.resize(kept.len().next_multiple_of(2), 0);
        }
        if name == b"VP8X" {
            *kept.get_mut(start + 8)? &= !HAS_EXIF_OR_XMP;
        }
        frames += u64::from(name == b"ANMF");
        let mut parts = if name == b"ANMF" { chunk.get(24..)? } else { chunk };
        while !parts.is_empty() {
            frame_pixels = frame_pixels.max(lossy_pixels(riff_chunk(&mut parts)?).unwrap_or(0));
        }
    }
    let length = u32::try_from(kept.len() - 8).ok()?;
    kept[4..8].copy_from_slice(&length.to_le_bytes());
    Some(Stripped { bytes: Some(kept), frames: frames.max(1), frame_pixels })
}

/// With its name and length, and without its padding.
fn riff_chunk<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(*rest.get(4..)?.first_chunk()?) as usize;
    let chunk = rest.split_off(..length.checked_add(8)?)?;
    *rest = rest.get(length % 2..).unwrap_or_default();
    Some(chunk)
}

fn lossy_pixels(chunk: &[u8]) -> Option<u64> {
    let side = |at| Some(u64::from(u16::from_le_bytes(*chunk.get(at..)?.first_chunk()?) & 0x3fff));
    chunk.starts_with(b"VP8 ").then_some(side(14)? * side(16)?)
}

fn gif(bytes: &[u8]) -> Option<Stripped> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut reader = options.read_info(bytes).ok()?;
    let palette = reader.global_palette().unwrap_or_default();
    let mut writer =
        gif::Encoder::new(Vec::new(), reader.width(), reader.height(), palette).ok()?;
    writer.set_repeat(reader.repeat()).ok()?;
    let (mut frames, mut frame_pixels) = (0, 0);
    while let Some(frame) = reader.read_next_frame().ok()? {
        frames += 1;
        frame_pixels = frame_pixels.max(u64::from(frame.width) * u64::from(frame.height));
        writer.write_lzw_pre_encoded_frame(frame).ok()?;
    }
    Some(Stripped { bytes: Some(writer.into_inner().ok()?), frames, frame_pixels })
}
