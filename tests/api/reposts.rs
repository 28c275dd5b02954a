//! Reposts and their chains.

use serde_json::json;

use crate::support::{List, TestApp};

#[tokio::test]
async fn a_chain_points_at_its_original_and_remembers_the_way() {
    let (_app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let original = ann.post("original").await;
    let first = bob.repost(original, "好").await;
    let second = cyd.repost(first, "yes//@bob:好").await;
    let third = ann.repost(second, "").await;

    let fields = "srcPost { tid } viaPost { tid } repostPrefill repostCount";
    let link = |tid: Option<i64>| tid.map(|tid| json!({ "tid": tid.to_string() }));
    for (tid, source, via, prefill, reposts) in [
        (original, None, None, "", vec![third, second, first]),
        (first, Some(original), None, "//@bob:好", vec![second]),
        (second, Some(original), Some(first), "//@cyd:yes//@bob:好", vec![third]),
        (third, Some(original), Some(second), "//@ann:", vec![]),
    ] {
        assert_eq!(
            ann.fetch("post", tid, fields).await,
            json!({ "srcPost": link(source), "viaPost": link(via), "repostPrefill": prefill, "repostCount": reposts.len() }),
        );
        assert_eq!(ann.first_page(List::Reposts(tid)).await.tids, reposts);
    }
}

#[tokio::test]
async fn a_repost_links_its_own_text_and_not_its_sources() {
    let (_app, [ann, bob, _]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let original = ann.post("#old# @bob").await;

    let repost = bob.repost(original, "#new#//@cyd:hello").await;

    assert_eq!(
        bob.fetch("post", repost, "topics { title } mentionedUsers { name }").await,
        json!({ "topics": [{ "title": "new" }], "mentionedUsers": [{ "name": "cyd" }] }),
    );
    assert_eq!(bob.first_page(List::Mentions(bob.uid())).await.tids, [original]);
}

#[tokio::test]
async fn a_deleted_source_does_not_break_the_page() {
    let (mut app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    bob.repost(ann.post("original").await, "look").await;
    let home = async || {
        let fields =
            "timeline { nodes { content srcPost { unavailable content author { name } } } }";
        bob.fetch("user", bob.uid(), fields).await["timeline"]["nodes"].take()
    };
    assert_eq!(home().await[0]["srcPost"]["content"], "original");

    ann.delete(1).await;

    let expected = json!([{ "content": "look", "srcPost": { "unavailable": "DELETED", "content": "", "author": null } }]);
    assert_eq!(home().await, expected);
    app.node.restart().await;
    assert_eq!(home().await, expected);
}

#[tokio::test]
async fn nothing_in_a_chain_can_be_reposted_once_its_original_is_gone() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let original = ann.post("original").await;
    let repost = bob.repost(original, "").await;
    ann.delete(original).await;
    let before = app.db.dump().await;

    for tid in [original, repost] {
        bob.try_repost(tid, "again").await.refused("NOT_FOUND");
    }

    assert_eq!(app.db.dump().await, before);
}

#[tokio::test]
async fn deleting_a_link_of_a_chain_keeps_the_rest() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let original = ann.post("original").await;
    let middle = bob.repost(original, "middle").await;
    let end = ann.repost(middle, "end").await;
    assert_eq!(ann.first_page(List::Reposts(original)).await.tids, [end, middle]);

    bob.delete(middle).await;

    assert_eq!(ann.first_page(List::Reposts(original)).await.tids, [end]);
    assert_eq!(
        ann.fetch("post", end, "srcPost { repostCount } viaPost { unavailable repostPrefill }")
            .await,
        json!({ "srcPost": { "repostCount": 1 }, "viaPost": { "unavailable": "DELETED", "repostPrefill": "" } }),
    );
}
