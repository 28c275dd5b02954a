//! `serve --demo`.

use serde_json::json;

use crate::support::{Actor, Community, List, TestApp, number};

#[tokio::test]
async fn the_printed_login_opens_a_lively_community() {
    let mut app = TestApp::empty(&["--demo"]).await;
    let login = app.node.process.line_after("Demo login: name ").await;
    let (name, password) = login.split_once(", password ").unwrap();

    let input = json!({ "name": name, "password": password });
    let payload = app.anonymous().mutate("login", input, "token user { uid }").await.accepted();

    let demo = Actor::bearing(&app.node, payload["token"].as_str().unwrap());
    let uid = number(&payload["user"]["uid"]);
    let home = demo.read_all(List::Home(uid), 20).await;
    assert!(home.len() > 20, "the timeline should have a second page");
    assert_eq!(
        home,
        Vec::from_iter(app.db.feed(List::Home(uid), Some(uid)).await.iter().map(|it| it.1))
    );
    let joined = demo.own("communities { nodes { isPrivate } }").await;
    assert_eq!(
        joined["communities"]["nodes"],
        json!([{ "isPrivate": true }, { "isPrivate": false }])
    );
    assert!(!demo.first_page(List::Mentions(uid)).await.tids.is_empty());
    assert!(app.db.count("topics").await > 0);
    for rows in ["votes", "errands", "likes WHERE mark > 0", "submissions WHERE status = 3"] {
        assert!(app.db.count(rows).await > 0, "{rows}");
    }
    assert!(app.db.count("posts WHERE src_tid IS NOT NULL").await > 0);

    let tid = demo.post("Hello").await;
    assert_eq!(demo.first_page(List::Home(uid)).await.tids[0], tid);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_restart_does_not_add_the_demo_again() {
    let mut app = TestApp::empty(&["--demo"]).await;
    app.node.process.line_after("Demo login: ").await;
    let before = app.db.dump().await;

    app.node.restart().await;

    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn a_database_in_use_gets_no_demo_account() {
    let mut app = TestApp::with(&Community::of(&["ann"]), &["--demo"]).await;
    app.anonymous().query("{ __typename }").await;

    app.node.process.terminate();

    assert!(!app.node.process.finish().await.succeeds().contains("Demo login"));
    assert_eq!((app.db.count("users").await, app.db.count("passwords").await), (1, 0));
}

#[tokio::test]
async fn the_published_password_works_only_with_the_flag() {
    let app = TestApp::empty(&["--demo"]).await;
    let token = app.anonymous().try_login("demo", "tidings-demo").await.accepted()["token"].take();
    drop(app.node);

    let app = TestApp::on(app.db, &[]).await;
    app.anonymous().try_login("demo", "tidings-demo").await.refused("WRONG_CREDENTIALS");
    Actor::bearing(&app.node, token.as_str().unwrap()).assert_locked_out("UNAUTHENTICATED").await;
    drop(app.node);

    let app = TestApp::on(app.db, &["--demo"]).await;
    app.anonymous().try_login("demo", "tidings-demo").await.accepted();
}
