//! HEIC, and the container that AVIF shares with it. Its own `irot` and `imir` say how to turn a picture, and EXIF only repeats that.

use heifer::heifer_hevc_dec::nal::{NalUnit, split_annex_b};
use heifer::heifer_hevc_dec::params::{ParameterSets, Sps};
use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{HeifFile, ItemId};
use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};

use super::colour::Colours;
use super::{Decoded, Header};

use crate::media::kind::{Codec, unreadable};
use crate::model::{Error, Result};

pub(super) const MAX_TILES: usize = 4096;

pub(super) fn header(bytes: &[u8]) -> Result<Header> {
    let file = HeifFile::parse(bytes).map_err(|_| Codec::Heic.damaged())?;
    let (width, height) =
        file.image_size(file.primary_id).ok().flatten().ok_or_else(|| Codec::Heic.damaged())?;
    // What is coded decides the work, whatever the container says.
    let pixels_of = |id| {
        let area = |it: &Sps| {
            u64::from(it.pic_width_in_luma_samples) * u64::from(it.pic_height_in_luma_samples)
        };
        Ok(sequences(&file, id, bytes.len())?.iter().map(area).fold(0, u64::saturating_add))
    };
    let mut tile_pixels = pixels_of(file.primary_id).map_err(refusal)?;
    if let Some(layer) = alpha_of(&file) {
        tile_pixels = tile_pixels.max(pixels_of(layer).map_err(refusal)?);
    }
    Ok(Header { width, height, weight: 1, tile_pixels })
}

pub(super) fn alpha_of(file: &HeifFile<'_>) -> Option<ItemId> {
    let says_so = |it: &Property| matches!(it, Property::AuxiliaryType(urn) if urn.ends_with("auxid:1") || urn.ends_with(":alpha"));
    let mut layers = file.referencing_items(file.primary_id, b"auxl").into_iter();
    layers.find(|&it| file.item_properties(it).is_ok_and(|mut all| all.any(says_so)))
}

/// A picture that is no grid is its own tile.
pub(super) fn tiles_of(file: &HeifFile<'_>, id: ItemId) -> Vec<ItemId> {
    let is_grid = file.item(id).is_ok_and(|it| it.item_type.0 == *b"grid");
    if is_grid { file.referenced_items(id, b"dimg").to_vec() } else { vec![id] }
}

/// The sequence headers of a picture or of its tiles. Other compositions have no bound, and no phone writes them.
fn sequences(file: &HeifFile<'_>, id: ItemId, file_size: usize) -> Result<Vec<Sps>, heifer::Error> {
    let (mut found, mut coded) = (Vec::new(), 0);
    for tile in tiles_of(file, id) {
        let is_layered = tile != id && !file.referencing_items(tile, b"auxl").is_empty();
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
pub(super) fn colours(file: &HeifFile<'_>, coded: Option<(u8, u8)>) -> Colours {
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
