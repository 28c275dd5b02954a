//! Erasing again, in a restored backup, those who were erased since it was made.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{Actor, TestApp, TestDatabase};

async fn erase(user: &Actor) {
    user.mutate("deleteAccount", json!({ "password": TestApp::PASSWORD }), "").await.accepted();
}

#[tokio::test]
async fn a_list_or_a_log_erases_the_same_people_and_not_those_who_got_their_numbers() {
    for source in ["list", "text", "json"] {
        let folder = TempDir::new().unwrap();
        let [backup, file] =
            ["backup", "erased"].map(|it| folder.path().join(it).display().to_string());
        let mut app =
            TestApp::empty(&["--log-format", &source.replace("list", "text"), "RUST_LOG=error"])
                .await;
        let (ann, _bob) = (app.register("ann").await, app.register("bob").await);
        ann.post("forget me").await;
        app.db.run(&["export", &backup]).await.succeeds();
        let latecomer = app.register("cyd").await;
        erase(&ann).await;
        erase(&latecomer).await;
        app.node.process.terminate();
        let log = app.node.process.finish().await.stderr;
        let record = match source {
            // As PowerShell saves it.
            "list" => {
                let list = app.db.run(&["erasures", "list"]).await.succeeds().replace('\n', "\r\n");
                format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            _ => log.into_bytes(),
        };
        fs::write(&file, record).unwrap();

        let db = TestDatabase::new().await;
        db.run(&["import", &backup]).await.succeeds();
        let restored = TestApp::on(db, &[]).await;
        let newcomer = restored.register("dee").await;
        assert_eq!(newcomer.uid(), latecomer.uid());
        for erased in [1, 0] {
            let report = restored.db.run(&["erasures", "repeat", &file]).await.succeeds();
            assert!(
                report.contains(&format!(
                    "now: {erased}. Erased here before: {}. Never in this database: 1.",
                    1 - erased
                )),
                "{report}"
            );
        }
        assert_eq!(
            restored.db.ints("SELECT uid FROM users WHERE status = 0 ORDER BY uid").await,
            [2, 3]
        );
        assert_eq!(restored.db.count("posts WHERE content <> ''").await, 0);
        Actor::bearing(&restored.node, &ann.token.unwrap())
            .assert_locked_out("UNAUTHENTICATED")
            .await;
        restored.db.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_ban_that_outlived_an_account_outlives_the_restore() {
    let (mut app, key) = TestApp::with_key(&[]).await;
    let folder = TempDir::new().unwrap();
    let [backup, file] =
        ["backup", "erased"].map(|it| folder.path().join(it).display().to_string());
    for name in ["ann", "bob"] {
        key.upsert(name, name).await;
    }
    app.db.run(&["export", &backup]).await.succeeds();
    for (mutation, name) in [("suspendUser", "ann"), ("eraseUser", "ann"), ("eraseUser", "bob")] {
        key.mutate(mutation, json!({ "externalId": name }), "").await.accepted();
    }
    app.node.process.terminate();
    let log = app.node.process.finish().await.stderr;

    let list = app.db.run(&["erasures", "list"]).await.succeeds();
    // As when an older erasure of the same account, from before its ban, is in a later file.
    let unbanned = list.replace(&format!(" banned until {}", i64::MAX), "");
    assert_ne!(unbanned, list);
    for record in [log, format!("{list}{unbanned}"), list] {
        fs::write(&file, record).unwrap();
        let db = TestDatabase::new().await;
        db.run(&["import", &backup]).await.succeeds();
        db.run(&["erasures", "repeat", &file]).await.succeeds();
        let restored = TestApp::on(db, &[]).await;
        let key = Actor::bearing(&restored.node, key.token.as_ref().unwrap());
        let input = json!({ "externalId": "ann", "name": "anne" });
        key.mutate("upsertUser", input, "").await.refused("NOT_ALLOWED");
        assert_eq!(key.upsert("bob", "robert").await.uid(), 3);
        restored.db.assert_consistent().await;
    }
}

#[tokio::test]
async fn words_that_a_log_only_quotes_erase_no_one() {
    let (app, _) = TestApp::with_users(["ann"], &[]).await;
    let words =
        format!("erased the account [1@{}]", app.db.int("SELECT created_at FROM users").await);
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("log").display().to_string();
    for (text, cause) in [
        (format!("{words}\nERROR a request failed error=\"bad: {words}\"\n"), "line 2"),
        (json!({ "error": format!(r#""message":"{words}""#) }).to_string(), "line 1"),
        (words[..words.len() - 4].into(), "cut short"),
        (words.replace('[', "[+"), "line 1"),
        ("\x1f\x08\0\0".into(), "unpack it"),
    ] {
        fs::write(&file, text).unwrap();
        app.db.run(&["erasures", "repeat", &file]).await.fails_with(cause);
    }
    assert_eq!(app.db.count("users WHERE status = 0").await, 1);
}
