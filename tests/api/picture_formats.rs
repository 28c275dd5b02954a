//! What `POST /media` makes of each kind of file.

use std::io::Cursor;

use futures_util::future::join_all;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, GenericImageView, ImageFormat, Rgba, RgbaImage};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::drawing::{
    COLOURS, SECRET, animated_png, animated_webp, exif, gif, jpeg, png, quarters, webp,
};
use crate::support::photos::{AVIF, claiming_side, encoded, heic, tiff, turned};
use crate::support::{Actor, List, TestApp, answer};

/// Also checks its headers, and that it has no metadata.
async fn download(app: &TestApp, url: &str) -> Vec<u8> {
    let response = app.node.fetch(url).await;
    let (headers, bytes) = (response.headers().clone(), response.bytes().await.unwrap().to_vec());
    assert_eq!(headers["content-type"], image::guess_format(&bytes).unwrap().to_mime_type());
    assert_eq!(headers["x-content-type-options"], "nosniff");
    assert_eq!(headers["cache-control"], "private, no-cache");
    assert!(!bytes.windows(SECRET.len()).any(|it| it == SECRET), "{url} has metadata");
    bytes
}

async fn refusal(user: &Actor, bytes: Vec<u8>, status: u16) -> String {
    answer(user.uploading(bytes), status).await.fails_with("BAD_USER_INPUT")
}

#[tokio::test]
async fn a_photo_comes_out_upright_and_clean_however_it_was_held() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let scene = quarters();
    // What the sensor records in each EXIF orientation, from 1 to 8.
    let recorded = [
        scene.clone(),
        scene.fliph(),
        scene.rotate180(),
        scene.flipv(),
        scene.rotate90().fliph(),
        scene.rotate270(),
        scene.rotate270().fliph(),
        scene.rotate90(),
    ];
    let mut files = Vec::new();
    for (orientation, image) in (1..).zip(&recorded) {
        files.extend([jpeg, png, webp].map(|encode| {
            (orientation, [&encode(image, Some(exif(orientation))), SECRET].concat())
        }));
        files.push((orientation, tiff(image, orientation)));
    }
    // A phone says it twice.
    files.push((6, turned(heic(&recorded[5], Some(exif(6))), 3)));
    files.push((6, AVIF.into()));
    files.push((1, encoded(&scene, ImageFormat::Bmp)));
    for (orientation, file) in files {
        let upload = ann.upload(file).await;
        assert_eq!((upload.width, upload.height), (48, 32));
        assert!(
            blurhash::decode(&upload.blurhash, 8, 8, 1.0).unwrap()[0] > 200,
            "red at the top left"
        );
        for url in [&upload.url, &upload.thumbnail_url] {
            let shown = image::load_from_memory(&download(&app, url).await).unwrap();
            let corners = [(4, 4), (43, 4), (4, 27), (43, 27)].map(|(x, y)| shown.get_pixel(x, y));
            let colours =
                corners.map(|pixel| [0, 1, 2].map(|at| if pixel[at] > 127 { 255 } else { 0 }));
            assert_eq!(colours, COLOURS, "{url} from orientation {orientation}");
        }
    }
}

#[tokio::test]
async fn animations_keep_their_frames_and_thumbnails_their_shape_and_transparency() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let served = async |bytes| Cursor::new(download(&app, &ann.upload(bytes).await.url).await);
    for (frames, delay) in [
        (GifDecoder::new(served(gif(3, 2)).await).unwrap().into_frames(), 70),
        (
            PngDecoder::new(served(animated_png(3, 1)).await)
                .unwrap()
                .apng()
                .unwrap()
                .into_frames(),
            100,
        ),
        (WebPDecoder::new(served(animated_webp(3)).await).unwrap().into_frames(), 70),
    ] {
        let delays =
            frames.map(|frame| std::time::Duration::from(frame.unwrap().delay()).as_millis());
        assert_eq!(Vec::from_iter(delays), [delay; 3]);
    }
    let long =
        ann.upload(png(&RgbaImage::from_pixel(20, 4096, Rgba([9, 9, 9, 0])).into(), None)).await;
    let thumbnail = image::load_from_memory(&download(&app, &long.thumbnail_url).await).unwrap();
    assert_eq!((thumbnail.dimensions(), thumbnail.get_pixel(0, 0)[3]), ((10, 2048), 0));
}

#[tokio::test]
async fn other_files_are_named_and_bombs_are_refused_unopened() {
    let (app, [ann]) = TestApp::with_users(["ann"], &["--max-upload-size", "1MiB"]).await;
    for (bytes, name) in [
        (&b"\0\0\0\x18ftypisom\0\0\0\0isommp42"[..], "--ffmpeg"),
        (b"<?xml version='1.0'?>\n<svg onload='alert(1)'/>", "SVG"),
        (b"%PDF-1.7", "PDF"),
        (b"hello", "no known format"),
        (b"", "empty"),
    ] {
        assert!(refusal(&ann, bytes.into(), 415).await.contains(name), "{name}");
    }
    let mut huge_bmp = encoded(&quarters(), ImageFormat::Bmp);
    huge_bmp[18..26].copy_from_slice(&[0, 0x40, 0, 0].repeat(2));
    let mut huge_jpeg = jpeg(&quarters(), None);
    let frame = huge_jpeg.windows(2).position(|it| it == [0xff, 0xc0]).unwrap();
    huge_jpeg[frame + 5..frame + 9].copy_from_slice(&[0xc3, 0x50, 0xc3, 0x50]);
    for (bytes, flag) in [
        (animated_png(1, 50_000), "--max-pixels"),
        (gif(1, 50_000), "--max-pixels"),
        (huge_jpeg, "--max-pixels"),
        (claiming_side(heic(&quarters(), None), 50_000), "--max-pixels"),
        (claiming_side(AVIF.into(), 6_000), "--max-pixels"),
        (huge_bmp, "--max-pixels"),
        (gif(10_000, 1), "--max-frames"),
        (animated_png(1_001, 1), "--max-frames"),
        (animated_webp(1_001), "--max-frames"),
        (vec![0; 4 << 20], "--max-upload-size"),
    ] {
        let message = refusal(&ann, bytes, 413).await;
        assert!(message.contains(flag), "{message}");
    }
    let form = ann.uploading(Vec::new()).header("content-type", "multipart/form-data; boundary=x");
    assert!(answer(form, 415).await.fails_with("BAD_USER_INPUT").contains("not in a form"));
    assert_eq!(app.db.count("pictures").await, 0);
}

#[tokio::test]
async fn a_file_that_is_cut_short_is_refused_and_a_mangled_one_does_no_harm() {
    let (app, [ann]) = TestApp::with_users(["ann"], &["--max-pixels", "10000"]).await;
    let (image, mut rng) = (quarters(), StdRng::seed_from_u64(1));
    let stills = [jpeg, png, webp].map(|encode| encode(&image, Some(exif(6))));
    let others = [
        gif(3, 2),
        animated_png(3, 1),
        animated_webp(3),
        heic(&image, None),
        AVIF.into(),
        tiff(&image, 1),
        encoded(&image, ImageFormat::Bmp),
    ];
    for whole in stills.into_iter().chain(others) {
        // A PNG's last twelve bytes draw nothing.
        let last = if whole.starts_with(b"\x89PNG") { 18 } else { 6 };
        for length in [whole.len() / 2, whole.len() - last] {
            assert!(refusal(&ann, whole[..length].into(), 400).await.contains("cut short"));
        }
        for _ in 0..40 {
            let mut mangled = whole.clone();
            mangled[rng.random_range(0..whole.len().min(300))] = rng.random();
            let status = ann.uploading(mangled).send().await.unwrap().status();
            assert!([200, 400, 413, 415].contains(&status.as_u16()), "{status}");
        }
    }
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_file_that_lacks_only_its_end_mark_is_whole() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let (photo, drawing) = (jpeg(&quarters(), None), png(&quarters(), None));
    let padded = (1..48)
        .map(|width| webp(&quarters().crop_imm(0, 0, width, 32), None))
        .find(|it| it[16] % 2 == 1);
    for (whole, missing) in [
        (&photo, 1),
        (&photo, 2),
        (&drawing, 1),
        (&drawing, 12),
        (&gif(2, 2), 1),
        (&padded.unwrap(), 1),
    ] {
        let [whole, cut] = [0, missing].map(|less| ann.upload(whole[..whole.len() - less].into()));
        assert_eq!(download(&app, &cut.await.url).await, download(&app, &whole.await.url).await);
    }
}

#[tokio::test]
async fn fifty_uploads_at_once_are_served_or_told_to_wait_beside_pages_and_other_users() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let photo = jpeg(&quarters().resize_exact(300, 200, image::imageops::Nearest), None);
    let flood = join_all(
        (0..50).map(|_| async { ann.uploading(photo.clone()).send().await.unwrap().status() }),
    );
    let (statuses, ..) = tokio::join!(flood, bob.upload_any(), bob.first_page(List::Public));
    assert!(statuses.iter().all(|&it| it == 200 || it == 429), "{statuses:?}");
    let served = statuses.iter().filter(|&&it| it == 200).count() as i64;
    assert!(served >= 20);
    assert_eq!(app.db.count("pictures").await, served + 1);
}
