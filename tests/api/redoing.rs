//! Undoing a like, a follow or a request, and doing it again.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Actor, Community, TestApp, eventually, second};

async fn notifications(user: &Actor) -> Value {
    let fields = "notifications { edges { cursor node { id kind createdAt isRead } } }";
    user.own(fields).await["notifications"]["edges"].take()
}

#[tokio::test]
async fn what_is_done_again_is_not_news() {
    for flags in [&[][..], &["--window-size", "2"]] {
        let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], flags).await;
        let post = json!({ "postId": ann.post("hello").await.to_string() });
        let [to_ann, to_bob] = ["1", "2"].map(|uid| json!({ "userId": uid }));

        for (approves, (doing, input), (undoer, undoing, undo_input)) in [
            (false, ("likePost", &post), (&bob, "unlikePost", &post)),
            (false, ("followUser", &to_ann), (&bob, "unfollowUser", &to_ann)),
            (true, ("followUser", &to_ann), (&bob, "unfollowUser", &to_ann)),
            (true, ("followUser", &to_ann), (&ann, "removeFollower", &to_bob)),
        ] {
            let redo = async || bob.mutate(doing, input.clone(), "").await.accepted();
            let undo = async || undoer.mutate(undoing, undo_input.clone(), "").await.accepted();
            ann.approve_followers(approves).await;
            redo().await;
            cyd.post("later, @ann").await;
            ann.mark_read("NOTIFICATIONS", None).await;
            let (before, count) = (notifications(&ann).await, ann.inbox().await.len());

            undo().await;
            assert_eq!(ann.inbox().await.len(), count - 1, "{undoing}");
            redo().await;

            assert_eq!(notifications(&ann).await, before, "{undoing}");
            assert_eq!(ann.badges().await[2], 0, "{undoing}");
            app.db.assert_consistent().await;
            undo().await;
        }
    }
}

#[tokio::test]
async fn what_was_withdrawn_long_ago_is_forgotten() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &["--log-retention", "1s"]).await;
    let tids = ann.post_many(3, "hello").await;
    join_all(tids.iter().map(|&tid| bob.like(tid))).await;
    join_all(tids[..2].iter().map(|&tid| bob.unlike(tid))).await;
    ann.mark_read("NOTIFICATIONS", None).await;

    for (tid, days) in [(tids[0], 8), (tids[1], 6)] {
        let age = days * 86_400_000_i64;
        let sql = format!(
            "UPDATE notifications SET withdrawn_at = withdrawn_at - {age} WHERE tid = {tid}"
        );
        app.db.execute(&sql).await;
    }
    eventually("the sweep has run", async || app.db.count("notifications").await == 2).await;

    bob.like(tids[1]).await;
    assert_eq!(ann.badges().await[2], 0);
    bob.like(tids[0]).await;
    assert_eq!((ann.badges().await[2], ann.inbox().await.len()), (1, 3));
}

#[tokio::test]
async fn doing_and_undoing_at_once_leaves_one_notification_for_each_edge() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    ann.follow(2).await;

    for round in 0..10 {
        let tid = ann.post("hello").await;
        let act = async |n: usize| match n % 4 {
            _ if n == 20 && round % 2 == 0 => ann.delete(tid).await,
            0 => drop(bob.try_on_post("likePost", tid).await),
            1 => bob.follow(1).await,
            2 => bob.unlike(tid).await,
            _ => bob.unfollow(1).await,
        };
        join_all((0..30).map(act)).await;

        let edges = app.db.count("likes").await + app.db.count("follows WHERE uid = 2").await;
        assert_eq!(ann.inbox().await.len() as i64, edges);
    }
    assert_eq!(app.db.count("notifications WHERE uid = 1").await, 5 + 1);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn likes_and_unlikes_share_their_statements() {
    const LIKES: u64 = 200;
    let mut community = Community::of(&["ann", "bob"]);
    let tids: Vec<_> = (0..LIKES).map(|n| community.post(1, "hello", second(n as i64))).collect();
    let app = TestApp::with(&community, &[]).await;
    let [bob] = app.actors(["bob"]).await;
    bob.own("id").await;
    let counts = async || {
        [app.node.statements().await, app.node.metric("tidings_write_batches_total").await]
    };

    for (mutation, likes) in [("likePost", LIKES), ("unlikePost", 0), ("likePost", LIKES)] {
        let before = counts().await;
        join_all(tids.iter().map(async |&tid| bob.try_on_post(mutation, tid).await.accepted()))
            .await;
        let after = counts().await;
        let [statements, batches] = [0, 1].map(|at| after[at] - before[at]);
        println!("{mutation}: {statements} statements in {batches} batches");
        // Each batch has about a dozen of its own, and its payloads load their posts.
        assert!(statements <= 16 * batches + LIKES / 8, "{statements} in {batches} batches");
        assert_eq!(app.db.count("likes").await, likes as i64);
    }
}
