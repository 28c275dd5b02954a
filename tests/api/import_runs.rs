//! Imports that are tried, repeated, interrupted, large, or run beside a server.

use std::cell::Cell;

use tempfile::TempDir;

use crate::support::{
    Community, List, Process, TestApp, TestDatabase, csv_folder, eventually, numbers, second,
    tidings,
};

fn path(folder: &TempDir) -> &str {
    folder.path().to_str().unwrap()
}

fn posts(rows: &str) -> TempDir {
    csv_folder(&[("posts.csv", &format!("tid,uid,src_tid,content,timeline\n{rows}"))])
}

/// Ann follows Bob. The first post alone holds the word "needle".
fn community(posts: i64) -> Community {
    let mut community = Community::of(&["ann", "bob"]);
    community.follow(1, 2);
    community.post(1, "#news# needle @bob", second(1));
    for n in 2..=posts {
        community.repost(n % 2 + 1, i64::from(n % 100 == 0), "hay", second(n));
    }
    community
}

#[tokio::test]
async fn a_dry_run_checks_and_writes_nothing() {
    let db = TestDatabase::with(&Community::of(&["ann"])).await;
    let (good, bad, before) = (community(3).to_csv(), posts("1,9,0,a,1709528767"), db.dump().await);

    let report = db.run(&["import", "--dry-run", path(&good)]).await.succeeds();
    db.run(&["import", "--dry-run", path(&bad)]).await.fails_with("line 2, column uid: ");

    assert!(report.contains("Users: 1 added, 1 already present"), "{report}");
    assert!(report.contains("dry run") && report.contains("Posts: 3 added"), "{report}");
    assert_eq!(db.dump().await, before);
    assert_eq!(db.int("SELECT last_tid FROM head").await, 0);

    let home = TempDir::new().unwrap();
    let url = format!("sqlite://{}/new.db", path(&home));
    let mut command = tidings(&["import", "--dry-run", path(&good), "--database-url", &url]);
    Process::run(&mut command).await.succeeds();
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn bad_rows_can_be_skipped_and_are_listed() {
    let db = TestDatabase::with(&community(1)).await;
    let folder = posts(
        "2,1,0,kept,1709528767\n3,1,0,text,yesterday\n4,9,0,text,1709528767\n\
        1,2,0,another author,1709528767\n5,2,0,kept,1709528767\n",
    );

    let report = db.run(&["import", "--skip-bad-rows", path(&folder)]).await.succeeds();

    for part in
        ["Rows skipped: 3", "line 3, column timeline", "line 4, column uid", "line 5, column tid"]
    {
        assert!(report.contains(part), "no {part:?} in {report}");
    }
    assert_eq!(db.ints("SELECT tid FROM posts ORDER BY tid").await, [1, 2, 5]);
    db.assert_consistent().await;
}

#[tokio::test]
async fn a_second_run_adds_nothing_and_a_deleted_post_stays_deleted() {
    let app = TestApp::with(&community(3), &[]).await;
    let [ann] = app.actors(["ann"]).await;
    ann.delete(1).await;
    let before = app.db.dump().await;

    let report = app.db.import(&community(3)).await.succeeds();

    for tally in ["Users: 0 added, 2", "Follows: 0 added, 1", "Posts: 0 added, 3"] {
        assert!(report.contains(&format!("{tally} already present")), "{report}");
    }
    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn a_killed_run_is_finished_by_another() {
    const POSTS: i64 = 20_000;
    // With a user already there, the import commits in steps.
    let db = TestDatabase::with(&Community::of(&["ann"])).await;
    let folder = community(POSTS).to_csv();
    let mut run =
        Process::spawn(&mut tidings(&["import", path(&folder), "--database-url", &db.url]));

    eventually("some posts are in", async || db.count("posts").await > 0).await;
    run.kill();
    assert!(db.count("posts").await < POSTS, "it finished before it was killed");
    db.assert_consistent().await;

    db.run(&["import", path(&folder)]).await.succeeds();

    assert_eq!((db.count("posts").await, db.count("follows").await), (POSTS, 1));
    db.assert_consistent().await;
}

#[tokio::test]
async fn a_large_first_import_leaves_its_indexes_in_place() {
    let db = TestDatabase::new().await;

    let report = db.import(&community(20_001)).await.succeeds();

    // Only a load that dropped the indexes reports this.
    assert!(report.contains("The search index took"), "{report}");
    assert_eq!(db.count("posts").await, 20_001);
    db.assert_consistent().await;

    let again = "INTO follows (id, uid, follow_uid) VALUES (999999, 1, 2)";
    if db.url.starts_with("mysql") || db.url.starts_with("mariadb") {
        db.execute(&format!("INSERT IGNORE {again}")).await;
    } else {
        db.execute(&format!("INSERT {again} ON CONFLICT DO NOTHING")).await;
    }
    assert_eq!(db.count("follows").await, 1);

    let app = TestApp::on(db, &[]).await;
    let [bob] = app.actors(["bob"]).await;
    let found = bob.query(r#"{ searchPosts(query: "needle") { nodes { tid } } }"#).await;
    assert_eq!(numbers(&found["searchPosts"]["nodes"], "tid"), [1]);
}

#[tokio::test]
async fn a_later_import_fills_in_a_missing_source() {
    let (app, [ann, _]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let (repost, source) = (posts("20,1,10,look,1709557200"), posts("10,2,0,found,1709528767"));
    app.db.run(&["import", path(&repost)]).await.succeeds();
    let shown = async || ann.fetch("post", 20, "srcPost { unavailable content }").await;
    eventually("the repost shows", async || shown().await["srcPost"]["unavailable"] == "DELETED")
        .await;

    app.db.run(&["import", path(&source)]).await.succeeds();

    eventually("the source shows", async || shown().await["srcPost"]["content"] == "found").await;
    assert_eq!(ann.fetch("post", 10, "repostCount").await["repostCount"], 1);
    assert_eq!(app.db.count("posts WHERE tid = 20 AND src_uid = 2").await, 1);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn an_import_beside_a_busy_node_loses_nothing_and_alerts_no_one() {
    const POSTS: i64 = 4_500;
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    // Far above the ids that the node hands out before the import reserves its own.
    let row = |n: i64| format!("{},1,0,#news# @bob,{}\n", 1_000_000 + n, second(n));
    let folder = posts(&(0..POSTS).map(row).collect::<String>());
    let is_done = Cell::new(false);

    let importing = async {
        app.db.run(&["import", path(&folder)]).await.succeeds();
        is_done.set(true);
    };
    let posting = async {
        let mut count = 0;
        while !is_done.get() {
            ann.post("#news# live").await;
            count += 1;
        }
        count
    };
    let ((), live): ((), i64) = tokio::join!(importing, posting);

    assert_eq!(app.db.count("posts").await, POSTS + live);
    assert_eq!(app.db.count("notifications").await, 0);
    let topic = List::Topic(app.db.kid("news").await);
    let stored = app.db.tids(topic).await;
    eventually("the node shows both", async || bob.read_all(topic, 100).await == stored).await;
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_missing_source_that_proves_to_be_a_repost_is_not_dropped_in_silence() {
    let db = TestDatabase::with(&Community::of(&["ann", "bob"])).await;
    let (repost, source) = (posts("20,1,10,look,1709557200"), posts("10,2,5,relay,1709528767"));
    db.run(&["import", path(&repost)]).await.succeeds();
    let before = db.dump().await;

    db.run(&["import", path(&source)]).await.fails_with("post 10 is a repost");

    assert_eq!(db.dump().await, before);
}

#[tokio::test]
async fn an_import_into_a_database_in_use_takes_small_steps() {
    let db = TestDatabase::with(&Community::of(&["ann"])).await;
    let start = db.int("SELECT MAX(position) FROM changes").await;
    let rows: String = (1..=2_000).map(|n| format!("{n},1,0,hello,{}\n", second(n))).collect();

    db.run(&["import", path(&posts(&rows))]).await.succeeds();

    // Pieces of 32 rows at most double, and none has more than 512.
    let steps = db.count(&format!("changes WHERE position > {start}")).await;
    assert!(steps >= 8, "{steps} steps");
    assert_eq!(db.count("posts").await, 2_000);
    db.assert_consistent().await;
}
