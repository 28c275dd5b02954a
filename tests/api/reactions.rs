//! Likes with an emoji.

use serde_json::{Value, json};

use crate::support::{Actor, Process, TestApp, numbers, tidings};

const FIELDS: &str = "likeCount viewerReaction reactions { emoji count }";

fn counts(all: &[(&str, i32)]) -> Value {
    all.iter().map(|(emoji, count)| json!({ "emoji": emoji, "count": count })).collect()
}

async fn likers(viewer: &Actor, tid: i64, emoji: &str) -> Vec<i64> {
    let query =
        format!(r#"post(id: {tid}) {{ likers(emoji: "{emoji}", first: 2, after: $after) $PAGE }}"#);
    numbers(&viewer.walk(&query, "uid").await.into(), "uid")
}

#[tokio::test]
async fn another_emoji_changes_a_reaction_and_notifies_no_one_again() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let key = app.key("events").await;
    let tid = ann.post("hello").await;
    bob.react(tid, "❤").await;
    cyd.like(tid).await;
    ann.mark_read("NOTIFICATIONS", None).await;
    assert_eq!(
        bob.fetch("post", tid, FIELDS).await,
        json!({ "likeCount": 2, "viewerReaction": "❤️", "reactions": counts(&[("👍", 1), ("❤️", 1)]) })
    );

    bob.react(tid, "❤\u{fe0f}").await;
    bob.react(tid, "😂").await;
    bob.like(tid).await;
    ann.react(tid, "😂").await;
    assert_eq!(
        bob.fetch("post", tid, FIELDS).await,
        json!({ "likeCount": 3, "viewerReaction": "😂", "reactions": counts(&[("😂", 2), ("👍", 1)]) })
    );
    assert_eq!(ann.badges().await[2], 0);
    assert_eq!(
        ann.own("notifications { nodes { emoji } } notificationGroups { nodes { reactions { emoji count } } }").await,
        json!({
            "notifications": { "nodes": [{ "emoji": "👍" }, { "emoji": "😂" }] },
            "notificationGroups": { "nodes": [{ "reactions": counts(&[("👍", 1), ("😂", 1)]) }] },
        })
    );

    bob.unlike(tid).await;
    let events = key.nodes("events", "kind emoji").await;
    let lines = events.as_array().unwrap().iter().map(|it| {
        format!("{} {}", it["kind"].as_str().unwrap(), it["emoji"].as_str().unwrap_or("-"))
    });
    assert_eq!(
        Vec::from_iter(lines).join(", "),
        "POST_CREATED -, LIKED ❤️, NOTIFIED ❤️, LIKED 👍, NOTIFIED 👍, REACTION_CHANGED 😂, LIKED 😂, UNLIKED 😂"
    );
    for stranger in ["🎉", "like", "", "👍👍"] {
        assert_eq!(bob.try_react(tid, stranger).await.refused("INVALID")["field"], "emoji");
    }
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn likers_are_paged_by_emoji_and_keep_their_places() {
    let (_app, users) =
        TestApp::with_users(["u1", "u2", "u3", "u4", "u5", "u6", "u7"], &["--window-size", "2"])
            .await;
    let tid = users[0].post("hello").await;
    for (user, emoji) in users.iter().zip(["😮", "👍", "😮", "👍", "👍", "😮", "👍"])
    {
        user.react(tid, emoji).await;
    }
    assert_eq!(likers(&users[0], tid, "😮").await, [6, 3, 1]);
    users[6].react(tid, "😮").await;
    users[1].react(tid, "😮").await;
    assert_eq!(likers(&users[0], tid, "😮").await, [7, 6, 3, 2, 1]);
    assert_eq!(likers(&users[0], tid, "👍\u{fe0f}").await, [5, 4]);
    for none in ["😡", "nonsense"] {
        assert!(likers(&users[0], tid, none).await.is_empty());
    }
}

#[tokio::test]
async fn what_is_taken_off_the_list_keeps_its_counts() {
    let (mut app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    let tid = ann.post("hello").await;
    ann.like(tid).await;
    bob.react(tid, "😢").await;
    app.node.add_flags(&["--reactions", "❤,🎉"]).await;
    cyd.like(tid).await;
    bob.like(tid).await;
    bob.try_react(tid, "👍").await.refused("INVALID");
    assert_eq!(
        bob.query("{ instance { reactions } }").await["instance"]["reactions"],
        json!(["❤️", "🎉"])
    );
    assert_eq!(
        bob.fetch("post", tid, FIELDS).await,
        json!({ "likeCount": 3, "viewerReaction": "😢", "reactions": counts(&[("👍", 1), ("😢", 1), ("❤️", 1)]) })
    );
}

#[tokio::test]
async fn a_bad_list_is_refused_with_its_cause() {
    let seventeen = Vec::from_iter(('😀'..='😐').map(String::from)).join(",");
    for (list, cause) in [
        ("❤,❤\u{fe0f}", "twice"),
        ("👍❤", "not one emoji"),
        ("", "from 1 to 16"),
        (&seventeen, "from 1 to 16"),
    ] {
        Process::run(&mut tidings(&["serve", "--reactions", list])).await.fails_with(cause);
    }
}
