//! What a release stored opens whole. The files in tests/released never change.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Actor, TestApp, TestDatabase, numbers};

pub const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-1");

#[tokio::test]
async fn a_sqlite_database_of_format_1_opens_whole() {
    assert_whole(TestDatabase::copy_of(&format!("{FORMAT_1}/tidings.sqlite")).await).await;
}

#[tokio::test]
async fn an_export_of_format_1_restores_whole() {
    let db = TestDatabase::new().await;
    db.run(&["import", &format!("{FORMAT_1}/export")]).await.succeeds();

    assert_whole(db).await;
}

async fn assert_whole(db: TestDatabase) {
    db.assert_consistent().await;
    assert_has_every_row(&db).await;

    let app = TestApp::on(db, &[]).await;
    let [client] = &json_values(&format!("{FORMAT_1}/client.json"))[..] else { panic!() };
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
}

/// A later format may add columns, but has to keep these.
async fn assert_has_every_row(db: &TestDatabase) {
    let home = TempDir::new().unwrap();
    let today = format!("{}/export", home.path().display());
    db.run(&["export", &today]).await.succeeds();
    let manifest = json_values(&format!("{FORMAT_1}/export/tidings-export.json")).remove(0);
    for table in manifest["tables"].as_object().unwrap().keys() {
        let stored = json_values(&format!("{FORMAT_1}/export/{table}.jsonl"));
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
