//! Walks a picture's file without decoding it, and copies only the parts that draw it. That loses
//! no quality and keeps animations, which the encoders at hand would not.

use std::io::Read;

use crate::media::kind::Codec;
use crate::model::Format;

/// What is left without metadata, and without whatever trails the picture.
pub(super) struct Stripped {
    /// None for what is encoded anew: what not every browser shows, and a JPEG, which can hide other pictures in many places.
    pub file: Option<(Format, Vec<u8>)>,
    pub frames: u64,
    /// A frame, or a picture's tiles, can claim more than its canvas has.
    pub frame_pixels: u64,
}

/// None if it is damaged or cut short. The mark at its end may be missing, since it draws nothing.
pub(super) fn strip(codec: Codec, bytes: &[u8]) -> Option<Stripped> {
    const GIF_END: &[u8] = b";";
    match codec {
        Codec::Png => png(bytes),
        Codec::Webp => webp(bytes),
        Codec::Gif => gif(bytes.chain(GIF_END)),
        _ => Some(Stripped { file: None, frames: 1, frame_pixels: 0 }),
    }
}

fn png(bytes: &[u8]) -> Option<Stripped> {
    const DRAWN: [&[u8]; 14] = [
        b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP",
        b"sBIT", b"acTL", b"fcTL", b"fdAT",
    ];
    const END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
    let (signature, mut rest) = bytes.split_at_checked(8)?;
    let (mut kept, mut frames, mut promised, mut has_pixels) = (signature.to_vec(), 0, 0, false);
    loop {
        if END.starts_with(rest) && has_pixels && frames >= promised {
            rest = END;
        }
        let chunk =
            rest.split_off(..(u32::from_be_bytes(*rest.first_chunk()?) as usize).checked_add(12)?)?;
        let name = &chunk[4..8];
        if DRAWN.contains(&name) {
            kept.extend(chunk);
        }
        match name {
            b"acTL" => promised = u32::from_be_bytes(*chunk[8..].first_chunk()?).into(),
            b"fcTL" => (frames, has_pixels) = (frames + 1, false),
            b"IDAT" | b"fdAT" => has_pixels = true,
            _ => {}
        }
        if name == b"IEND" {
            return Some(Stripped {
                file: Some((Format::Png, kept)),
                frames: frames.max(1),
                frame_pixels: 0,
            });
        }
    }
}

fn webp(bytes: &[u8]) -> Option<Stripped> {
    const DRAWN: [&[u8]; 7] = [b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP"];
    const HAS_EXIF_OR_XMP: u8 = 0b1100;
    // If what it lacks is more than its padding, its last chunk is cut short.
    let whole = riff_chunk(&mut &*bytes).or(Some(bytes).filter(|it| it.len() % 2 == 1))?;
    let (header, mut rest) = whole.split_at_checked(12)?;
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
    Some(Stripped { file: Some((Format::Webp, kept)), frames: frames.max(1), frame_pixels })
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

fn gif(bytes: impl Read) -> Option<Stripped> {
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
    Some(Stripped { file: Some((Format::Gif, writer.into_inner().ok()?)), frames, frame_pixels })
}
