//! Bad input gets a message that names the cause, and changes nothing.

use reqwest::Method;
use serde_json::json;

use crate::support::{List, TestApp};

#[tokio::test]
async fn unfit_text_is_refused() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let original = ann.post("original").await;
    let before = app.db.dump().await;

    for blank in ["", " \n\t", "\u{3000}"] {
        assert_eq!(ann.try_post(blank).await.refused("BLANK")["field"], "content");
    }
    // The second is 3,000 characters to a reader, but more than 64 KiB.
    for (content, code) in [
        ("x".repeat(5001), "TOO_LONG"),
        ("👨‍👩‍👧‍👦".repeat(3000), "TOO_LONG"),
        ("#a# \0".into(), "INVALID"),
        ("bell \u{7}".into(), "INVALID"),
    ] {
        assert_eq!(ann.try_post(&content).await.refused(code)["field"], "content");
        assert_eq!(ann.try_repost(original, &content).await.refused(code)["field"], "content");
    }
    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn an_unknown_id_is_null_in_a_query() {
    let app = TestApp::empty(&[]).await;

    let data = app
        .anonymous()
        .query(
            r#"{
        user(id: "9") { id }
        post(id: "9223372036854775807") { id }
        topic(id: "9") { id }
        named: user(name: "no\u0000body") { id }
        titled: topic(title: "no\u0000thing") { id }
    }"#,
        )
        .await;

    assert_eq!(
        data,
        json!({ "user": null, "post": null, "topic": null, "named": null, "titled": null })
    );
}

#[tokio::test]
async fn an_unknown_id_is_not_found_in_a_mutation() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let before = app.db.dump().await;

    assert_eq!(ann.try_repost(9, "#topic#").await.refused("NOT_FOUND")["field"], "postId");
    assert_eq!(ann.try_delete(9).await.refused("NOT_FOUND")["field"], "postId");
    assert_eq!(ann.try_follow(9).await.refused("NOT_FOUND")["field"], "userId");
    assert_eq!(ann.try_unfollow(9).await.refused("NOT_FOUND")["field"], "userId");
    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn malformed_ids_are_refused() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;

    for id in ["", "not an id", "99999999999999999999", "一"] {
        for field in ["node", "user", "post", "topic"] {
            ann.send(&format!(r#"{{ {field}(id: "{id}") {{ id }} }}"#))
                .await
                .fails_with("BAD_USER_INPUT");
        }
        let mutation = format!(
            r#"mutation {{ deletePost(input: {{ postId: "{id}" }}) {{ post {{ id }} }} }}"#
        );
        ann.send(&mutation).await.fails_with("BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn the_id_of_a_user_does_not_name_the_post_with_the_same_number() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    assert_eq!(ann.post("hello").await, ann.uid());
    let id = &ann.fetch("user", ann.uid(), "id").await["id"];

    let mutation =
        format!("mutation {{ deletePost(input: {{ postId: {id} }}) {{ post {{ id }} }} }}");
    ann.send(&mutation).await.fails_with("BAD_USER_INPUT");

    assert_eq!(app.db.tids(List::Public).await, [1]);
}

#[tokio::test]
async fn a_look_up_takes_exactly_one_argument() {
    let app = TestApp::empty(&[]).await;

    for field in ["user", "topic", r#"user(id: "1", name: "ann")"#, r#"topic(id: "1", title: "a")"#]
    {
        app.anonymous().send(&format!("{{ {field} {{ id }} }}")).await.fails_with("BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn bad_paging_names_the_argument_at_fault() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("hello").await;
    let cursor = json!(ann.first_page(List::Public).await.end());

    for (arguments, cause) in [
        ("first: -1".to_owned(), "first"),
        ("first: 101".to_owned(), "100"),
        ("last: -1".to_owned(), "last"),
        ("last: 101".to_owned(), "100"),
        ("first: 1, last: 1".to_owned(), "last"),
        (format!("first: 1, before: {cursor}"), "before"),
        (format!("last: 1, after: {cursor}"), "after"),
        (format!("after: {cursor}, before: {cursor}"), "before"),
        (r#"after: "broken""#.to_owned(), "cursor"),
        (r#"last: 1, before: "坏""#.to_owned(), "cursor"),
    ] {
        let query = format!("{{ viewer {{ timeline({arguments}) {{ nodes {{ tid }} }} }} }}");
        let message = ann.send(&query).await.fails_with("BAD_USER_INPUT");
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[tokio::test]
async fn every_kind_of_list_checks_its_arguments() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;

    for query in [
        "{ topics(first: -1) { nodes { id } } }",
        r#"{ topics(after: "broken") { nodes { id } } }"#,
        "{ publicTimeline(first: 101) { nodes { id } } }",
        "{ viewer { following(first: 101) { nodes { id } } } }",
        r#"{ viewer { followers(after: "broken") { nodes { id } } } }"#,
        r#"{ viewer { newTimelinePosts(since: "broken") { count } } }"#,
    ] {
        ann.send(query).await.fails_with("BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn a_body_that_is_not_json_is_a_client_error() {
    let app = TestApp::empty(&[]).await;

    let request = app.node.endpoint.request(Method::POST, "/graphql");
    let response = request.header("content-type", "application/json").body("{").send().await;

    assert_eq!(response.unwrap().status(), 400);
}
