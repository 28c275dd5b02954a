//! Pictures' files through crashes, backups and `check`.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::drawing::{png, quarters};
use crate::support::{Process, TestApp, TestDatabase, answer, eventually, tidings};

fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries
        .filter(|it| it.file_type().is_file() && it.file_name() != "tidings-store.json")
        .map(|it| it.into_path())
        .collect()
}

/// Whatever store the other tests are using.
async fn in_folder(folder: &TempDir) -> TestApp {
    let mut db = TestDatabase::new().await;
    db.media_url = folder.path().join("my media").display().to_string();
    TestApp::on(db, &[]).await
}

#[tokio::test]
async fn a_crash_loses_no_picture_and_leaves_none_behind() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let (kept, doomed, half_stored) =
        (ann.upload_any().await, ann.upload_any().await, ann.upload_any().await);
    app.node.process.kill();
    let newest = app.db.int("SELECT MAX(created_at) FROM pictures").await;
    app.db
        .execute(&format!("UPDATE pictures SET state = 0, due_at = 1 WHERE created_at = {newest}"))
        .await;
    app.node.revive().await;
    assert!(app.node.serves(&kept).await && !app.node.serves(&half_stored).await);

    ann.delete(ann.attach(&doomed).await).await;
    app.node.process.kill();
    app.node.revive().await;
    assert!(!app.node.serves(&doomed).await);
    eventually("both are erased", async || app.db.count("pictures").await == 1).await;
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_range_of_a_file_is_served_alone() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let url = ann.upload_any().await.url;
    let (path, whole) =
        (&url[url.find("/media/").unwrap()..], app.node.fetch(&url).await.bytes().await.unwrap());
    let size = whole.len();
    for (range, status, part) in [
        ("bytes=0-1", 206, 0..2),
        ("bytes=5-", 206, 5..size),
        ("bytes=-3", 206, size - 3..size),
        ("bytes=9-999999", 206, 9..size),
        ("bytes=-999999", 206, 0..size),
        ("bytes=999999-", 416, 0..0),
        ("bytes=0-1, 4-5", 200, 0..size),
        ("pages=1", 200, 0..size),
    ] {
        let response = app.node.get(path).header("range", range).send().await.unwrap();
        let given =
            response.headers().get("content-range").map(|it| it.to_str().unwrap().to_owned());
        let expected = match status {
            206 => Some(format!("bytes {}-{}/{size}", part.start, part.end - 1)),
            416 => Some(format!("bytes */{size}")),
            _ => None,
        };
        assert_eq!((response.status().as_u16(), given), (status, expected), "{range}");
        assert_eq!(response.bytes().await.unwrap(), whole[part], "{range}");
    }
    let of_another =
        app.node.get(path).header("range", "bytes=0-1").header("if-range", "\"other\"");
    assert_eq!(of_another.send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn an_export_carries_pictures_and_revisions_and_a_damaged_one_is_refused() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let (upload, folder) = (ann.upload_any().await, TempDir::new().unwrap());
    ann.edit(ann.attach(&upload).await, "a caption").await;
    let path = folder.path().to_str().unwrap();
    app.db.run(&["export", path]).await.succeeds();

    let (copy, file) = (TestDatabase::new().await, files_in(folder.path().join("media")).remove(0));
    let bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[1..]).unwrap();
    copy.run(&["import", path]).await.fails_with(&format!("picture {} is missing", upload.id));
    fs::write(&file, &bytes).unwrap();
    copy.run(&["import", path]).await.succeeds();
    assert_eq!(copy.dump().await, app.db.dump().await);
    copy.assert_consistent().await;
    let restored = TestApp::on(copy, &[]).await;
    assert_eq!(restored.node.fetch(&upload.url).await.bytes().await.unwrap(), bytes);
}

#[tokio::test]
async fn check_finds_what_is_missing_or_stray_and_mends_the_rows() {
    let folder = TempDir::new().unwrap();
    let app = in_folder(&folder).await;
    let ann = app.register("ann").await;
    ann.attach(&ann.upload_any().await).await;
    let findings = async || app.db.run(&["check"]).await.stdout;
    for (damage, finding) in [
        ("DELETE FROM picture_uses", "does not hold it"),
        ("UPDATE pictures SET state = 3", "state is Kept"),
        (
            "INSERT INTO picture_uses SELECT 2, 99, picture_key FROM pictures",
            "Submission 99 is gone",
        ),
        ("INSERT INTO revisions VALUES (9, 0, 1, 0, 'x', '[]', 0)", "has revisions"),
    ] {
        app.db.execute(damage).await;
        assert!(findings().await.contains(finding), "{damage}");
        app.db.run(&["check", "--repair"]).await.succeeds();
        app.db.assert_consistent().await;
    }
    let file = files_in(&folder).remove(0);
    // A key's first digits name its folder.
    let other = format!("{:0<32}_full.png", &file.file_name().unwrap().to_str().unwrap()[..8]);
    fs::rename(&file, file.with_file_name(other)).unwrap();
    let findings = findings().await;
    assert!(
        findings.contains("is missing from") && findings.contains("no picture of this database"),
        "{findings}"
    );
    let backup = folder.path().join("backup");
    app.db.run(&["export", backup.to_str().unwrap()]).await.fails_with("1 are missing");
    let restored = TestDatabase::new().await.run(&["import", backup.to_str().unwrap()]).await;
    assert!(restored.stdout.contains("lacked the files of 1 pictures"), "{}", restored.stdout);
    restored.succeeds();
}

#[tokio::test]
async fn a_store_that_fails_is_an_outage_of_uploads_alone() {
    let folder = TempDir::new().unwrap();
    let app = in_folder(&folder).await;
    let ann = app.register("ann").await;
    let away = folder.path().join("away");
    fs::rename(&app.db.media_url, &away).unwrap();
    fs::write(&app.db.media_url, "in the way").unwrap();
    answer(ann.uploading(png(&quarters(), None)), 503).await.fails_with("UNAVAILABLE");
    ann.post("still here").await;
    fs::remove_file(&app.db.media_url).unwrap();
    fs::rename(&away, &app.db.media_url).unwrap();
    ann.upload_any().await;
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn an_upload_that_cannot_be_stored_costs_no_quota() {
    let (mut db, folder) = (TestDatabase::migrated().await, TempDir::new().unwrap());
    db.media_url = folder.path().display().to_string();
    let app = TestApp::on(db, &["--media-quota", "64KiB"]).await;
    let ann = app.register("ann").await;
    // Files in the place of the folders that pictures go in.
    let obstacles = Vec::from_iter((0..=255).map(|n| folder.path().join(format!("{n:02x}"))));
    obstacles.iter().for_each(|path| fs::write(path, "").unwrap());

    for _ in 0..2 {
        answer(ann.uploading(png(&quarters(), None)), 503).await.fails_with("UNAVAILABLE");
    }

    obstacles.iter().for_each(|path| fs::remove_file(path).unwrap());
    ann.upload_any().await;
    answer(ann.uploading(png(&quarters(), None)), 413).await.fails_with("BAD_USER_INPUT");
    eventually("the failures are erased", async || app.db.count("pictures").await == 1).await;
}

#[tokio::test]
async fn by_default_they_are_beside_the_database_and_a_bucket_needs_keys() {
    let folder = TempDir::new().unwrap();
    let url = format!("sqlite://{}/app.db", folder.path().display());
    let serve = || tidings(&["serve", "--listen", "127.0.0.1:0", "--database-url", &url]);
    Process::spawn(serve().arg("--demo")).line_after("Demo login").await;
    assert_eq!(files_in(folder.path().join("app.db.media")).len(), 6);
    Process::run(&mut tidings(&["check", "--database-url", &url])).await.succeeds();
    for (location, cause) in
        [("s3://bucket", "AWS_ACCESS_KEY_ID"), ("gs://bucket", "a folder, or s3://")]
    {
        Process::run(serve().env_clear().args(["--media-url", location])).await.fails_with(cause);
    }
}
