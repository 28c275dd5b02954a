//! Pictures in the formats of phones, scanners and printers, made from nothing.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

/// `quarters` on its side, by ffmpeg's libaom, with an `irot` that turns it upright.
pub const AVIF: &[u8] = include_bytes!("quarters.avif");

pub fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The orientation takes the place of the unit of resolution.
pub fn tiff(image: &DynamicImage, orientation: u32) -> Vec<u8> {
    let mut bytes = encoded(image, ImageFormat::Tiff);
    let at = find(&bytes, b"\x28\x01\x03\0\x01\0\0\0");
    (bytes[at], bytes[at + 8]) = (0x12, orientation as u8);
    bytes
}

pub fn heic(image: &DynamicImage, exif: Option<Vec<u8>>) -> Vec<u8> {
    deep_heic(image, 8, heifer::Metadata { exif, ..Default::default() })
}

/// A large one is a grid of tiles.
pub fn deep_heic(image: &DynamicImage, bit_depth: u8, metadata: heifer::Metadata) -> Vec<u8> {
    let data = image.to_rgba16().iter().map(|it| it >> (16 - bit_depth)).collect();
    let image = heifer::Image {
        width: image.width(),
        height: image.height(),
        bit_depth,
        has_alpha: false,
        data,
    };
    heifer::encode_with_metadata(&image, &metadata, &Default::default()).unwrap()
}

/// A HEIC that is to be turned anticlockwise. That takes the place of its list of channels.
pub fn turned(mut file: Vec<u8>, quarters: u8) -> Vec<u8> {
    let at = find(&file, b"pixi");
    file[at..at + 5].copy_from_slice(&[b"irot", &[quarters][..]].concat());
    file
}

/// A HEIC or an AVIF that says that it is a square of this side.
pub fn claiming_side(mut file: Vec<u8>, side: u32) -> Vec<u8> {
    let at = find(&file, b"ispe") + 8;
    file[at..at + 8].copy_from_slice(&side.to_be_bytes().repeat(2));
    file
}

pub fn find(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|it| it == part).unwrap()
}

/// Eight by eight of cyan ink, with a profile by which that is (62, -44, -50) in CIELAB, and all else white.
pub fn cyan_jpeg() -> Vec<u8> {
    let numbers = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|it| it.to_be_bytes()));
    let ramp = Vec::from_iter(0..=u8::MAX);
    let corners = (0..16).flat_map(|inks| if inks == 8 { [158, 84, 78] } else { [255, 128, 128] });
    let identity = numbers(&[1, 0, 0, 0, 1, 0, 0, 0, 1].map(|it| it << 16));
    let table = [
        &b"mft1\0\0\0\0\x04\x03\x02\0"[..],
        &identity,
        &ramp.repeat(4),
        &Vec::from_iter(corners),
        &ramp.repeat(3),
    ]
    .concat();
    let mut profile = [
        &numbers(&[144 + table.len() as u32, 0, 0x0210_0000])[..],
        b"prtrCMYKLab ",
        b"\x07\xd0\0\x01\0\x01\0\0\0\0\0\0acsp",
    ]
    .concat();
    profile.resize(68, 0);
    profile.extend(numbers(&[0xf6d6, 0x1_0000, 0xd32d]));
    profile.resize(128, 0);
    profile.extend(
        [&numbers(&[1])[..], b"A2B0", &numbers(&[144, table.len() as u32]), &table].concat(),
    );

    let segment = |marker: u8, data: &[u8]| {
        [&[0xff, marker][..], &(data.len() as u16 + 2).to_be_bytes(), data].concat()
    };
    let one_code =
        |class: u8, symbol: u8| segment(0xc4, &[&[class, 1][..], &[0; 15], &[symbol]].concat());
    [
        vec![0xff, 0xd8],
        segment(0xee, b"Adobe\0\x64\0\0\0\0\0"),
        segment(0xe2, &[b"ICC_PROFILE\0\x01\x01", &profile[..]].concat()),
        segment(0xdb, &[&[0][..], &[9; 64]].concat()),
        segment(0xc0, &[8, 0, 8, 0, 8, 4, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0]),
        one_code(0x00, 7),
        one_code(0x10, 0),
        segment(0xda, &[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]),
        // Four flat blocks of nine bits: the least, which is all ink, and three times the most.
        vec![0b0000_0000, 0b0011_1111, 0b1001_1111, 0b1100_1111, 0b1110_1111, 0xff, 0xd9],
    ]
    .concat()
}
