//! Reactions, polls and scheduled posts in imports, exports and `tidings check`.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Actor, TestApp, TestDatabase, from_now};

const USERS: (&str, &str) = ("users.csv", "external_id,name\nu1,ann\nu2,bob\nu3,cyd\n");
const LIKES: (&str, &str) =
    ("reactions.csv", "external_id,post_external_id,emoji\nu1,open,❤\nu2,open,\nu3,open,🎉\n");
const VOTES: (&str, &str) = (
    "votes.csv",
    "external_id,post_external_id,choices\nu2,open,1\nu2,open,3\nu3,open,2|3\nu2,ended,2\n",
);
const HEADER: &str = "post_external_id,external_id,content,created_at,poll_options,poll_max_choices,poll_ends_at,publish_at\n";

fn posts(tomorrow: &str) -> String {
    format!(
        r#"{HEADER}open,u1,Which?,2024-01-01T00:00:00Z,"[""=1+1"",""a|b"",""豆浆""]",2,{tomorrow},
ended,u1,Then?,2024-01-01T00:00:00Z,"{{yes,""no, never""}}",,2024-01-02T00:00:00Z,
later,u2,Tomorrow,2024-01-01T00:00:00Z,,,,{tomorrow}
"#
    )
}

async fn imported() -> (TestApp, String) {
    let (db, posts) = (TestDatabase::migrated().await, posts(&from_now(86_400)));
    let summary =
        db.import_files(&[USERS, ("posts.csv", &posts), LIKES, VOTES], &[]).await.succeeds();
    assert!(
        ["Posts: 2 added", "Scheduled posts: 1 added", "Votes: 3 added"]
            .iter()
            .all(|it| summary.contains(it)),
        "{summary}"
    );
    (TestApp::on(db, &[]).await, posts)
}

/// As bob sees it.
async fn shape(app: &TestApp) -> Value {
    let [bob] = app.actors(["bob"]).await;
    let poll = "poll { isClosed maxChoices endsAt options { text voteCount viewerChose } }";
    bob.query(&format!("{{ publicTimeline {{ nodes {{ viewerReaction reactions {{ emoji count }} {poll} }} }} viewer {{ submissions {{ nodes {{ status content publishAt }} }} }} }}")).await
}

async fn open_post(viewer: &Actor) -> i64 {
    crate::support::number(
        &viewer.query(r#"{ post(externalId: "open") { tid } }"#).await["post"]["tid"],
    )
}

#[tokio::test]
async fn they_move_in_whole_and_a_second_run_adds_nothing() {
    let (app, posts) = imported().await;
    let seen = shape(&app).await;
    let [ended, open] = [0, 1].map(|at| &seen["publicTimeline"]["nodes"][at]);
    let option =
        |text, count, chose| json!({ "text": text, "voteCount": count, "viewerChose": chose });
    assert_eq!(
        open["poll"]["options"],
        json!([option("=1+1", 1, true), option("a|b", 1, false), option("豆浆", 2, true)])
    );
    assert_eq!(
        ended["poll"]["options"],
        json!([option("yes", 0, false), option("no, never", 1, true)])
    );
    assert_eq!([&open["poll"]["isClosed"], &ended["poll"]["isClosed"]], [false, true]);
    assert_eq!(
        open["reactions"],
        json!(["👍", "❤️", "🎉"].map(|emoji| json!({ "emoji": emoji, "count": 1 })))
    );
    assert_eq!(seen["viewer"]["submissions"]["nodes"][0]["content"], "Tomorrow");

    let before = app.db.dump().await;
    app.db
        .import_files(&[USERS, ("posts.csv", &posts), LIKES, VOTES], &["--update"])
        .await
        .succeeds();
    let poll = |cells: &str| format!("{HEADER}new,u1,a,2024-01-01T00:00:00Z,{cells}\n");
    for (file, cause) in [
        (
            ("likes.csv", "external_id,post_external_id,emoji\nu1,ended,love\n"),
            "--value emoji:love=",
        ),
        (("votes.csv", "external_id,post_external_id,choices\nu1,open,0\n"), "counted from 1"),
        (("votes.csv", "external_id,post_external_id,choices\nu1,open,4\n"), "from 1 to 3"),
        (
            ("votes.csv", "external_id,post_external_id,choices\nu1,ended,1\nu1,ended,2\n"),
            "at most 1",
        ),
        (("posts.csv", &poll("a|b,,,")), "needs its end"),
        (("posts.csv", &poll("\"a,b\",,2024-02-01T00:00:00Z,")), "at least two"),
        (("posts.csv", &poll("\"['a', 'b']\",,2024-02-01T00:00:00Z,")), "not a JSON list"),
        (("posts.csv", &poll("a|b,,2023-02-01T00:00:00Z,")), "end before"),
        (
            ("posts.csv", &poll(&format!(",,,{}", from_now(600))).replace("new,", "open,")),
            "has been published here",
        ),
        (("posts.csv", &posts.replace("publish_at", "send_at")), "publish_at"),
        (("posts.csv", &poll(",,,2999-01-01T00:00:00Z")), "90 days"),
    ] {
        app.db.import_files(&[file], &[]).await.fails_with(cause);
    }
    assert_eq!(app.db.dump().await, before);
    assert_eq!(app.db.count("notifications").await, 0);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_first_load_counts_them_too() {
    let db = TestDatabase::migrated().await;
    let rows = |cells: fn(i32) -> String| {
        String::from_iter((1..=7000).map(|n| format!("u{n},{}\n", cells(n))))
    };
    let users = format!("external_id,name\n{}", rows(|n| format!("user{n}")));
    let likes = format!(
        "external_id,post_external_id,emoji\n{}",
        rows(|n| format!("open,{}", ["", "😂"][n as usize % 2]))
    );
    let votes = format!(
        "external_id,post_external_id,choices\n{}",
        rows(|n| format!("open,{}", 1 + n % 3))
    );
    let files = [
        ("users.csv", &*users),
        ("posts.csv", &posts(&from_now(86_400))),
        ("likes.csv", &likes),
        ("votes.csv", &votes),
    ];
    assert!(db.import_files(&files, &[]).await.succeeds().contains("The search index took"));
    assert_eq!(db.count("likes WHERE mark = 1").await, 3500);
    db.assert_consistent().await;
}

#[tokio::test]
async fn an_update_changes_an_emoji_and_a_schedule_but_no_vote_and_nothing_voted_on() {
    let (app, posts) = imported().await;
    let [ann, bob] = app.actors(["ann", "bob"]).await;
    let tid = open_post(&ann).await;
    ann.react(tid, "😮").await;
    let likes = "external_id,post_external_id,reaction\nu1,open,😢\nu2,open,😡\nu2,open,😢\n";
    let posts = posts.replace("Which?", "Another").replace("Tomorrow", "Changed");
    let files = [
        ("posts.csv", &*posts),
        ("likes.csv", likes),
        ("votes.csv", "external_id,post_external_id,choices\nu2,open,2\n"),
    ];
    app.db.import_files(&files, &["--update"]).await.succeeds();
    assert_eq!(
        ann.fetch("post", tid, "content viewerReaction").await,
        json!({ "content": "Which?", "viewerReaction": "😮" })
    );
    assert_eq!(bob.fetch("post", tid, "viewerReaction").await["viewerReaction"], "😢");
    assert_eq!(bob.counts(tid).await, json!([1, 1, 2]));
    let own = bob.own("submissions { nodes { id content } }").await["submissions"]["nodes"].take();
    assert_eq!((own.as_array().unwrap().len(), &own[0]["content"]), (1, &json!("Changed")));

    bob.try_withdraw(&own[0]["id"]).await.accepted();
    app.db.import_files(&files, &["--update"]).await.succeeds();
    assert_eq!(app.db.count("submissions WHERE status = 3").await, 0);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_post_that_the_app_has_published_after_all_is_no_longer_scheduled() {
    let (app, _) = imported().await;
    let posts = format!("{HEADER}later,u2,Tomorrow,2024-01-01T00:00:00Z,,,,\n");
    app.db.import_files(&[("posts.csv", &posts)], &["--update"]).await.succeeds();
    assert_eq!(
        [app.db.count("submissions WHERE status = 3").await, app.db.count("posts").await],
        [0, 3]
    );
}

#[tokio::test]
async fn both_exports_carry_them_and_a_download_has_only_its_own_votes() {
    let (app, _) = imported().await;
    let expected = shape(&app).await;
    for flags in [&[][..], &["--plain"]] {
        let (folder, copy) = (TempDir::new().unwrap(), TestDatabase::new().await);
        let path = folder.path().join("out").display().to_string();
        app.db.run(&[&["export", &path], flags].concat()).await.succeeds();
        copy.run(&["import", &path]).await.succeeds();
        copy.assert_consistent().await;
        assert_eq!(
            shape(&TestApp::on(copy, &["--reactions", "🎉"]).await).await,
            expected,
            "{flags:?}"
        );
    }
    let theirs: Value =
        serde_json::from_str(&app.db.run(&["export", "--user", "cyd"]).await.succeeds()).unwrap();
    let column = |table: &str, name: &str| {
        Value::from_iter(theirs[table].as_array().unwrap().iter().map(|it| it[name].clone()))
    };
    assert_eq!(
        [column("votes", "choices"), column("likes", "emoji"), column("posts", "tallies")],
        [json!([[2, 3]]), json!(["🎉"]), json!([])]
    );
}

#[tokio::test]
async fn check_finds_and_mends_their_tallies_and_a_poll_that_would_never_close() {
    let (app, _) = imported().await;
    let expected = shape(&app).await;
    app.db.execute("UPDATE posts SET tallies = ''").await;
    app.db.execute("DELETE FROM errands").await;
    let found = app.db.run(&["check"]).await.stdout;
    assert!(["tallies is []", "not due to close"].iter().all(|it| found.contains(it)), "{found}");
    app.db.run(&["check", "--repair"]).await.succeeds();
    app.db.assert_consistent().await;
    assert_eq!(shape(&app).await, expected);
}
