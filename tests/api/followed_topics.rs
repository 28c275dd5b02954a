//! Topics in the home timeline.

use serde_json::json;

use crate::support::Event::{Added, CaughtUp, Removed, Reset};
use crate::support::{Community, List, Paging, Stream, TestApp, second};

#[tokio::test]
async fn a_post_that_comes_several_ways_is_listed_and_counted_once() {
    let mut community = Community::of(&["ann", "bob", "cyd"]);
    community.follow(1, 2);
    for n in 0..40 {
        let text = ["#a# #b#", "#a#", "#b# #c#", "#c#", "plain"][n % 5];
        community.post(1 + n as i64 % 3, text, second(n as i64 / 3));
    }
    for flags in [&[][..], &["--window-size", "3"], &["--cache-memory", "0"]] {
        let app = TestApp::with(&community, flags).await;
        let [ann] = app.actors(["ann"]).await;
        for title in ["a", "b"] {
            ann.on_topic("followTopic", app.db.kid(title).await).await;
        }
        let expected =
            Vec::from_iter((1..=40).rev().filter(|tid| (tid - 1) % 5 < 3 || (tid - 1) % 3 < 2));
        for size in [1, 4, 100] {
            assert_eq!(ann.read_all(List::Home(1), size).await, expected, "{flags:?}");
        }
        assert_eq!(
            ann.page(List::Home(1), Paging::Newer(7, None)).await.tids,
            expected[expected.len() - 7..]
        );
        assert_eq!(ann.new_posts(List::Home(1), None).await.0, expected.len());
    }
}

#[tokio::test]
async fn the_stream_tells_of_a_post_once_and_removes_it_only_when_every_way_is_gone() {
    let (app, [ann, bob, cyd]) = TestApp::with_users(["ann", "bob", "cyd"], &[]).await;
    cyd.post("#a# #b#").await;
    ann.follow(bob.uid()).await;
    let mut live = Stream::live(&ann, List::Home(1)).await;
    for title in ["a", "b"] {
        ann.on_topic("followTopic", app.db.kid(title).await).await;
        live.expect(&[Reset("SOURCES_CHANGED".into())]).await;
    }
    let tids = [bob.post("#a# #b#").await, cyd.post("#a# #b#").await, cyd.post("#a# #b#").await];
    live.expect(&tids.map(Added)).await;
    let since = live.cursor.clone();

    bob.edit(tids[0], "no topic").await;
    cyd.edit(tids[1], "#b#").await;
    cyd.restrict(tids[2], "FOLLOWERS").await;
    bob.delete(tids[0]).await;
    live.expect(&[Removed(tids[2]), Removed(tids[0])]).await;
    cyd.edit(tids[1], "no topic").await;
    live.expect(&[Removed(tids[1])]).await;

    let mut resumed = Stream::open(&ann, List::Home(1), Some(&since)).await;
    let mut removed = std::collections::BTreeSet::new();
    while let Removed(tid) = resumed.next().await {
        removed.insert(tid);
    }
    assert_eq!(removed, tids.into());

    ann.on_topic("unfollowTopic", app.db.kid("a").await).await;
    let mut stale = Stream::open(&ann, List::Home(1), Some(&resumed.cursor)).await;
    stale.expect(&[Reset("SOURCES_CHANGED".into()), CaughtUp]).await;
}

#[tokio::test]
async fn one_user_follows_two_hundred_at_most() {
    let mut community = Community::of(&["ann"]);
    (0..201).for_each(|n| _ = community.post(1, &format!("#t{n}#"), second(n)));
    let app = TestApp::with(&community, &[]).await;
    let [ann] = app.actors(["ann"]).await;
    futures_util::future::join_all((1..=200).map(|kid| ann.on_topic("followTopic", kid))).await;
    let follow = async |kid| {
        ann.mutate("followTopic", json!({ "topicId": kid }), "topic { viewerFollows }").await
    };
    follow(201).await.refused("NOT_ALLOWED");
    follow(999).await.refused("NOT_FOUND");
    assert_eq!(follow(200).await.accepted()["topic"]["viewerFollows"], true);
}
