//! Bookmarks and pins.

use crate::support::{TestApp, numbers};

#[tokio::test]
async fn bookmarks_come_latest_saved_first_and_go_with_their_posts() {
    // With the second, they outgrow their window.
    for flags in [&[][..], &["--window-size", "2"]] {
        let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], flags).await;
        bob.post_many(5, "hello").await;
        for tid in [2, 5, 1, 4, 2] {
            ann.try_on_post("bookmarkPost", tid).await.accepted();
        }
        let saved = async || {
            numbers(
                &ann.walk("viewer { bookmarks(first: 3, after: $after) $PAGE }", "tid")
                    .await
                    .into(),
                "tid",
            )
        };
        assert_eq!(saved().await, [4, 1, 5, 2]);
        for (viewer, tid, expected) in [(&ann, 2, true), (&ann, 3, false), (&bob, 2, false)] {
            assert_eq!(
                viewer.fetch("post", tid, "viewerHasBookmarked").await["viewerHasBookmarked"],
                expected
            );
        }
        assert!(bob.inbox().await.is_empty());

        ann.try_on_post("unbookmarkPost", 4).await.accepted();
        bob.delete(1).await;
        bob.restrict(5, "ONLY_ME").await;
        assert_eq!(saved().await, [2]);
        assert_eq!(app.db.count("bookmarks WHERE tid = 1").await, 0);
        ann.try_on_post("bookmarkPost", 1).await.refused("NOT_FOUND");
        app.db.assert_consistent().await;
    }
}

#[tokio::test]
async fn five_posts_can_be_pinned_and_each_keeps_its_audience() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    ann.post_many(6, "hello").await;
    ann.restrict(3, "FOLLOWERS").await;
    for tid in [5, 4, 3, 2, 1, 1] {
        ann.try_on_post("pinPost", tid).await.accepted();
    }
    ann.try_on_post("pinPost", 6).await.refused("NOT_ALLOWED");
    ann.delete(2).await;
    ann.try_on_post("pinPost", 6).await.accepted();
    for (viewer, expected) in [(&ann, &[6, 1, 3, 4, 5][..]), (&bob, &[6, 1, 4, 5])] {
        assert_eq!(
            numbers(&viewer.fetch("user", 1, "pinnedPosts { tid }").await["pinnedPosts"], "tid"),
            expected
        );
    }
}
