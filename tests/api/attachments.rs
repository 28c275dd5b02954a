//! Pictures and videos.

use serde_json::{Value, json};

use crate::support::{Actor, Payload, TestApp, TestDatabase, number};

const FIELDS: &str = "attachments { kind url width height alt }";

async fn post(actor: &Actor, attachments: Value) -> Payload {
    actor
        .mutate("createPost", json!({ "content": "", "attachments": attachments }), "post { tid }")
        .await
}

#[tokio::test]
async fn they_stand_in_for_text_survive_a_restart_and_go_with_their_post() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let video = json!({ "kind": "VIDEO", "url": "http://example.com/v.mp4", "width": 16, "height": 9, "alt": "<b>浪</b>" });
    let tid = number(
        &post(&ann, json!([{ "url": "https://example.com/a.png" }, video])).await.accepted()["post"]
            ["tid"],
    );

    app.node.restart().await;

    let picture = json!({ "kind": "IMAGE", "url": "https://example.com/a.png", "width": null, "height": null, "alt": "" });
    assert_eq!(ann.fetch("post", tid, FIELDS).await["attachments"], json!([picture, video]));
    ann.delete(tid).await;
    assert_eq!(ann.fetch("post", tid, FIELDS).await["attachments"], json!([]));
    assert_eq!(app.db.count("posts WHERE attachments LIKE '%example%'").await, 0);
}

#[tokio::test]
async fn an_outside_video_takes_a_poster_from_elsewhere_or_from_its_author() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let video = |poster: &str| json!({ "kind": "VIDEO", "url": "https://example.com/v.mp4", "thumbnailUrl": poster });
    let (upload, outside) = (ann.upload_any().await, "https://example.com/p.png");
    post(&bob, video(&upload.url)).await.refused("NOT_FOUND");
    post(&ann, video("javascript:alert(1)")).await.refused("INVALID");
    let tid = number(
        &post(&ann, json!([video(&upload.url), video(outside)])).await.accepted()["post"]["tid"],
    );
    let posters = json!([{ "thumbnailUrl": upload.thumbnail_url, "blurhash": upload.blurhash }, { "thumbnailUrl": outside, "blurhash": null }]);
    assert_eq!(
        bob.fetch("post", tid, "attachments { thumbnailUrl blurhash }").await["attachments"],
        posters
    );
    app.db.assert_consistent().await;

    let (folder, copy) = (tempfile::TempDir::new().unwrap(), TestDatabase::new().await);
    app.db.run(&["export", "--plain", folder.path().to_str().unwrap()]).await.succeeds();
    copy.run(&["import", folder.path().to_str().unwrap()]).await.succeeds();
    assert_eq!(
        copy.count("posts WHERE attachments LIKE '%v.mp4%_thumb.jpg%v.mp4%p.png%'").await,
        1
    );
    copy.assert_consistent().await;
    ann.delete(tid).await;
    assert!(!app.node.serves(&upload).await);
}

#[tokio::test]
async fn unfit_ones_are_refused() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let good = json!({ "url": "https://example.com/a.png" });
    for (attachments, code) in [
        (json!([]), "BLANK"),
        (json!(vec![&good; 19]), "TOO_LONG"),
        (json!([{ "url": "javascript:alert(1)" }]), "INVALID"),
        (json!([{ "url": "data:image/png;base64,AAAA" }]), "INVALID"),
        (json!([{ "url": "https://user:secret@example.com/" }]), "INVALID"),
        (json!([{ "url": format!("https://example.com/{}", "a".repeat(2048)) }]), "TOO_LONG"),
        (json!([{ "url": "https://example.com/", "width": 0 }]), "INVALID"),
    ] {
        post(&ann, attachments).await.refused(code);
    }
    assert_eq!(app.db.count("posts").await, 0);
    post(&ann, json!(vec![&good; 18])).await.accepted();
}
