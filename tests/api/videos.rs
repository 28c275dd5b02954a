//! Videos, which need `ffmpeg` and `ffprobe` on the path.

use std::process::Command;

use futures_util::TryStreamExt;
use image::GenericImageView;
use object_store::aws::AmazonS3Builder;
use object_store::multipart::MultipartStore;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, copy};
use tokio::net::{TcpListener, TcpStream};

use crate::support::drawing::{COLOURS, SECRET, png, quarters};
use crate::support::photos::find;
use crate::support::{
    Actor, Community, Process, TestApp, TestDatabase, Upload, answer, eventually, tidings,
};

const FFMPEG: [&str; 2] = ["--ffmpeg", "ffmpeg"];
const H264: &str = "-c:v libx264 -pix_fmt yuv420p";

/// Runs one of the two in a folder that has `input` in a file named `in`, and returns the file named `out`.
fn run(command: &str, input: &[u8]) -> Vec<u8> {
    let (folder, mut words) = (TempDir::new().unwrap(), command.split_whitespace());
    std::fs::write(folder.path().join("in"), input).unwrap();
    let output =
        Command::new(words.next().unwrap()).args(words).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    std::fs::read(folder.path().join("out")).unwrap_or(output.stdout)
}

/// Two seconds of `quarters` and a tone, tagged with `SECRET`.
fn film(encoding: &str) -> Vec<u8> {
    let tags =
        "-metadata location=31N121E -metadata title=31N121E -metadata:s:v handler_name=31N121E";
    run(
        &format!(
            "ffmpeg -loop 1 -f image2 -r 10 -c:v png -i in -f lavfi -i sine -t 2 {tags} {encoding} out"
        ),
        &png(&quarters(), None),
    )
}

fn large_film() -> Vec<u8> {
    let large = film(&format!(
        "-vf scale=1280:720,noise=alls=99:allf=t {H264} -preset ultrafast -qp 10 -f mp4"
    ));
    assert!(large.len() > 9 << 20, "it is stored in parts");
    large
}

fn codecs(video: &[u8]) -> String {
    let listed = run("ffprobe -of csv=p=0 -show_entries stream=codec_name,pix_fmt in", video);
    String::from_utf8(listed)
        .unwrap()
        .replace(',', " ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Actor {
    async fn begin_video(&self, file: Vec<u8>) -> String {
        answer(self.uploading(file), 202).await.0["id"].as_str().unwrap().to_owned()
    }

    /// The status and the body of the first answer that is no longer one of progress.
    async fn outcome_of(&self, app: &TestApp, id: &str) -> (u16, Value) {
        let mut last = (0, Value::Null);
        eventually("it is converted", async || {
            let request = app
                .node
                .get(&format!("/media/uploads/{id}"))
                .bearer_auth(self.token.as_ref().unwrap());
            let response = request.send().await.unwrap();
            last = (response.status().as_u16(), response.json().await.unwrap());
            assert_eq!(
                last.0 == 202,
                last.1["progress"].as_f64().is_some_and(|it| (0.0..1.0).contains(&it))
            );
            last.0 != 202
        })
        .await;
        last
    }

    async fn upload_video(&self, app: &TestApp, file: Vec<u8>) -> Upload {
        let (status, upload) = self.outcome_of(app, &self.begin_video(file).await).await;
        assert_eq!((status, &upload["kind"]), (200, &json!("VIDEO")), "{upload}");
        serde_json::from_value(upload).unwrap()
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg"]
async fn a_video_comes_out_playable_upright_and_clean() {
    let (app, [ann]) = TestApp::with_users(["ann"], &FFMPEG).await;
    // As a phone held upright records it: on its side, with a matrix that turns it clockwise.
    let held_upright = |encoding: &str| {
        let mut video = film(&format!("-vf transpose=cclock{encoding} -f mov"));
        let matrix = find(&video, b"tkhd") + 44;
        video[matrix..matrix + 20]
            .copy_from_slice(&[0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).concat());
        video
    };
    let with_cover = |video: &[u8]| {
        run(
            "ffmpeg -i in -i in -map 0 -map 1:v -c copy -c:v:1 png -filter:v:1 trim=end_frame=1 -disposition:v:1 attached_pic -f mp4 out",
            video,
        )
    };
    let hdr = ",zscale=tin=bt709:pin=bt709:t=arib-std-b67:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le -c:v libx265 -tag:v hvc1";
    for (sent, is_copied, served) in [
        (with_cover(&film(&format!("{H264} -f mp4"))), true, "h264 yuv420p aac"),
        (held_upright(&format!(" {H264} -c:a pcm_s16le")), true, "h264 yuv420p aac"),
        (held_upright(hdr), false, "h264 yuv420p aac"),
        (film("-c:v libvpx-vp9 -pix_fmt yuv420p -live 1 -f webm"), true, "vp9 yuv420p opus"),
        (
            film("-vf scale=23:32,setsar=48/23  -c:v libx264 -pix_fmt yuv444p -an -f mp4"),
            false,
            "h264 yuv420p",
        ),
    ] {
        let upload = ann.upload_video(&app, sent.clone()).await;
        let response = app.node.fetch(&upload.url).await;
        let is_mp4 = response.headers()["content-type"] == "video/mp4";
        let video = response.bytes().await.unwrap();
        assert_eq!(
            (&*codecs(&video), is_mp4, upload.width, upload.height),
            (served, served.starts_with("h264"), 48, 32)
        );
        let has_secret = |bytes: &[u8]| bytes.windows(SECRET.len()).any(|it| it == SECRET);
        assert!(has_secret(&sent) && !has_secret(&video), "{served}");
        assert!(!is_mp4 || find(&video, b"moov") < find(&video, b"mdat"), "it starts at once");
        let frame =
            |video: &[u8]| run("ffmpeg -i in -frames:v 1 -c:v bmp -f image2pipe out", video);
        assert_eq!(frame(&video) == frame(&sent), is_copied, "{served}");
        for still in [
            frame(&video),
            app.node.fetch(&upload.thumbnail_url).await.bytes().await.unwrap().into(),
        ] {
            let still = image::load_from_memory(&still).unwrap();
            let corners = [(4, 4), (43, 4), (4, 27), (43, 27)].map(|(x, y)| still.get_pixel(x, y));
            assert_eq!(
                corners.map(|it| [0, 1, 2].map(|at| if it[at] > 127 { 255 } else { 0 })),
                COLOURS
            );
        }
        let post = ann
            .fetch("post", ann.attach(&upload).await, "attachments { kind durationSeconds }")
            .await;
        let attachment = &post["attachments"][0];
        assert!(
            attachment["kind"] == "VIDEO"
                && (attachment["durationSeconds"].as_f64().unwrap() - 2.0).abs() < 0.2,
            "{post}"
        );
    }
    assert_eq!(ann.query("{ instance { acceptsVideo } }").await["instance"]["acceptsVideo"], true);
}

#[tokio::test]
#[ignore = "needs ffmpeg"]
async fn what_is_unfit_is_refused_with_its_cause() {
    let limits =
        ["--max-video-duration", "3s", "--max-video-size", "100KiB", "--media-quota", "100KiB"];
    let (app, [ann, bob]) =
        TestApp::with_users(["ann", "bob"], &[&FFMPEG[..], &limits].concat()).await;
    let whole = film(&format!("{H264} -movflags +faststart -f mp4"));
    for (file, status, cause) in [
        (film(&format!("{H264} -t 9 -an -f mp4")), 413, "--max-video-duration"),
        ([whole.clone(), vec![0; 100 << 10]].concat(), 413, "--max-video-size"),
        (film("-vn -f mp4"), 415, "no moving picture"),
        (film("-c:v qtrle -f mov"), 415, "qtrle"),
        (film(&format!("{H264} -c:a adpcm_ima_qt -f mov")), 415, "adpcm_ima_qt"),
        (whole[..200].into(), 400, "cut short"),
        (b"#EXTM3U\n#EXTINF:1,\nother.mp4\n".into(), 415, "send a"),
    ] {
        let message = answer(ann.uploading(file), status).await.fails_with("BAD_USER_INPUT");
        assert!(message.contains(cause), "{message}");
    }
    // Only converting these shows it.
    for (file, expected, cause) in [
        (whole[..whole.len() / 2].into(), 400, "cut short"),
        (film("-c:v libvpx -t 9 -an -live 1 -f webm"), 413, "too long"),
    ] {
        let id = ann.begin_video(file).await;
        let (status, refusal) = ann.outcome_of(&app, &id).await;
        assert!(status == expected && refusal.to_string().contains(cause), "{refusal}");
        assert_eq!(bob.outcome_of(&app, &id).await.0, 404);
    }
    let upload = ann.upload_video(&app, whole.clone()).await;
    assert!(
        answer(ann.uploading(whole), 413)
            .await
            .fails_with("BAD_USER_INPUT")
            .contains("--media-quota")
    );
    ann.mutate("updateProfile", json!({ "avatarUrl": upload.thumbnail_url }), "")
        .await
        .refused("INVALID");
    let covered = json!({ "attachments": { "url": upload.url, "thumbnailUrl": "https://example.com/p.png" } });
    ann.mutate("createPost", covered, "").await.refused("INVALID");
    app.db.assert_consistent().await;
}

#[tokio::test]
#[ignore = "needs ffmpeg"]
async fn what_was_trimmed_off_is_gone_and_the_default_sound_stays() {
    let (app, [ann]) = TestApp::with_users(["ann"], &FFMPEG).await;
    let tracks =
        "-map 0 -map 1 -map 1 -c:a aac -ar:a:1 22050 -disposition:a:0 0 -disposition:a:1 default";
    let trimmed = run(
        "ffmpeg -ss 1.2 -i in -map 0 -c copy -f mov out",
        &film(&format!("{H264} {tracks} -f mov")),
    );
    let url = ann.upload_video(&app, trimmed.clone()).await.url;
    let served = app.node.fetch(&url).await.bytes().await.unwrap();
    let said = |entry: &str, video: &[u8]| {
        let said = run(&format!("ffprobe -of csv=p=0 -select_streams {entry} in"), video);
        String::from_utf8(said).unwrap().trim().parse::<u32>().unwrap()
    };
    let [pictures, sounds] = ["v", "a:0"].map(|it| format!("{it} -show_entries stream=nb_frames"));
    assert_eq!((said(&pictures, &trimmed), said(&pictures, &served)), (20, 8));
    assert!(said(&sounds, &served) < 22, "0.8 s, in frames of 1,024 samples");
    assert_eq!(said("a -show_entries stream=sample_rate", &served), 22050);
}

#[tokio::test]
#[ignore = "needs ffmpeg"]
async fn an_avif_looks_as_ffmpeg_draws_it_however_it_was_coded() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    // The encoder takes this for a screenshot, and copies blocks within it.
    for coding in [
        "s=320x240 -pix_fmt yuv420p",
        "s=321x241 -pix_fmt yuv420p",
        "s=321x241 -pix_fmt yuv422p10le",
        "s=320x240 -pix_fmt yuv444p12le",
        "s=321x241 -pix_fmt gray",
    ] {
        let encode = "-frames 1 -c:v libaom-av1 -cpu-used 8 -still-picture 1 -f avif out";
        let avif = run(&format!("ffmpeg -f lavfi -i testsrc={coding} {encode}"), b"");
        let drawn = run("ffmpeg -i in -pix_fmt rgb24 -c:v png -f image2 out", &avif);
        let upload = ann.upload(avif).await;
        let served = app.node.fetch(&upload.url).await.bytes().await.unwrap();
        let [drawn, served] =
            [&drawn[..], &served].map(|it| image::load_from_memory(it).unwrap().into_rgb8());
        assert_eq!(served.dimensions(), drawn.dimensions(), "{coding}");
        let errors = served.iter().zip(drawn.iter()).map(|(a, b)| usize::from(a.abs_diff(*b)));
        let mean = errors.sum::<usize>() as f64 / drawn.len() as f64;
        // What is served is a JPEG, which blurs these sharp edges.
        assert!(mean < 5.0, "{coding}: {mean}");
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg"]
async fn a_large_video_is_kept_moved_hidden_and_erased_as_a_picture_is() {
    let app = TestApp::with_admin(&Community::of(&["ann", "root"]), "root", &FFMPEG).await;
    let [ann, root] = app.actors(["ann", "root"]).await;
    let upload = ann.upload_video(&app, large_film()).await;
    let (tid, video) =
        (ann.attach(&upload).await, app.node.fetch(&upload.url).await.bytes().await.unwrap());

    for flags in [&[][..], &["--plain"]] {
        let (folder, copy) = (TempDir::new().unwrap(), TestDatabase::new().await);
        let path = folder.path().to_str().unwrap();
        app.db.run(&[&["export", path], flags].concat()).await.succeeds();
        let import = || {
            tidings(&["import", path, "--database-url", &copy.url, "--media-url", &copy.media_url])
        };
        if !flags.is_empty() {
            Process::run(&mut import()).await.fails_with("TIDINGS_FFMPEG");
        }
        Process::run(import().env("TIDINGS_FFMPEG", "ffmpeg")).await.succeeds();
        assert_eq!(
            copy.count("pictures WHERE format = 4 AND state = 2 AND duration_ms > 0").await,
            1
        );
        copy.assert_consistent().await;
    }

    root.try_report("Post", tid, "loud").await.accepted();
    ann.restrict(tid, "ONLY_ME").await;
    assert!(!app.node.serves(&upload).await);
    ann.delete(tid).await;
    let reports = root.nodes("reports", "evidence { attachments { url } }").await;
    let kept =
        app.node.fetch(reports[0]["evidence"]["attachments"][0]["url"].as_str().unwrap()).await;
    assert_eq!(kept.bytes().await.unwrap(), video);
    ann.delete(ann.attach(&ann.upload_video(&app, film(&format!("{H264} -f mp4"))).await).await)
        .await;
    eventually("what no evidence holds is erased", async || app.db.count("pictures").await == 1)
        .await;
    app.db.assert_consistent().await;
}

#[tokio::test]
#[ignore = "needs ffmpeg"]
async fn a_crash_leaves_nothing_behind_and_the_uploader_is_told() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &FFMPEG).await;
    let file = film("-c:v mpeg4 -f mp4");
    let mut id = String::new();
    eventually("the crash comes first", async || {
        id = ann.begin_video(file.clone()).await;
        app.node.process.kill();
        // As if two minutes had passed.
        app.db.execute("UPDATE pictures SET due_at = due_at - 120000").await;
        app.node.revive().await;
        app.db.count("pictures WHERE state = 0").await == 1
    })
    .await;
    let (status, refusal) = ann.outcome_of(&app, &id).await;
    assert!(status == 404 && refusal.to_string().contains("send it again"), "{refusal}");
    app.db.execute("UPDATE pictures SET due_at = 1").await;
    app.node.restart().await;
    eventually("its row is gone", async || app.db.count("pictures").await == 0).await;
    app.db.assert_consistent().await;
}

#[tokio::test]
#[ignore = "needs ffmpeg and a bucket"]
async fn a_crash_between_two_parts_leaves_none_in_a_bucket() {
    // A way to the bucket on which no connection carries more than the first part.
    let bucket_at = std::env::var("AWS_ENDPOINT").unwrap().replace("http://", "");
    let narrow = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("AWS_ENDPOINT=http://{}", narrow.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((node, _)) = narrow.accept().await {
            let (mut answers, mut asks) =
                TcpStream::connect(&bucket_at).await.unwrap().into_split();
            let (from_node, mut to_node) = node.into_split();
            tokio::spawn(async move {
                let mut from_node = from_node.take(17 << 19);
                tokio::join!(copy(&mut from_node, &mut asks), copy(&mut answers, &mut to_node))
            });
        }
    });
    let (mut app, [ann]) = TestApp::with_users(["ann"], &["--ffmpeg", "ffmpeg", &endpoint]).await;
    let bucket = AmazonS3Builder::from_env().with_url(&app.db.media_url).build().unwrap();
    let root = Path::from(app.db.media_url.rsplit('/').next().unwrap());
    let notes = async || {
        let files: Vec<_> = bucket.list(Some(&root)).try_collect().await.unwrap();
        files.into_iter().map(|it| it.location).find(|it| it.extension() == Some("upload"))
    };

    ann.begin_video(large_film()).await;
    eventually("its parts are on their way", async || notes().await.is_some()).await;
    app.node.process.kill();
    let note = notes().await.unwrap();
    let id =
        String::from_utf8(bucket.get(&note).await.unwrap().bytes().await.unwrap().into()).unwrap();
    let file = Path::from(note.as_ref().trim_end_matches(".upload"));
    let is_under_way = async || bucket.put_part(&file, &id, 9, "more".into()).await.is_ok();
    assert!(is_under_way().await);

    app.db.execute("UPDATE pictures SET due_at = 1").await;
    app.node.revive().await;
    eventually("its row is gone", async || app.db.count("pictures").await == 0).await;
    assert_eq!((notes().await, is_under_way().await), (None, false));
}

#[tokio::test]
async fn without_ffmpeg_a_server_says_so() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    assert_eq!(ann.query("{ instance { acceptsVideo } }").await["instance"]["acceptsVideo"], false);
    app.db
        .run(&["serve", "--ffmpeg", "/no/such/ffmpeg"])
        .await
        .fails_with("cannot run /no/such/ffmpeg");
}
