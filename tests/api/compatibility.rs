//! What a release stored opens whole. The files in tests/released never change.

use std::fs;

use migration::{Migrator, MigratorTrait};
use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Alias, Expr, Query};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{Actor, TestApp, TestDatabase, csv_folder, eventually, numbers};

pub const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-1");
const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-2");

const FORMAT_3: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-3");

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

    assert_works_for_an_app(db, FORMAT_2).await;
}

#[tokio::test]
async fn an_export_of_format_2_restores_whole() {
    assert_works_for_an_app(restored(FORMAT_2).await, FORMAT_2).await;
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_server_s_tables_of_format_1_migrate_whole() {
    assert_whole(on_the_server(FORMAT_1).await, FORMAT_1).await;
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_server_s_tables_of_format_2_migrate_whole() {
    let mut db = on_the_server(FORMAT_2).await;
    let media = copy_of_folder(&format!("{FORMAT_2}/export/media"));
    db.media_url = media.path().display().to_string();

    assert_works_for_an_app(db, FORMAT_2).await;
}

#[tokio::test]
async fn a_database_of_format_3_opens_whole() {
    let mut db = match TestDatabase::new().await.is_sqlite() {
        true => TestDatabase::copy_of(&format!("{FORMAT_3}/tidings.sqlite")).await,
        false => on_the_server(FORMAT_3).await,
    };
    let media = copy_of_folder(&format!("{FORMAT_3}/export/media"));
    db.media_url = media.path().display().to_string();
    for command in [&["migrate"][..], &["media", "claim"]] {
        db.run(command).await.succeeds();
    }
    assert_works_for_an_app(db, FORMAT_3).await;
}

#[tokio::test]
async fn an_export_of_format_3_restores_whole() {
    assert_works_for_an_app(restored(FORMAT_3).await, FORMAT_3).await;
}

#[tokio::test]
async fn threads_and_reasons_of_format_2_are_worked_out() {
    let mut db = TestDatabase::new().await;
    db = match db.is_sqlite() {
        true => TestDatabase::copy_of(&format!("{FORMAT_2}/tidings.sqlite")).await,
        false => on_the_server(FORMAT_2).await,
    };
    db.execute("DELETE FROM comments").await;
    // A chain of three tombstones above two live replies, and a branch with nothing live.
    for (id, parent, state, replies) in [
        (1, "NULL", 1, 0),
        (2, "1", 2, 0),
        (3, "2", 1, 1),
        (4, "3", 0, 1),
        (5, "4", 0, 0),
        (6, "1", 1, 0),
        (7, "6", 1, 0),
    ] {
        db.execute(&format!(
            "INSERT INTO comments (id, tid, uid, parent_id, content, links, created_at, state, reply_count)
             VALUES ({id}, 1, 1, {parent}, '', '[]', 0, {state}, {replies})"
        ))
        .await;
    }
    db.execute("UPDATE moderation_actions SET reason = 'Spam.' WHERE kind = 1").await;

    db.run(&["migrate"]).await.succeeds();

    assert_eq!(db.ints("SELECT id FROM comments WHERE is_pruned = 1 ORDER BY id").await, [6, 7]);
    assert_eq!(
        db.ints("SELECT reply_count FROM comments ORDER BY id").await,
        [1, 1, 1, 1, 0, 0, 0]
    );
    assert_eq!(db.count("comments WHERE thread_id = 1").await, 6);
    let told = db.ints("SELECT uid FROM users WHERE suspension_reason = 'Spam.'").await;
    assert!(!told.is_empty());
    assert_eq!(told, db.ints("SELECT uid FROM users WHERE status = 1").await);
}

/// That release's tables, with the rows of its SQLite file but for the search index.
async fn on_the_server(release: &str) -> TestDatabase {
    let file = TestDatabase::copy_of(&format!("{release}/tidings.sqlite")).await;
    let (db, steps) = (TestDatabase::new().await, file.count("seaql_migrations").await);
    Migrator::up(&db.connection, Some(steps as u32)).await.unwrap();
    for table in [file.content_tables().await, vec!["head".into(), "changes".into()]].concat() {
        for row in file.rows(&format!("SELECT * FROM {table}")).await {
            let columns = row.column_names();
            let cells = (0..columns.len()).map(|at| {
                let number = row.try_get_by_index::<Option<i64>>(at).map(Expr::val);
                let text = number.or_else(|_| row.try_get_by_index::<String>(at).map(Expr::val));
                text.unwrap_or_else(|_| Expr::val(row.try_get_by_index::<Vec<u8>>(at).unwrap()))
            });
            let mut insert = Query::insert();
            insert.into_table(Alias::new(&table)).columns(columns.iter().map(Alias::new));
            db.connection.execute(insert.values_panic(cells)).await.unwrap();
        }
    }
    db
}

#[tokio::test]
async fn a_command_that_only_reads_leaves_an_earlier_format_to_its_release() {
    let db = TestDatabase::copy_of(&format!("{FORMAT_2}/tidings.sqlite")).await;
    let before = db.dump().await;
    let users = csv_folder(&[("users.csv", "uid,name\n99,zed\n")]);
    let dry_run = ["import", "--dry-run", users.path().to_str().unwrap()];

    for command in [&["check"][..], &["export", "backup"], &["key", "list"], &dry_run] {
        db.run(command).await.fails_with("run `tidings migrate`");
    }

    assert_eq!(db.dump().await, before);
    assert_eq!(db.count("seaql_migrations").await, 11);
}

async fn restored(release: &str) -> TestDatabase {
    let db = TestDatabase::new().await;
    db.run(&["import", &format!("{release}/export")]).await.succeeds();
    db
}

async fn assert_works_for_an_app(db: TestDatabase, release: &str) {
    let (app, client) = assert_whole(db, release).await;
    let text = |key: &str| client[key].as_str().unwrap();

    let back_end = Actor::bearing(&app.node, text("key")).acting(text("externalId"));
    assert_eq!(back_end.query("{ viewer { name } }").await["viewer"]["name"], "fay");
    assert_eq!(app.node.fetch(text("picture")).await.status(), 200);
    eventually("the unfinished deletion is finished", async || {
        app.db.int("SELECT COUNT(*) FROM purges").await == 0
    })
    .await;
    assert_eq!(app.db.count("comments").await, if release == FORMAT_2 { 2 } else { 3 });
}

/// Returns what a client of that release had.
async fn assert_whole(db: TestDatabase, release: &str) -> (TestApp, Value) {
    db.run(&["migrate"]).await.succeeds();
    // A node of an earlier release answers no request and commits no write without its log.
    for column in ["body", "entries"] {
        let read = format!("SELECT changes.{column} FROM changes");
        assert!(db.connection.execute_unprepared(&read).await.is_err(), "{read}");
    }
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
