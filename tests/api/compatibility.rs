//! What a release stored opens whole. The files in tests/released never change.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{Actor, TestApp, TestDatabase, eventually, numbers};

pub const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-1");
const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-2");

#[tokio::test]
async fn a_sqlite_database_of_format_1_opens_whole() {
    assert_whole(TestDatabase::copy_of(&format!("{FORMAT_1}/tidings.sqlite")).await, FORMAT_1)
        .await;
}

#[tokio::test]
async fn an_export_of_format_1_restores_whole() {
    assert_whole(restored(FORMAT_1).await, FORMAT_1).await;
}

#[tokio::test]
async fn a_sqlite_database_of_format_2_opens_whole() {
    let mut db = TestDatabase::copy_of(&format!("{FORMAT_2}/tidings.sqlite")).await;
    let media = copy_of_folder(&format!("{FORMAT_2}/export/media"));
    db.media_url = media.path().display().to_string();

    assert_format_2_is_whole(db).await;
}

#[tokio::test]
async fn an_export_of_format_2_restores_whole() {
    assert_format_2_is_whole(restored(FORMAT_2).await).await;
}

async fn restored(release: &str) -> TestDatabase {
    let db = TestDatabase::new().await;
    db.run(&["import", &format!("{release}/export")]).await.succeeds();
    db
}

async fn assert_format_2_is_whole(db: TestDatabase) {
    let (app, client) = assert_whole(db, FORMAT_2).await;
    let text = |key: &str| client[key].as_str().unwrap();

    let back_end = Actor::bearing(&app.node, text("key")).acting(text("externalId"));
    assert_eq!(back_end.query("{ viewer { name } }").await["viewer"]["name"], "fay");
    assert_eq!(app.node.fetch(text("picture")).await.status(), 200);
    eventually("the unfinished deletion is finished", async || {
        app.db.int("SELECT COUNT(*) FROM purges").await == 0
    })
    .await;
    assert_eq!(app.db.int("SELECT COUNT(*) FROM comments").await, 2);
}

/// Returns what a client of that release had.
async fn assert_whole(db: TestDatabase, release: &str) -> (TestApp, Value) {
    db.assert_consistent().await;
    assert_has_every_row(&db, release).await;

    let app = TestApp::on(db, &[]).await;
    let client = json_values(&format!("{release}/client.json")).remove(0);
    let text = |key: &str| client[key].as_str().unwrap();
    let eve = Actor::bearing(&app.node, text("token"));
    let seen = eve.try_send(text("query"), client["variables"].clone()).await.unwrap();
    assert_eq!(seen.data(), client["data"]);
    app.anonymous().try_login("eve", text("password")).await.accepted();

    let alike = serde_json::json!({ "name": "\u{435}ve", "password": text("password") });
    app.anonymous().mutate("register", alike, "").await.refused("TAKEN");

    let newest = app.db.int("SELECT MAX(tid) FROM posts").await;
    assert!(eve.post("#news# still here, @ann").await > newest);
    app.db.assert_consistent().await;

    // So that it is the index that finds it.
    eve.post_many(100, "zzz").await;
    let found = eve.query(r#"{ it: searchPosts(query: "needle") { nodes { tid } } }"#).await;
    assert_eq!(numbers(&found["it"]["nodes"], "tid"), [10]);
    (app, client)
}

/// A later format may add columns, but has to keep these.
async fn assert_has_every_row(db: &TestDatabase, release: &str) {
    let home = TempDir::new().unwrap();
    let today = format!("{}/export", home.path().display());
    db.run(&["export", &today]).await.succeeds();
    let manifest = json_values(&format!("{release}/export/tidings-export.json")).remove(0);
    for table in manifest["tables"].as_object().unwrap().keys() {
        let stored = json_values(&format!("{release}/export/{table}.jsonl"));
        let found = json_values(&format!("{today}/{table}.jsonl"));
        assert!(!stored.is_empty(), "{table} is not covered");
        assert_eq!(found.len(), stored.len(), "{table}");
        for (found, stored) in found.iter().zip(&stored) {
            for (column, value) in stored.as_object().unwrap() {
                assert_eq!(found.get(column), Some(value), "{table}.{column} of {stored}");
            }
        }
    }
}

fn json_values(path: &str) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap();
    serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect()
}

fn copy_of_folder(folder: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for entry in WalkDir::new(folder).min_depth(1).into_iter().map(Result::unwrap) {
        let to = copy.path().join(entry.path().strip_prefix(folder).unwrap());
        match entry.file_type().is_dir() {
            true => fs::create_dir(to).unwrap(),
            false => drop(fs::copy(entry.path(), to).unwrap()),
        }
    }
    copy
}
