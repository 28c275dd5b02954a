//! Whom a user hears from, groups that are read alone, and the notifications of comments' likes and of edits.

use serde_json::json;

use crate::support::{Actor, List, TestApp, eventually};

#[tokio::test]
async fn each_kind_is_heard_from_everyone_the_followed_or_no_one() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let key = app.key("events").await;
    ann.follow(bob.uid()).await;
    ann.prefer("LIKE", "NOBODY").await;
    ann.prefer("MENTION", "FOLLOWED").await;
    ann.prefer("COMMENT", "FOLLOWED").await;
    let tid = ann.post("mine").await;
    for other in [&bob, &cyd] {
        other.like(tid).await;
        other.comment(tid, None, "hm").await;
        other.post("@ann").await;
    }
    cyd.repost(tid, "").await;
    assert_eq!(ann.inbox().await, ["REPOST by cyd", "MENTION by bob", "COMMENT by bob"]);
    assert_eq!(ann.badges().await, [1, 1, 3]);
    assert_eq!(ann.first_page(List::Mentions(ann.uid())).await.tids.len(), 1);
    let events = key.nodes("events(first: 100)", "kind").await;
    assert_eq!(
        events.as_array().unwrap().iter().filter(|it| it["kind"] == "NOTIFIED").count(),
        4,
        "and bob's follower"
    );

    let viewer = ann.own("notificationPreferences { kind from }").await;
    let chosen = viewer["notificationPreferences"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["from"] != "EVERYONE");
    assert_eq!(
        Vec::from_iter(chosen.map(|it| it["kind"].as_str().unwrap())),
        ["MENTION", "COMMENT", "LIKE"]
    );
}

#[tokio::test]
async fn a_group_is_read_alone_and_without_what_has_joined_it_since() {
    let (mut app, [ann, bob, cyd, dee]) =
        TestApp::with_users(["ann", "bob", "cyd", "dee"], &[]).await;
    let tid = ann.post("mine").await;
    bob.like(tid).await;
    bob.follow(ann.uid()).await;
    cyd.like(tid).await;
    let groups = async |fields: &str| {
        ann.own(&format!("notificationGroups {{ nodes {{ {fields} }} }}")).await["notificationGroups"]["nodes"].take()
    };
    let input = json!({ "groupId": groups("id").await[0]["id"] });
    dee.like(tid).await;
    bob.mutate("markGroupRead", input.clone(), "").await.accepted();
    assert_eq!(ann.badges().await[2], 4, "only its recipient reads it");
    ann.mutate("markGroupRead", input, "").await.accepted();
    assert_eq!(
        groups("count unreadCount isRead").await[0],
        json!({ "count": 3, "unreadCount": 1, "isRead": false })
    );
    ann.mutate("markGroupRead", json!({ "groupId": groups("id").await[0]["id"] }), "")
        .await
        .accepted();
    app.node.restart().await;
    assert_eq!(
        groups("kind isRead").await,
        json!([{ "kind": "LIKE", "isRead": true }, { "kind": "FOLLOW", "isRead": false }])
    );
    assert_eq!(ann.badges().await[2], 1);
}

#[tokio::test]
async fn a_like_of_a_comment_tells_its_author_once() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let comment = bob.comment(ann.post("mine").await, None, "hm").await;
    let set =
        async |user: &Actor, mutation| user.try_on_comment(mutation, &comment).await.accepted();
    set(&bob, "likeComment").await;
    set(&cyd, "likeComment").await;
    assert_eq!(bob.inbox().await, ["COMMENT_LIKE by cyd"]);
    bob.mark_read("NOTIFICATIONS", None).await;
    set(&cyd, "unlikeComment").await;
    assert_eq!(bob.inbox().await.len(), 0);
    set(&cyd, "likeComment").await;
    assert_eq!((bob.inbox().await.len(), bob.badges().await[2]), (1, 0));
    bob.delete_comment(&comment).await;
    assert_eq!(bob.inbox().await.len(), 0);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn an_edit_tells_those_who_reposted_with_words_of_their_own_once() {
    let (app, [ann, bob, cyd, dee]) = TestApp::with_users(["ann", "bob", "cyd", "dee"], &[]).await;
    let tid = ann.post("mine").await;
    let via = bob.repost(tid, "I agree").await;
    bob.repost(tid, "I still agree").await;
    cyd.repost(tid, "").await;
    dee.repost(via, "//@bob: I agree").await;
    for text in ["changed", "changed again"] {
        ann.edit(tid, text).await;
        eventually("reposters are told", async || app.db.count("errands").await == 0).await;
        bob.mark_read("HOME", None).await;
        assert_eq!(bob.inbox().await, ["EDIT by ann", "REPOST by dee"]);
    }
    assert_eq!(cyd.inbox().await.len() + dee.inbox().await.len(), 0);
    app.db.assert_consistent().await;
}
