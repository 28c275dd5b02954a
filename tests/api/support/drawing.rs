//! Pictures for tests, made from nothing.

use std::io::Write;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{DynamicImage, ImageEncoder, Rgb, RgbImage};

/// In every kind of metadata that is made here.
pub const SECRET: &[u8] = b"31N121E";
/// Top left, top right, bottom left, bottom right.
pub const COLOURS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];

/// 48 by 32, with one of `COLOURS` in each quarter.
pub fn quarters() -> DynamicImage {
    RgbImage::from_fn(48, 32, |x, y| Rgb(COLOURS[(y / 16 * 2 + x / 24) as usize])).into()
}

/// With a GPS directory whose map datum is `SECRET`.
pub fn exif(orientation: u32) -> Vec<u8> {
    let entry = |tag: u16, kind: u16, count: u32, value: u32| {
        [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &value.to_le_bytes()]
            .concat()
    };
    let (first, gps) = (
        [entry(0x112, 3, 1, orientation), entry(0x8825, 4, 1, 38)].concat(),
        entry(0x12, 2, 8, 56),
    );
    [&b"II*\0\x08\0\0\0\x02\0"[..], &first, &[0, 0, 0, 0, 1, 0], &gps, &[0; 4], SECRET, &[0]]
        .concat()
}

fn write(image: &DynamicImage, mut encoder: impl ImageEncoder, exif: Option<Vec<u8>>) {
    exif.into_iter().for_each(|exif| encoder.set_exif_metadata(exif).unwrap());
    image.write_with_encoder(encoder).unwrap();
}

pub fn jpeg(image: &DynamicImage, exif: Option<Vec<u8>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(image, JpegEncoder::new_with_quality(&mut bytes, 95), exif);
    bytes
}

pub fn png(image: &DynamicImage, exif: Option<Vec<u8>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(image, PngEncoder::new(&mut bytes), exif);
    bytes
}

pub fn webp(image: &DynamicImage, exif: Option<Vec<u8>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(image, WebPEncoder::new_lossless(&mut bytes), exif);
    bytes
}

/// One pixel in each frame, on a canvas with this side, and a comment.
pub fn gif(frames: usize, side: u16) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), side, side, COLOURS.as_flattened()).unwrap();
    encoder.set_repeat(gif::Repeat::Infinite).unwrap();
    encoder.write_raw_extension(gif::Extension::Comment.into(), &[SECRET]).unwrap();
    for n in 0..frames {
        let frame =
            gif::Frame { delay: 7, ..gif::Frame::from_indexed_pixels(1, 1, [n as u8 % 4], None) };
        encoder.write_frame(&frame).unwrap();
    }
    encoder.into_inner().unwrap()
}

/// One black pixel in each frame, whatever side it claims, and a text.
pub fn animated_png(frames: u32, side: u32) -> Vec<u8> {
    let numbers = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|it| it.to_be_bytes()));
    let chunk = |name: &[u8], data: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(&[name, data].concat());
        [&numbers(&[data.len() as u32]), name, data, &numbers(&[crc.sum()])].concat()
    };
    let mut pixel = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    pixel.write_all(&[0, 0]).unwrap();
    let pixel = pixel.finish().unwrap();
    let control =
        |n| chunk(b"fcTL", &[numbers(&[n, side, side, 0, 0]), vec![0, 1, 0, 10, 0, 0]].concat());
    let mut parts = vec![
        b"\x89PNG\r\n\x1a\n".to_vec(),
        chunk(b"IHDR", &[numbers(&[side, side]), vec![8, 0, 0, 0, 0]].concat()),
        chunk(b"tEXt", &[b"Comment\0", SECRET].concat()),
        chunk(b"acTL", &numbers(&[frames, 0])),
        control(0),
        chunk(b"IDAT", &pixel),
    ];
    for n in 1..frames {
        parts.extend([
            control(2 * n - 1),
            chunk(b"fdAT", &[numbers(&[2 * n]), pixel.clone()].concat()),
        ]);
    }
    [parts.concat(), chunk(b"IEND", &[])].concat()
}

/// `quarters` in each frame, and XMP.
pub fn animated_webp(frames: usize) -> Vec<u8> {
    let chunk = |name: &[u8], data: &[u8]| {
        [name, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat()
    };
    let size = [47, 0, 0, 31, 0, 0];
    let frame = chunk(
        b"ANMF",
        &[&[0; 6][..], &size, &[70, 0, 0, 2], &webp(&quarters(), None)[12..]].concat(),
    );
    let parts = [
        b"WEBP".to_vec(),
        chunk(b"VP8X", &[&[0b110, 0, 0, 0][..], &size].concat()),
        chunk(b"ANIM", &[0; 6]),
        frame.repeat(frames),
        chunk(b"XMP ", SECRET),
    ];
    chunk(b"RIFF", &parts.concat())
}
