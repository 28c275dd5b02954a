//! A post that several friends repost comes once.

use crate::support::Event::{Added, CaughtUp, Removed, Reset};
use crate::support::{Actor, Community, Feed, List, Stream, TestApp, numbers, second};

const DAY: i64 = 86_400;

async fn reposters(viewer: &Actor, tid: i64) -> Vec<i64> {
    numbers(
        &viewer.fetch("post", tid, "followedReposters { uid }").await["followedReposters"],
        "uid",
    )
}

#[tokio::test]
async fn the_first_repost_stands_for_the_rest_until_it_goes() {
    let (_app, [ann, bob, cyd, dee, eve]) =
        TestApp::with_users(["ann", "bob", "cyd", "dee", "eve"], &[]).await;
    for friend in [&bob, &cyd, &dee] {
        ann.follow(friend.uid()).await;
    }
    let home = Feed::collapsed(List::Home(ann.uid()));
    let mut stream = Stream::live(&ann, home).await;
    let original = eve.post("news").await;
    let [first, next, last] = [
        bob.repost(original, "").await,
        cyd.repost(original, "").await,
        dee.repost(original, "").await,
    ];
    eve.repost(original, "").await;
    let worded = bob.repost(original, "my view").await;
    stream.expect(&[Added(first), Added(worded)]).await;
    assert_eq!(
        (ann.read_all(home, 1).await, ann.new_posts(home, None).await.0),
        (vec![worded, first], 2)
    );
    assert_eq!(ann.read_all(home.list, 9).await, [worded, last, next, first]);
    assert_eq!(reposters(&ann, first).await, [bob.uid(), dee.uid(), cyd.uid()]);
    assert_eq!(reposters(&eve, first).await, [0; 0]);
    assert_eq!(
        ann.own("unread { home(collapseReposts: true) { count } }").await["unread"]["home"]["count"],
        2
    );

    let before = stream.cursor.clone();
    bob.delete(first).await;
    stream.expect(&[Reset("HISTORY_CHANGED".into())]).await;
    Stream::open(&ann, home, Some(&before))
        .await
        .expect(&[Reset("HISTORY_CHANGED".into()), CaughtUp])
        .await;
    assert_eq!(ann.read_all(home, 1).await, [worded, next]);
    bob.delete(worded).await;
    stream.expect(&[Removed(worded)]).await;

    // A repost that the viewer cannot see stands for nothing.
    let other = eve.post("more news").await;
    bob.repost_for("ONLY_ME", other, "").await;
    assert_eq!(reposters(&ann, other).await, [0; 0]);
    stream.expect(&[Added(cyd.repost(other, "").await)]).await;
}

#[tokio::test]
async fn a_prefill_or_a_placeholder_is_no_text_and_the_viewers_own_repost_stays() {
    let (_app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    ann.follow(bob.uid()).await;
    let original = cyd.post("news").await;
    let [own, again] = [ann.repost(original, "").await, ann.repost(original, "").await];
    for silent in ["转发微博", "Repost", "//@ann:", "//@cyd:转发微博//@ann:"] {
        bob.repost(own, silent).await;
    }
    let quoting = bob.repost(own, "//@cyd:I disagree").await;
    assert_eq!(
        ann.read_all(Feed::collapsed(List::Home(ann.uid())), 1).await,
        [quoting, again, own]
    );
    let unread = ann.own("unread { home(collapseReposts: true) { count } }").await;
    assert_eq!(unread["unread"]["home"]["count"], 1);
}

#[tokio::test]
async fn it_comes_again_after_a_week_however_many_reposts_it_has() {
    for strangers in [0, 300] {
        let mut community = Community::of(&["ann", "bob", "cyd", "dee"]);
        community.follow(1, 2);
        community.follow(1, 3);
        let original = community.post(2, "news", second(0));
        let days =
            [1, 7, 8, 9, 15, 16].map(|day| community.repost(3, original, "", second(day * DAY)));
        (0..strangers).for_each(|n| _ = community.repost(4, original, "", second(n * 3600)));
        let app = TestApp::with(&community, &[]).await;
        let [ann] = app.actors(["ann"]).await;
        let home = Feed::collapsed(List::Home(1));
        assert_eq!(ann.read_all(home, 1).await, [days[5], days[2], original]);
        assert_eq!(ann.new_posts(home, None).await.0, 3);
        assert_eq!(ann.read_all(Feed::collapsed(List::Authored(3)), 1).await, [days[3], days[0]]);
        assert_eq!(reposters(&ann, original).await, [3]);
        let statements = app.node.statements().await;
        assert_eq!(ann.read_all(home, 1).await.len() + reposters(&ann, original).await.len(), 4);
        assert_eq!(app.node.statements().await, statements, "when warm");
        let [bob] = app.actors(["bob"]).await;
        let late = bob.repost(original, "").await;
        assert_eq!(
            (ann.first_page(home).await.tids[0], reposters(&ann, original).await),
            (late, vec![2, 3])
        );
        // An import brings one from long ago, which takes the place of a later one.
        let row = format!(
            "tid,uid,src_tid,content,timeline\n9000,2,{original},,{}\n",
            second(7 * DAY + 1)
        );
        app.db.import_files(&[("posts.csv", &row)], &[]).await.succeeds();
        assert_eq!(ann.read_all(home, 1).await, [late, days[4], 9000, original]);
    }
}
