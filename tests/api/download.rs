//! A user's own data, over HTTP.

use serde_json::Value;

use crate::support::{TestApp, TestDatabase, csv_folder};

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
    let written = async |flags: &[&str]| -> Value {
        serde_json::from_str(
            &app.db.run(&[&["export", "--user", "ann"], flags].concat()).await.succeeds(),
        )
        .unwrap()
    };
    assert_eq!(downloaded, written(&["--string-ids"]).await);
    assert_eq!(downloaded["posts"][599]["tid"], (BIG + 599).to_string());
    assert_eq!(downloaded["mentions"], Value::Array(Vec::new()));
    assert!(!downloaded.to_string().contains("bob's words"));
    assert_eq!(written(&[]).await["posts"][0]["tid"], BIG);
}
