//! Creating, finding and deleting posts.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{List, TestApp, rfc3339};

#[tokio::test]
async fn a_new_post_comes_back_whole_with_its_edge() {
    let (app, [ann, _]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let fields = "edge { cursor node { tid } } post {
        tid content createdAt unavailable srcPost { tid } repostPrefill
        author { name postCount lastPostAt } topics { title total } mentionedUsers { name }
    }";

    let payload =
        ann.mutate("createPost", json!({ "content": "#早安# 🌅 @bob" }), fields).await.accepted();

    let time = rfc3339(app.db.int("SELECT timeline FROM posts").await);
    let page = ann.first_page(List::Home(ann.uid())).await;
    assert_eq!(
        payload,
        json!({
            "edge": { "cursor": format!("{}.new", page.start().unwrap()), "node": { "tid": "1" } },
            "post": {
                "tid": "1", "content": "#早安# 🌅 @bob", "createdAt": time, "unavailable": null,
                "srcPost": null, "repostPrefill": "",
                "author": { "name": "ann", "postCount": 1, "lastPostAt": time },
                "topics": [{ "title": "早安", "total": 1 }], "mentionedUsers": [{ "name": "bob" }],
            },
        }),
    );
}

#[tokio::test]
async fn no_one_can_resume_from_their_new_post_and_miss_those_just_before_it() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let unseen = ann.post("from another device").await.to_string();
    let made =
        ann.mutate("createPost", json!({ "content": "hi" }), "edge { cursor }").await.accepted();
    let cursor = &made["edge"]["cursor"];

    for field in [
        format!("timeline(before: {cursor}) {{ syncCursor }}"),
        format!("newTimelinePosts(since: {cursor}) {{ count }}"),
    ] {
        let refusal =
            ann.send(&format!("{{ viewer {{ {field} }} }}")).await.fails_with("BAD_USER_INPUT");
        assert!(refusal.contains("syncCursor"), "{refusal}");
    }
    let older = ann.own(&format!("timeline(after: {cursor}) {{ nodes {{ tid }} }}")).await;
    assert_eq!(older["timeline"]["nodes"], json!([{ "tid": unseen }]));
}

#[tokio::test]
async fn each_mutation_in_a_request_sees_the_one_before() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let create =
        r#"createPost(input: { content: "text" }) { post { author { posts { nodes { tid } } } } }"#;

    let data = ann.query(&format!("mutation {{ one: {create} two: {create} }}")).await;

    assert_eq!(data["one"]["post"]["author"]["posts"]["nodes"], json!([{ "tid": "1" }]));
    assert_eq!(
        data["two"]["post"]["author"]["posts"]["nodes"],
        json!([{ "tid": "2" }, { "tid": "1" }])
    );
}

#[tokio::test]
async fn global_ids_tell_rows_with_the_same_number_apart() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("#news#").await;

    for (field, typename) in [("user", "User"), ("post", "Post"), ("topic", "Topic")] {
        let id = &ann.fetch(field, 1, "id").await["id"];
        let data = ann
            .query(&format!(
                "{{ node(id: {id}) {{ __typename id }} own: {field}(id: {id}) {{ id }} }}"
            ))
            .await;
        assert_eq!(
            data,
            json!({ "node": { "__typename": typename, "id": id }, "own": { "id": id } })
        );
    }
}

#[tokio::test]
async fn only_the_author_deletes_a_post() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let tid = ann.post("mine").await;
    let before = app.db.dump().await;

    bob.try_delete(tid).await.refused("NOT_ALLOWED");

    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn a_deleted_post_is_a_tombstone_and_its_id_is_not_reused() {
    let (mut app, [ann, _]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let tid = ann.post("a secret #news# @bob").await;
    let post = "unavailable author { name } content segments { text } topics { title } mentionedUsers { name }";
    assert_eq!(ann.fetch("post", tid, post).await["content"], "a secret #news# @bob");

    let fields = format!(
        "post {{ {post} }} viewer {{ postCount lastPostAt }} topics {{ title total lastPostAt }}"
    );
    let payload =
        ann.mutate("deletePost", json!({ "postId": tid.to_string() }), &fields).await.accepted();

    let tombstone = json!({
        "unavailable": "DELETED", "author": null, "content": "", "segments": [], "topics": [], "mentionedUsers": [],
    });
    assert_eq!(
        payload,
        json!({
            "post": tombstone,
            "viewer": { "postCount": 0, "lastPostAt": null },
            "topics": [{ "title": "news", "total": 0, "lastPostAt": null }],
        }),
    );
    assert!(!app.db.dump().await.concat().contains("secret"));
    app.node.restart().await;
    assert_eq!(ann.fetch("post", tid, post).await, tombstone);
    assert!(ann.post("another").await > tid);
}

#[tokio::test]
async fn a_counter_does_not_drift_on_a_repeated_delete() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let original = ann.post("#news#").await;
    ann.repost(original, "#news#").await;
    let doomed = ann.repost(original, "#news#").await;
    let counters = async || {
        ann.fetch("post", original, "repostCount author { postCount } topics { total }").await
    };
    assert_eq!(
        counters().await,
        json!({ "repostCount": 2, "author": { "postCount": 3 }, "topics": [{ "total": 3 }] })
    );

    join_all((0..5).map(|_| ann.delete(doomed))).await;
    ann.delete(doomed).await;

    assert_eq!(
        counters().await,
        json!({ "repostCount": 1, "author": { "postCount": 2 }, "topics": [{ "total": 2 }] })
    );
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_post_commits_with_its_topics_and_mentions_or_not_at_all() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let before = app.db.dump().await;

    app.db.execute("ALTER TABLE mentions RENAME TO mislaid").await;
    let response = ann
        .send(r##"mutation { createPost(input: { content: "#news# @ann" }) { post { tid } } }"##)
        .await;
    app.db.execute("ALTER TABLE mislaid RENAME TO mentions").await;

    let message = response.fails_with("INTERNAL_SERVER_ERROR");
    assert!(!message.contains("mentions"), "the database's error reached the client: {message}");
    assert_eq!(app.db.dump().await, before);
    let tid = ann.post("#news# @ann").await;
    assert_eq!(ann.first_page(List::Home(ann.uid())).await.tids, [tid]);
    app.db.assert_consistent().await;
}
