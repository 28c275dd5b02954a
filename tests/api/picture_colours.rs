//! A picture and its thumbnail have the colours that a browser gives the file that was sent.

use image::codecs::jpeg::JpegEncoder;
use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageReader, Rgb, RgbImage, Rgba, RgbaImage,
};
use moxcms::{ColorProfile, LocalizableString, ProfileText};

use crate::support::drawing::png;
use crate::support::photos::{cyan_jpeg, deep_heic, find, heic};
use crate::support::{Actor, TestApp};

/// Display P3's (213, 78, 55) in sRGB.
const VERMILION: [u8; 3] = [230, 64, 43];

fn flat(width: u32, colour: [u8; 3]) -> DynamicImage {
    RgbImage::from_pixel(width, 16, Rgb(colour)).into()
}

/// The picture and its thumbnail, each with its profile.
async fn served(app: &TestApp, user: &Actor, file: Vec<u8>) -> [(RgbaImage, Option<Vec<u8>>); 2] {
    let upload = user.upload(file).await;
    let read = async |url: &str| {
        let bytes = std::io::Cursor::new(app.node.fetch(url).await.bytes().await.unwrap());
        let mut decoder =
            ImageReader::new(bytes).with_guessed_format().unwrap().into_decoder().unwrap();
        let profile = decoder.icc_profile().unwrap();
        (DynamicImage::from_decoder(decoder).unwrap().into_rgba8(), profile)
    };
    [read(&upload.url).await, read(&upload.thumbnail_url).await]
}

#[track_caller]
fn assert_is((image, profile): &(RgbaImage, Option<Vec<u8>>), colour: [u8; 3]) {
    let pixel = image.get_pixel(image.width() - 1, image.height() - 1);
    assert!(
        profile.is_none() && (0..3).all(|at| pixel[at].abs_diff(colour[at]) <= 4),
        "{pixel:?} for {colour:?}"
    );
}

#[tokio::test]
async fn a_picture_keeps_its_profile_and_its_thumbnail_is_converted() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let mut wide = ColorProfile::new_display_p3();
    let long_text = LocalizableString::new("en".into(), "US".into(), "x".repeat(5000));
    wide.copyright = Some(ProfileText::Localizable(vec![long_text]));
    let (profile, mut photo) = (wide.encode().unwrap(), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut photo, 95);
    encoder.set_icc_profile(profile.clone()).unwrap();
    flat(16, [213, 78, 55]).write_with_encoder(encoder).unwrap();
    let metadata = heifer::Metadata { icc_profile: Some(profile.clone()), ..Default::default() };
    let tiled = deep_heic(&flat(1100, [213, 78, 55]), 10, metadata);
    find(&tiled, b"grid");
    for file in [photo, tiled] {
        let [picture, thumbnail] = served(&app, &ann, file).await;
        assert_eq!(picture.1.as_ref(), Some(&profile));
        assert_is(&thumbnail, VERMILION);
    }
}

#[tokio::test]
async fn inks_and_code_points_become_srgb() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let coded = |colour, primaries: u8, transfer: u8| {
        let mut file = heic(&flat(16, colour), None);
        let at = find(&file, b"nclx");
        (file[at + 5], file[at + 7]) = (primaries, transfer);
        file
    };
    for (file, colour) in [
        (cyan_jpeg(), [0, 172, 237]),
        (coded([213, 78, 55], 12, 13), VERMILION),
        (coded([100; 3], 1, 1), [100; 3]),
        // Paper's white, in PQ and in HLG.
        (coded([148; 3], 9, 16), [225; 3]),
        (coded([191; 3], 9, 18), [225; 3]),
    ] {
        served(&app, &ann, file).await.iter().for_each(|it| assert_is(it, colour));
    }
}

#[tokio::test]
async fn a_thumbnail_follows_gamma_and_has_no_dark_edges() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    for (gamma, grey) in [(1.0, 188), (1.0 / 2.2, 128)] {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 4, 4);
        encoder.set_source_gamma(png::ScaledFloat::new(gamma));
        encoder.write_header().unwrap().write_image_data(&[128; 16]).unwrap();
        assert_is(&served(&app, &ann, file).await[1], [grey; 3]);
    }
    let stripes = RgbaImage::from_fn(4096, 2, |x, _| Rgba([if x % 2 == 0 { 255 } else { 0 }; 4]));
    let [_, thumbnail] = served(&app, &ann, png(&stripes.into(), None)).await;
    assert_is(&thumbnail, [255; 3]);
    assert_eq!(thumbnail.0.get_pixel(9, 0)[3], 128);
}
