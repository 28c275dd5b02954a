//! Trending topics.

use serde_json::{Value, json};

use crate::support::{Community, TestApp, eventually, second};

#[tokio::test]
async fn a_trend_is_many_recent_authors_and_never_one() {
    let mut community = Community::of(&["ann", "bob", "cyd"]);
    for uid in 1..=3 {
        community.post(uid, "#old#", second(uid));
    }
    let app = TestApp::with(&community, &[]).await;
    let [ann, bob, cyd] = app.actors(["ann", "bob", "cyd"]).await;
    let becomes = async |expected: &[(&str, u32)]| {
        let trend = |(title, authors): &(&str, u32)| json!({ "topic": { "title": title }, "authorCount": authors });
        let expected: Value = expected.iter().map(trend).collect();
        let query = "{ trends { topic { title } authorCount } }";
        eventually(&format!("the trends are {expected}"), async || {
            ann.query(query).await["trends"] == expected
        })
        .await;
    };

    ann.post_many(10, "#spam# #two# #three#").await;
    let bobs = bob.post("#two# #three#").await;
    cyd.post("#three#").await;
    becomes(&[("three", 3), ("two", 2)]).await;

    bob.delete(bobs).await;
    becomes(&[("three", 2)]).await;

    app.db.run(&["admin", "grant", "ann"]).await.succeeds();
    eventually("ann is an admin", async || {
        ann.fetch("user", 1, "isAdmin").await["isAdmin"] == true
    })
    .await;
    ann.on_user("suspendUser", 3).await;
    becomes(&[]).await;
}
