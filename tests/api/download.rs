//! A user's own data, over HTTP.

use serde_json::{Value, json};

use crate::support::{
    Actor, Community, TestApp, TestDatabase, answer, csv_folder, numbers, second,
};

#[tokio::test]
async fn a_user_downloads_what_the_command_writes_with_ids_as_strings() {
    const BIG: i64 = 9_007_199_254_740_993;
    let rows: String =
        (0..600).map(|n| format!("{},{BIG},post {n},2020-01-01T00:00:00Z\n", BIG + n)).collect();
    let files = csv_folder(&[
        ("users.csv", &format!("uid,name\n{BIG},ann\n7,bob\n")),
        ("posts.csv", &format!("tid,uid,content,timeline\n{rows}")),
    ]);
    let db = TestDatabase::new().await;
    db.run(&["import", files.path().to_str().unwrap()]).await.succeeds();
    let app = TestApp::on(db, &[]).await;
    let [ann, bob] = app.actors(["ann", "bob"]).await;
    bob.post_for("ONLY_ME", "@ann a secret").await;
    ann.try_report("Post", bob.post("bob's words").await, "rude").await.accepted();

    assert_eq!(app.node.get("/export").send().await.unwrap().status(), 401);
    let response = app.node.get("/export").bearer_auth(ann.token.unwrap()).send().await.unwrap();
    assert!(
        response.content_length().is_none()
            && response.headers()["content-disposition"].as_bytes().starts_with(b"attachment")
    );
    let downloaded: Value = response.json().await.unwrap();
    let written = app.db.run(&["export", "--user", "ann"]).await.succeeds();
    assert_eq!(downloaded, serde_json::from_str::<Value>(&written).unwrap());
    assert_eq!(downloaded["posts"][599]["tid"], (BIG + 599).to_string());
    assert_eq!(downloaded["mentions"], Value::Array(Vec::new()));
    assert!(!downloaded.to_string().contains("bob's words"));
}

#[tokio::test]
async fn a_key_and_the_command_fetch_a_suspended_user_s_data_by_their_external_id() {
    let (app, key) = TestApp::with_key(&[]).await;
    let (ann, bob) = (key.upsert("app/7", "ann").await, app.register("bob").await);
    ann.post_for("ONLY_ME", "mine").await;
    key.mutate("suspendUser", json!({ "externalId": "app/7" }), "").await.accepted();
    let fetch = |by: &Actor, whose| {
        app.node.get(&format!("/export?{whose}")).bearer_auth(by.token.as_ref().unwrap())
    };

    let written = app.db.run(&["export", "--user", "app/7", "--external-id"]).await.succeeds();
    app.db.run(&["export", "--external-id", "7"]).await.fails_with("--user ID");
    for whose in ["externalId=app%2F7", "userId=1"] {
        let fetched = answer(fetch(&key, whose), 200).await.0;
        assert_eq!(fetched["posts"][0]["content"], "mine");
        assert_eq!(fetched, written.parse::<Value>().unwrap());
    }
    for stranger in [bob, app.key("act,events,moderate").await] {
        answer(fetch(&stranger, "userId=1"), 403).await.fails_with("FORBIDDEN");
    }
    for whose in ["externalid=7", "externalId=8", "userId=99", "userId=1&externalId=app%2F7"] {
        answer(fetch(&key, whose), 400).await.fails_with("BAD_USER_INPUT");
    }
}

async fn download(app: &TestApp) -> Value {
    let [ann] = app.actors(["ann"]).await;
    let response = app.node.get("/export").bearer_auth(ann.token.unwrap()).send().await.unwrap();
    response.json().await.unwrap()
}

#[tokio::test]
async fn posts_come_once_each_in_the_order_of_their_authors_index() {
    let mut community = Community::of(&["ann", "bob"]);
    // Later ids are older, and a page ends among posts of one time.
    (0..900).for_each(|n| _ = community.post(1 + n % 3 / 2, "hi", second(3 - n / 400)));
    let app = TestApp::with(&community, &[]).await;
    app.db.execute("UPDATE posts SET state = 1 WHERE tid % 7 = 0").await;

    let in_order = "SELECT tid FROM posts WHERE uid = 1 ORDER BY state, timeline, tid";
    let expected = app.db.ints(in_order).await;
    assert_eq!(expected.len(), 600);
    assert_eq!(numbers(&download(&app).await["posts"], "tid"), expected);
}

#[tokio::test]
async fn large_rows_are_read_a_few_at_a_time() {
    const TURNS: &str = "tidings_slow_reads_total";
    let mut community = Community::of(&["ann"]);
    (0..12).for_each(|n| _ = community.post(1, "hi", second(n)));
    let app = TestApp::with(&community, &[]).await;
    download(&app).await;
    let for_one_page = app.node.metric(TURNS).await;

    // Two fit in a page, and the last is larger than one.
    app.db.execute(&format!("UPDATE posts SET content = '{}'", "é".repeat(200_000))).await;
    let largest = "a".repeat(1_100_000);
    app.db.execute(&format!("UPDATE posts SET content = '{largest}' WHERE tid = 12")).await;

    assert_eq!(numbers(&download(&app).await["posts"], "tid"), Vec::from_iter(1..=12));
    assert_eq!(app.node.metric(TURNS).await - for_one_page, for_one_page + 6);
}
