//! Top-level comments in each order, and likes of comments.

use serde_json::json;

use crate::support::TestApp;

#[tokio::test]
async fn threads_page_in_each_order_and_their_counts_follow() {
    for flags in [&[][..], &["--window-size", "1"]] {
        let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], flags).await;
        let tid = ann.post("hello").await;
        let mut ids = Vec::new();
        for text in ["a", "b", "c", "d"] {
            ids.push(bob.comment(tid, None, text).await);
        }
        let read = async |order: &str| {
            let query = format!(
                "post(id: {tid}) {{ threads(order: {order}, first: 3, after: $after) $PAGE }}"
            );
            let nodes = ann.walk(&query, "content likeCount replyCount").await;
            Vec::from_iter(nodes.iter().map(|it| {
                format!(
                    "{}{}{}",
                    it["content"].as_str().unwrap(),
                    it["likeCount"],
                    it["replyCount"]
                )
            }))
            .join(" ")
        };
        assert_eq!(read("MOST_LIKED").await, "d00 c00 b00 a00");
        let reply = cyd.comment(tid, Some(&ids[0]), "reply").await;
        for (user, comment) in [(&ann, 1), (&ann, 1), (&cyd, 1), (&ann, 0)] {
            user.try_on_comment("likeComment", &ids[comment]).await.accepted();
        }
        assert_eq!(read("NEWEST").await, "d00 c00 b20 a11");
        assert_eq!(read("OLDEST").await, "a11 b20 c00 d00");
        assert_eq!(read("MOST_LIKED").await, "b20 a11 d00 c00");
        for (from, to) in [("NEWEST", "MOST_LIKED"), ("MOST_LIKED", "NEWEST")] {
            let page = |arguments: String| {
                format!(
                    "{{ post(id: {tid}) {{ threads({arguments}) {{ pageInfo {{ endCursor }} }} }} }}"
                )
            };
            let first = ann.query(&page(format!("order: {from}, first: 1"))).await;
            let cursor = &first["post"]["threads"]["pageInfo"]["endCursor"];
            let response = ann.send(&page(format!("order: {to}, after: {cursor}"))).await;
            assert_eq!(response.0["errors"][0]["extensions"]["code"], "BAD_USER_INPUT");
        }

        cyd.delete_comment(&reply).await;
        bob.delete_comment(&ids[3]).await;
        ann.try_on_comment("likeComment", &ids[3]).await.refused("NOT_FOUND");
        cyd.mutate("deleteAccount", json!({}), "").await.accepted();
        app.db.wait_until_erased(cyd.uid()).await;
        ann.try_on_comment("unlikeComment", &ids[0]).await.accepted();
        assert_eq!(read("MOST_LIKED").await, "b10 c00 a00");
        app.db.assert_consistent().await;

        ann.delete(tid).await;
        assert_eq!(app.db.count("comment_likes").await, 0);
    }
}

#[tokio::test]
async fn check_mends_a_comments_counts() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let comment = ann.comment(ann.post("hello").await, None, "first").await;
    ann.try_on_comment("likeComment", &comment).await.accepted();
    app.db.execute("UPDATE comments SET like_count = 5, reply_count = 3").await;
    let report = app.db.run(&["check", "--repair"]).await.succeeds();
    assert!(report.contains("like_count is 5, but should be 1"), "{report}");
    assert_eq!(app.db.count("comments WHERE like_count = 1 AND reply_count = 0").await, 1);
}
