//! Comments: under a post, and nowhere else.

use serde_json::json;

use crate::support::{List, TestApp};

#[tokio::test]
async fn a_comment_is_in_no_timeline_but_notifies() {
    let (_app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let tid = ann.post("hello").await;

    bob.comment(tid, None, "look, @cyd").await;

    let post = cyd.fetch("post", tid, "commentCount comments { nodes { content } }").await;
    let comments = json!({ "nodes": [{ "content": "look, @cyd" }] });
    assert_eq!(post, json!({ "commentCount": 1, "comments": comments }));
    assert_eq!(cyd.first_page(List::Public).await.tids, [tid]);
    for list in [List::Home(bob.uid()), List::Authored(bob.uid()), List::Mentions(cyd.uid())] {
        assert!(cyd.first_page(list).await.tids.is_empty(), "{list:?}");
    }
    assert_eq!(ann.inbox().await, ["COMMENT by bob"]);
    assert_eq!(cyd.inbox().await, ["MENTION by bob"]);
    assert_eq!(cyd.badges().await, [0, 0, 1]);
}

#[tokio::test]
async fn replies_survive_their_parent() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let tid = ann.post("hello").await;
    let parent = bob.comment(tid, None, "question").await;
    cyd.comment(tid, Some(&parent), "answer").await;
    let fields = "commentCount comments { nodes {
        content replyTo { unavailable content author { name } replies { nodes { content } } }
    } }";
    assert_eq!(ann.fetch("post", tid, fields).await["commentCount"], 2);

    bob.delete_comment(&parent).await;

    let tombstone = json!({
        "unavailable": "DELETED", "content": "", "author": null,
        "replies": { "nodes": [{ "content": "answer" }] },
    });
    let comments = json!({ "nodes": [{ "content": "answer", "replyTo": tombstone }] });
    let expected = json!({ "commentCount": 1, "comments": comments });
    assert_eq!(ann.fetch("post", tid, fields).await, expected);
    cyd.try_comment(tid, Some(&parent), "too late").await.refused("NOT_FOUND");
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_reply_stays_under_its_parents_post_and_respects_blocks() {
    let (_app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let (tid, other) = (ann.post("one").await, ann.post("another").await);
    let parent = bob.comment(tid, None, "question").await;

    cyd.try_comment(other, Some(&parent), "answer").await.refused("NOT_FOUND");
    bob.on_user("blockUser", cyd.uid()).await;
    cyd.try_comment(tid, Some(&parent), "answer").await.refused("NOT_ALLOWED");
}

#[tokio::test]
async fn the_posts_author_may_delete_a_comment_and_twice_changes_nothing() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let tid = ann.post("hello").await;
    let comment = bob.comment(tid, None, "rude").await;
    cyd.try_delete_comment(&comment).await.refused("NOT_ALLOWED");

    ann.delete_comment(&comment).await;
    let deleted = app.db.dump().await;
    bob.delete_comment(&comment).await;

    assert_eq!(app.db.dump().await, deleted);
    assert_eq!(deleted.iter().find(|row| row.contains("rude")), None);
    assert_eq!(cyd.fetch("post", tid, "commentCount").await["commentCount"], 0);
}

#[tokio::test]
async fn a_retried_comment_is_made_once_even_across_a_restart() {
    let (mut app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let tid = ann.post("hello").await;
    let send = async |key: &str| {
        let input = json!({ "postId": tid.to_string(), "content": "hi", "idempotencyKey": key });
        bob.mutate("createComment", input, "comment { id }").await.accepted()
    };

    let (first, racing) = tokio::join!(send("k"), send("k"));
    assert_eq!(racing, first);
    app.node.restart().await;
    assert_eq!(send("k").await, first);
    assert_eq!(app.db.count("comments").await, 1);
    assert_eq!(ann.inbox().await, ["COMMENT by bob"]);

    assert_ne!(send("another").await, first);
    assert_eq!(ann.fetch("post", tid, "commentCount").await["commentCount"], 2);
}
