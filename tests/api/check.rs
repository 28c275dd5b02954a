//! `tidings check` finds each stored redundancy that is wrong, and `--repair` mends it.

use serde_json::json;

use crate::support::{Community, List, TestApp, TestDatabase, eventually, second};

fn community() -> Community {
    let mut community = Community::of(&["ann", "bob"]);
    community.follow(1, 2);
    let original = community.post(1, "#news# for @bob", second(1));
    let repost = community.repost(2, original, "#news# indeed", second(2));
    community.repost(1, repost, "", second(3));
    community
}

async fn expect_found_and_mended(db: &TestDatabase, damage: &str) {
    db.execute(damage).await;
    let damaged = db.dump().await;

    let outcome = db.run(&["check"]).await;
    assert!(!outcome.status.success() && !outcome.stdout.is_empty(), "{damage}: {outcome:#?}");
    assert_eq!(db.dump().await, damaged, "checking changed something after {damage}");

    db.run(&["check", "--repair"]).await.succeeds();
    db.assert_consistent().await;
}

#[tokio::test]
async fn wrong_counters_are_found_and_mended() {
    let db = TestDatabase::with(&community()).await;
    db.assert_consistent().await;
    let sound = db.dump().await;

    for damage in [
        "UPDATE users SET post_count = 9 WHERE uid = 1",
        "UPDATE users SET following_count = 0 WHERE uid = 1",
        "UPDATE users SET follower_count = 9 WHERE uid = 1",
        "UPDATE users SET last_post_tid = 1 WHERE uid = 1",
        "UPDATE users SET last_post_timeline = NULL WHERE uid = 2",
        "UPDATE topics SET total = 9",
        "UPDATE topics SET lastupdatime = 9",
        "UPDATE posts SET repost_count = 1 WHERE tid = 1",
        "UPDATE posts SET repost_count = 0 WHERE tid = 2",
    ] {
        expect_found_and_mended(&db, damage).await;
        assert_eq!(db.dump().await, sound, "{damage}");
    }
}

#[tokio::test]
async fn wrong_link_rows_are_found_and_mended() {
    let db = TestDatabase::with(&community()).await;
    let topic = List::Topic(db.kid("news").await);

    for damage in [
        "DELETE FROM post_topics WHERE tid = 1",
        "DELETE FROM mentions",
        "UPDATE post_topics SET timeline = 9 WHERE tid = 2",
        "UPDATE mentions SET timeline = 9",
        "UPDATE mentions SET uid = 1",
        "UPDATE post_topics SET tid = 99 WHERE tid = 1",
    ] {
        expect_found_and_mended(&db, damage).await;
        let topic_times = db.ints("SELECT timeline FROM post_topics ORDER BY tid").await;
        assert_eq!(topic_times, [second(1), second(2)], "{damage}");
        assert_eq!(db.ints("SELECT timeline FROM mentions").await, [second(1)], "{damage}");
        assert_eq!((db.tids(topic).await, db.tids(List::Mentions(2)).await), (vec![2, 1], vec![1]));
    }
}

#[tokio::test]
async fn a_running_server_notices_a_repair() {
    let db = TestDatabase::with(&community()).await;
    db.execute("UPDATE users SET post_count = 9 WHERE uid = 1").await;
    let app = TestApp::on(db, &[]).await;
    let count = async || app.anonymous().fetch("user", 1, "postCount").await;
    assert_eq!(count().await, json!({ "postCount": 9 }));

    app.db.run(&["check", "--repair"]).await.succeeds();

    eventually("the count is mended", async || count().await == json!({ "postCount": 2 })).await;
}

/// Bob likes post 1 and comments on it. No server is left running.
async fn with_responses() -> TestDatabase {
    let app = TestApp::with(&community(), &[]).await;
    let [bob] = app.actors(["bob"]).await;
    bob.like(1).await;
    bob.comment(1, None, "indeed").await;
    app.db
}

#[tokio::test]
async fn wrong_like_and_comment_counts_are_found_and_mended() {
    let db = with_responses().await;
    db.assert_consistent().await;
    let sound = db.dump().await;

    for damage in [
        "UPDATE posts SET like_count = 0 WHERE tid = 1",
        "UPDATE posts SET like_count = 9 WHERE tid = 2",
        "UPDATE posts SET comment_count = 0 WHERE tid = 1",
        "UPDATE posts SET comment_count = 9 WHERE tid = 2",
    ] {
        expect_found_and_mended(&db, damage).await;
        assert_eq!(db.dump().await, sound, "{damage}");
    }
}

#[tokio::test]
async fn a_bookmark_of_a_deleted_post_is_found_and_removed() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let tid = ann.post("soon gone").await;
    ann.mutate("deletePost", json!({ "postId": tid.to_string() }), "").await.accepted();

    let damage = format!("INSERT INTO bookmarks (id, uid, tid) VALUES (900, 1, {tid})");
    expect_found_and_mended(&app.db, &damage).await;

    assert_eq!(app.db.count("bookmarks").await, 0);
}

#[tokio::test]
async fn what_leads_to_a_post_that_has_no_row_is_reported() {
    let db = with_responses().await;
    db.execute("UPDATE likes SET tid = 99").await;
    db.execute("UPDATE comments SET tid = 99").await;
    db.execute("INSERT INTO bookmarks (id, uid, tid) VALUES (900, 1, 99), (901, 2, 99)").await;
    db.execute("INSERT INTO pins (id, uid, tid) VALUES (902, 1, 99)").await;

    let report = db.run(&["check"]).await.stdout;

    for rows in ["1 likes", "1 comments", "2 bookmarks", "1 pins"] {
        assert!(
            report.contains(&format!("post 99: it does not exist, but has {rows}")),
            "{report}"
        );
    }
}

#[tokio::test]
async fn a_notification_whose_like_is_gone_is_found_and_removed() {
    let db = with_responses().await;
    let kinds = "notifications WHERE kind = 4";
    assert_eq!(db.count(kinds).await, 1);
    // The count goes too, so that only the notification is wrong.
    db.execute("UPDATE posts SET like_count = 0").await;

    expect_found_and_mended(&db, "DELETE FROM likes").await;

    assert_eq!((db.count(kinds).await, db.count("notifications").await), (0, 1));
}

#[tokio::test]
async fn what_a_deleted_account_left_in_any_table_is_found_and_erased() {
    let mut app = TestApp::with(&community(), &[]).await;
    let [ann] = app.actors(["ann"]).await;
    ann.mutate("deleteAccount", json!({}), "").await.accepted();
    app.db.wait_until_erased(1).await;

    for (table, row) in [("passwords", "1, 'hash'"), ("mutes", "900, 2, 1")] {
        app.db.execute(&format!("INSERT INTO {table} VALUES ({row})")).await;
        let outcome = app.db.run(&["check"]).await;
        assert!(outcome.stdout.contains(&format!("has rows in {table}")), "{outcome:#?}");
        app.db.run(&["check", "--repair"]).await.succeeds();
        app.node.restart().await;
        app.db.wait_until_erased(1).await;
        assert_eq!(app.db.count(table).await, 0);
    }
}
