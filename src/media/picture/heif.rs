//! HEIC and AVIF, which share a container. Its own `irot` and `imir` say how to turn them, and EXIF only repeats that.

use avif_rust::av1::ColorDescription;
use avif_rust::{DecoderError, NativeDecodeLimits, decode_frame_bytes_strict_with_limits};
use heifer::heifer_hevc_dec::nal::{NalUnit, split_annex_b};
use heifer::heifer_hevc_dec::params::{ParameterSets, Sps};
use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{HeifFile, ItemId};
use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};

use super::colour::Colours;
use super::{Decoded, Header, MAX_SIDE};

use crate::media::kind::{Codec, unreadable};
use crate::model::{Error, Result};

const MAX_TILES: usize = 4096;

pub(super) fn header(codec: Codec, bytes: &[u8]) -> Result<Header> {
    let file = HeifFile::parse(bytes).map_err(|_| codec.damaged())?;
    let (width, height) =
        file.image_size(file.primary_id).ok().flatten().ok_or_else(|| codec.damaged())?;
    if codec == Codec::Avif {
        // It is coded in blocks.
        let [wide, high] = [width, height].map(|side| u64::from(side).next_multiple_of(8));
        return Ok(Header { width, height, weight: 2, tile_pixels: wide.saturating_mul(2 * high) });
    }
    // What is coded decides the work, whatever the container says.
    let pixels_of = |id| {
        let area = |it: &Sps| {
            u64::from(it.pic_width_in_luma_samples) * u64::from(it.pic_height_in_luma_samples)
        };
        Ok(sequences(&file, id, bytes.len())?.iter().map(area).fold(0, u64::saturating_add))
    };
    let mut tile_pixels = pixels_of(file.primary_id).map_err(refusal)?;
    let layers = file.referencing_items(file.primary_id, b"auxl");
    for layer in layers.into_iter().filter(|&it| is_alpha(&file, it)).take(1) {
        tile_pixels = tile_pixels.max(pixels_of(layer).map_err(refusal)?);
    }
    Ok(Header { width, height, weight: 1, tile_pixels })
}

fn is_alpha(file: &HeifFile<'_>, id: ItemId) -> bool {
    let says_so = |it: &Property| matches!(it, Property::AuxiliaryType(urn) if urn.ends_with("auxid:1") || urn.ends_with(":alpha"));
    file.item_properties(id).is_ok_and(|mut all| all.any(says_so))
}

/// The sequence headers of a picture or of its tiles. Other compositions have no bound, and no phone writes them.
fn sequences(file: &HeifFile<'_>, id: ItemId, file_size: usize) -> Result<Vec<Sps>, heifer::Error> {
    let is_grid = file.item(id)?.item_type.0 == *b"grid";
    let tiles = if is_grid { file.referenced_items(id, b"dimg") } else { &[id] };
    let (mut found, mut coded) = (Vec::new(), 0);
    for &tile in tiles {
        let is_layered = is_grid && !file.referencing_items(tile, b"auxl").is_empty();
        if file.item(tile)?.item_type.0 != *b"hvc1" || is_layered || found.len() > MAX_TILES {
            return Err(heifer::Error::Unsupported(
                "it is neither one HEVC picture nor a grid of them".into(),
            ));
        }
        let stream = file.hevc_bitstream(tile)?;
        coded += stream.len();
        if coded > file_size + MAX_TILES * 256 {
            return Err(heifer::Error::Invalid("tiles overlap"));
        }
        for unit in split_annex_b(&stream) {
            let mut sets = ParameterSets::default();
            // One that needs another fails alone, and is no sequence header.
            sets.add(&NalUnit::parse(unit)?).ok();
            found.extend(sets.sps.into_iter().flatten().take(MAX_TILES + 1 - found.len()));
        }
    }
    Ok(found)
}

pub(super) fn heic(bytes: &[u8], pixels: u64) -> Result<Decoded> {
    let read = || {
        let image =
            heifer::decode_rgba8(bytes, &heifer::Options { max_threads: 1, max_pixels: pixels })?;
        let file = HeifFile::parse(bytes)?;
        let sequences = sequences(&file, file.primary_id, bytes.len())?;
        let coded = sequences.first().and_then(|it| it.vui.as_ref());
        Ok((
            image,
            colours(&file, coded.map(|it| (it.colour_primaries, it.transfer_characteristics))),
        ))
    };
    let (heifer::Image { width, height, has_alpha, data, .. }, colours) =
        read().map_err(refusal)?;
    let image = DynamicImage::from(
        RgbaImage::from_raw(width, height, data).ok_or_else(|| Codec::Heic.damaged())?,
    );
    let image = if has_alpha { image } else { image.into_rgb8().into() };
    Ok(Decoded { image, colours, turn: Orientation::NoTransforms })
}

/// The picture's own, or its first tile's, or else those that are `coded` in it.
fn colours(file: &HeifFile<'_>, coded: Option<(u8, u8)>) -> Colours {
    let items = [file.primary_id]
        .into_iter()
        .chain(file.referenced_items(file.primary_id, b"dimg").first().copied());
    let mut codes = None;
    for property in items.flat_map(|id| file.item_properties(id)).flatten() {
        match *property {
            Property::Color(ColorInfo::Icc(ref profile)) => {
                return Colours::of_profile(profile.clone());
            }
            Property::Color(ColorInfo::Nclx { primaries, transfer, .. }) => {
                codes = codes.or(primaries.try_into().ok().zip(transfer.try_into().ok()));
            }
            _ => {}
        }
    }
    codes
        .or(coded)
        .map(|(primaries, transfer)| Colours::of_codes(primaries, transfer))
        .unwrap_or_default()
}

fn refusal(error: heifer::Error) -> Error {
    match error {
        heifer::Error::Unsupported(why) => unreadable(why),
        _ => Codec::Heic.damaged(),
    }
}

pub(super) fn avif(bytes: &[u8], pixels: u64) -> Result<Decoded> {
    let (size, side, pixels) = (bytes.len(), MAX_SIDE as usize, pixels as usize);
    let (plane_bytes, items, depth, frames) = (8 * pixels + (1 << 20), 256, 2, 1);
    let limits = NativeDecodeLimits::new(
        size,
        side,
        side,
        pixels / 2,
        plane_bytes,
        size + (1 << 20),
        size,
        items,
        items,
        items,
        depth,
        frames,
    );
    let read = || {
        let mut frame = decode_frame_bytes_strict_with_limits(bytes, &limits)?.into_frame();
        let coded = frame.color_config.color_description;
        // Told that it is sRGB, the decoder leaves the colours alone. Browsers take an unknown matrix for BT.601's.
        let matrix_coefficients =
            coded.map(|it| it.matrix_coefficients).filter(|&it| it != 2).unwrap_or(6);
        let srgb = ColorDescription {
            color_primaries: 1,
            transfer_characteristics: 13,
            matrix_coefficients,
        };
        (frame.color_config.color_description, frame.color_information) = (Some(srgb), None);
        Ok((frame.to_rgba8()?, coded.map(|it| (it.color_primaries, it.transfer_characteristics))))
    };
    let (drawn, coded) = read().map_err(|error| match error {
        DecoderError::Unsupported(why) => unreadable(why),
        _ => Codec::Avif.damaged(),
    })?;
    let image = RgbaImage::from_raw(drawn.width as u32, drawn.height as u32, drawn.rgba)
        .ok_or_else(|| Codec::Avif.damaged())?;
    let (is_opaque, image) = (image.pixels().all(|it| it[3] == u8::MAX), DynamicImage::from(image));
    let mut image = if is_opaque { image.into_rgb8().into() } else { image };
    let file = HeifFile::parse(bytes).map_err(|_| Codec::Avif.damaged())?;
    for property in file.item_properties(file.primary_id).into_iter().flatten() {
        image.apply_orientation(match *property {
            Property::Rotation(1) => Orientation::Rotate270,
            Property::Rotation(2) => Orientation::Rotate180,
            Property::Rotation(3) => Orientation::Rotate90,
            Property::Mirror(true) => Orientation::FlipVertical,
            Property::Mirror(false) => Orientation::FlipHorizontal,
            _ => Orientation::NoTransforms,
        });
    }
    Ok(Decoded { image, colours: colours(&file, coded), turn: Orientation::NoTransforms })
}
