//! Timed suspensions, appeals, and hidden topics.

use serde_json::{Value, json};

use crate::support::{Actor, Community, TestApp, eventually, rfc3339};

async fn scene() -> (TestApp, [Actor; 3]) {
    let app = TestApp::with_admin(&Community::of(&["ann", "bob", "root"]), "root", &[]).await;
    let actors = app.actors(["ann", "bob", "root"]).await;
    (app, actors)
}

fn in_millis(millis: i64) -> String {
    rfc3339(jiff::Timestamp::now().as_millisecond() + millis)
}

#[tokio::test]
async fn a_timed_suspension_ends_by_itself_even_after_a_restart() {
    let (mut app, [_, bob, root]) = scene().await;
    app.db.set_password("ann", TestApp::PASSWORD).await.succeeds();
    let [ann] = app.actors(["ann"]).await;
    let suspend = async |uid: i64, until: &str| {
        root.mutate("suspendUser", json!({ "userId": uid, "until": until }), "").await
    };
    suspend(1, &in_millis(-1000)).await.refused("INVALID");
    let tomorrow = in_millis(86_400_000);
    for uid in [1, 2] {
        suspend(uid, &tomorrow).await.accepted();
    }
    let listed = ["2", "1"].map(|uid| json!({ "uid": uid, "suspendedUntil": tomorrow }));
    assert_eq!(root.nodes("suspendedUsers", "uid suspendedUntil").await, json!(listed));
    let refusal = app.anonymous().try_login("ann", TestApp::PASSWORD).await.refused("NOT_ALLOWED");
    assert!(refusal["message"].as_str().unwrap().ends_with(&tomorrow));
    root.try_follow(1).await.refused("NOT_ALLOWED");

    suspend(1, &in_millis(3000)).await.accepted();
    eventually("Ann is back", async || ann.send("{ viewer { id } }").await.0["errors"].is_null())
        .await;
    let told = ann.own("notifications { nodes { moderation { kind } } }").await;
    let kinds = ["RESTORE_USER", "SUSPEND_USER", "SUSPEND_USER"]
        .map(|kind| json!({ "moderation": { "kind": kind } }));
    assert_eq!(told["notifications"]["nodes"], json!(kinds));
    bob.assert_locked_out("FORBIDDEN").await;

    app.db.execute("UPDATE users SET suspended_until = 1 WHERE uid = 2").await;
    app.node.restart().await;
    eventually("Bob is back", async || root.nodes("suspendedUsers", "uid").await == json!([]))
        .await;
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn an_appeal_is_heard_without_publishing_anything() {
    let (_app, [ann, bob, root]) = scene().await;
    ann.mutate("updateProfile", json!({ "bio": "rude bio" }), "").await.accepted();
    ann.post("rude post").await;
    ann.post_for("ONLY_ME", "diary").await;
    let appeal = "bio evidence { content } hiddenPosts { nodes { content evidence { content } } }";
    assert_eq!(
        root.fetch("user", 1, appeal).await,
        json!({ "bio": "rude bio", "evidence": null, "hiddenPosts": { "nodes": [] } })
    );
    root.on_user("suspendUser", 1).await;

    assert_eq!(
        root.fetch("user", 1, appeal).await,
        json!({
            "bio": "", "evidence": { "content": "ann\nrude bio" },
            "hiddenPosts": { "nodes": [{ "content": "", "evidence": { "content": "rude post" } }] },
        })
    );
    assert_eq!(bob.fetch("post", 1, "content").await["content"], "");
}

#[tokio::test]
async fn a_hidden_topic_leaves_trends_lists_and_search_and_comes_back() {
    let (_app, [ann, bob, root]) = scene().await;
    for user in [&ann, &bob] {
        user.post("#bad news# #good news#").await;
    }
    let lists = r#"{ trends { topic { kid } } topics { nodes { kid } } searchTopics(query: "news") { nodes { kid } } }"#;
    let before = ann.query(lists).await;
    let set = async |verb: &str| {
        root.mutate(&format!("{verb}Topic"), json!({ "topicId": 1 }), "topic { isHidden total }")
            .await
            .accepted()["topic"]
            .take()
    };

    assert_eq!(set("hide").await, json!({ "isHidden": true, "total": 2 }));
    let left: Value = json!({ "nodes": [{ "kid": "2" }] });
    assert_eq!(
        ann.query(lists).await,
        json!({ "trends": [{ "topic": { "kid": "2" } }], "topics": left, "searchTopics": left })
    );
    ann.post("#bad news# #good news#").await;
    assert_eq!(root.nodes("hiddenTopics", "kid").await, json!([{ "kid": "1" }]));
    assert_eq!(set("restore").await["isHidden"], false);
    assert_eq!(ann.query(lists).await, before);
}
