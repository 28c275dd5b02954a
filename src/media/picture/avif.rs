//! AVIF: AV1 frames, decoded by a port of the decoder that browsers use, in HEIC's container.

use heifer::color::{ColorParams, frame_to_rgba_sized};
use heifer::heifer_hevc_dec::recon::Frame;
use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{HeifFile, ItemId};
use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage, imageops};
use rusty_av1d::PlanarImageComponent::{U, V, Y};
use rusty_av1d::pixel::YUVRange;
use rusty_av1d::{Decoder, Picture, PixelLayout, Settings};

use super::heif::{MAX_TILES, alpha_of, colours, tiles_of};
use super::{Decoded, Header};
use crate::media::kind::{Codec, unreadable};
use crate::model::{Error, Result};

/// Primaries and a transfer function, as H.273 numbers them.
type Codes = (u8, u8);

fn damaged<E>(_: E) -> Error {
    Codec::Avif.damaged()
}

fn size(file: &HeifFile<'_>, id: ItemId) -> Result<(u32, u32)> {
    file.image_size(id).map_err(damaged)?.ok_or_else(|| damaged(()))
}

/// A frame is coded in blocks.
fn coded_area((width, height): (u32, u32)) -> u64 {
    u64::from(width).next_multiple_of(8).saturating_mul(u64::from(height).next_multiple_of(8))
}

pub(super) fn header(bytes: &[u8]) -> Result<Header> {
    let file = HeifFile::parse(bytes).map_err(damaged)?;
    let ((width, height), mut coded) = (size(&file, file.primary_id)?, 0);
    for layer in [file.primary_id].into_iter().chain(alpha_of(&file)) {
        let (tiles, mut pixels, mut data) = (tiles_of(&file, layer), 0u64, 0);
        if size(&file, layer)? != (width, height) || tiles.len() > MAX_TILES {
            return Err(damaged(()));
        }
        for tile in tiles {
            if file.item(tile).map_err(damaged)?.item_type.0 != *b"av01" {
                return Err(unreadable("it is neither one AV1 picture nor a grid of them"));
            }
            pixels = pixels.saturating_add(coded_area(size(&file, tile)?));
            data += file.item_data(tile).map_err(damaged)?.len();
            // Tiles that are alike may share their bytes, but only a little of a file's are so plain.
            if data > 2 * bytes.len() + MAX_TILES * 256 {
                return Err(damaged(()));
            }
        }
        coded = pixels.max(coded);
    }
    Ok(Header { width, height, weight: 2, tile_pixels: coded.saturating_mul(2) })
}

pub(super) fn read(bytes: &[u8]) -> Result<Decoded> {
    let file = HeifFile::parse(bytes).map_err(damaged)?;
    let (mut image, codes) = layer(&file, file.primary_id)?;
    if let Some(alpha) = alpha_of(&file) {
        let is_premultiplied = file.referenced_items(file.primary_id, b"prem").contains(&alpha);
        for (pixel, alpha) in image.pixels_mut().zip(layer(&file, alpha)?.0.pixels()) {
            let over = u32::from(if is_premultiplied { alpha[0].max(1) } else { u8::MAX });
            pixel.0 = pixel.0.map(|it| (u32::from(it) * 255 / over).min(255) as u8);
            pixel[3] = alpha[0];
        }
    }
    let (is_opaque, image) = (image.pixels().all(|it| it[3] == u8::MAX), DynamicImage::from(image));
    let mut image = if is_opaque { image.into_rgb8().into() } else { image };
    for property in file.item_properties(file.primary_id).map_err(damaged)? {
        image.apply_orientation(match *property {
            Property::Rotation(1) => Orientation::Rotate270,
            Property::Rotation(2) => Orientation::Rotate180,
            Property::Rotation(3) => Orientation::Rotate90,
            Property::Mirror(true) => Orientation::FlipVertical,
            Property::Mirror(false) => Orientation::FlipHorizontal,
            _ => Orientation::NoTransforms,
        });
    }
    Ok(Decoded { image, colours: colours(&file, Some(codes)), turn: Orientation::NoTransforms })
}

/// The picture or its opacity, from one frame or from a grid of them.
fn layer(file: &HeifFile<'_>, id: ItemId) -> Result<(RgbaImage, Codes)> {
    let tiles = tiles_of(file, id);
    if tiles == [id] {
        return tile(file, id, id);
    }
    let ((width, height), grid) = (size(file, id)?, file.grid(id).map_err(damaged)?);
    let (columns, rows) = (u64::from(grid.columns), u64::from(grid.rows));
    let tile_size = size(file, *tiles.first().ok_or_else(|| damaged(()))?)?;
    let (wide, high) = (u64::from(tile_size.0), u64::from(tile_size.1));
    let is_covered = columns * wide >= width.into() && rows * high >= height.into();
    if !is_covered || tiles.len() as u64 != columns * rows {
        return Err(damaged(()));
    }
    let (mut canvas, mut codes) = (RgbaImage::new(width, height), Codes::default());
    for (at, &each) in (0..).zip(&tiles) {
        let (image, coded) = tile(file, each, id)?;
        if image.dimensions() != tile_size {
            return Err(damaged(()));
        }
        imageops::replace(
            &mut canvas,
            &image,
            (at % columns * wide) as i64,
            (at / columns * high) as i64,
        );
        codes = coded;
    }
    Ok((canvas, codes))
}

fn tile(file: &HeifFile<'_>, id: ItemId, layer: ItemId) -> Result<(RgbaImage, Codes)> {
    let (width, height) = size(file, id)?;
    let picture = decode(&file.item_data(id).map_err(damaged)?, coded_area((width, height)))?;
    if picture.width() < width || picture.height() < height {
        return Err(damaged(()));
    }
    let codes = (picture.color_primaries() as u8, picture.transfer_characteristic() as u8);
    let mut properties = [layer, id].into_iter().flat_map(|it| file.item_properties(it)).flatten();
    let declared = properties.find_map(|it| match *it {
        Property::Color(ColorInfo::Nclx { matrix, full_range, .. }) => {
            Some(ColorParams { matrix, full_range })
        }
        _ => None,
    });
    let mut params = declared.unwrap_or_else(|| ColorParams {
        matrix: picture.matrix_coefficients() as u16,
        full_range: picture.color_range() == YUVRange::Full,
    });
    match params.matrix {
        _ if picture.pixel_layout() == PixelLayout::I400 => params.matrix = 1,
        0..=7 | 9 => {}
        other => return Err(unreadable(format!("its colours have matrix {other}"))),
    }
    let drawn = frame_to_rgba_sized::<u8>(&frame(picture), params, width, height);
    Ok((RgbaImage::from_raw(width, height, drawn.data).ok_or_else(|| damaged(()))?, codes))
}

fn decode(data: &[u8], most_pixels: u64) -> Result<Picture> {
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_frame_size_limit(u32::try_from(most_pixels).map_err(damaged)?.max(1));
    // Or a small file could have any number of frames decoded before one is shown.
    settings.set_output_invisible_frames(true);
    let mut decoder = Decoder::with_settings(&settings).map_err(Error::internal)?;
    decoder.send_data(data.into(), None, None, None).map_err(damaged)?;
    let picture = decoder.get_picture().map_err(damaged)?;
    match decoder.get_picture() {
        Ok(_) => Err(unreadable("it has several layers")),
        Err(_) => Ok(picture),
    }
}

/// With even sides, and with colour planes even if it is grey, as the conversion needs.
fn frame(picture: Picture) -> Frame {
    let (layout, depth) = (picture.pixel_layout(), picture.bit_depth() as u8);
    let (across, down) = match layout {
        PixelLayout::I444 => (1, 1),
        PixelLayout::I422 => (2, 1),
        PixelLayout::I420 | PixelLayout::I400 => (2, 2),
    };
    let (wide, high) = (picture.width().div_ceil(across), picture.height().div_ceil(down));
    let (widths, heights) = ([wide * across, wide, wide], [high * down, high, high]);
    let planes = [Y, U, V].map(|plane| {
        let [width, height] = [widths, heights].map(|it| it[plane.as_index()] as usize);
        if layout == PixelLayout::I400 && plane != Y {
            return vec![1 << (depth - 1); width * height];
        }
        let mut samples = Vec::with_capacity(width * height);
        // The decoder pads its planes, so an odd side has one more sample to read.
        for row in picture.plane(plane).chunks(picture.stride(plane) as usize).take(height) {
            match depth {
                8 => samples.extend(row[..width].iter().copied().map(u16::from)),
                _ => samples
                    .extend(row.as_chunks().0[..width].iter().copied().map(u16::from_ne_bytes)),
            }
        }
        samples
    });
    let chroma_format = layout as u8;
    Frame {
        widths,
        heights,
        planes,
        bit_depth: [depth; 2],
        chroma_format,
        full_range: true,
        matrix_coeffs: 2,
    }
}
