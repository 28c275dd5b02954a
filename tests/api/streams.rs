//! Live feeds, and resuming them.

use std::cell::Cell;
use std::collections::BTreeSet;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::Event::{Added, CaughtUp, Removed, Reset};
use crate::support::{Actor, Community, Feed, List, Stream, TestApp, csv_folder, second};

/// Ann follows Bob and not Cyd. Bob's post "#news# @ann" is in all three of her lists.
async fn scene() -> (TestApp, [Actor; 3], [List; 3]) {
    let mut community = Community::of(&["ann", "bob", "cyd"]);
    community.follow(1, 2);
    community.post(2, TEXT, second(1));
    let app = TestApp::with(&community, &[]).await;
    let actors = app.actors(["ann", "bob", "cyd"]).await;
    let lists = [List::Home(1), List::Mentions(1), List::Topic(app.db.kid("news").await)];
    (app, actors, lists)
}

const TEXT: &str = "#news# @ann";

#[tokio::test]
async fn a_replay_gives_removals_then_additions_and_resumes_from_any_event() {
    let (_app, [ann, bob, cyd], lists) = scene().await;
    for list in lists {
        let old = bob.post_many(2, TEXT).await;
        let since = ann.first_page(list).await.sync_cursor;
        let first = bob.post(TEXT).await;
        bob.delete(old[1]).await;
        cyd.post("elsewhere").await;
        let second = bob.post(TEXT).await;
        bob.delete(old[0]).await;

        let replay = [Removed(old[1]), Removed(old[0]), Added(first), Added(second), CaughtUp];
        let mut stream = Stream::open(&ann, list, Some(&since)).await;
        for at in 0..replay.len() {
            stream.expect(&replay[at..=at]).await;
            let rest = &replay[(at + 1).min(replay.len() - 1)..];
            Stream::open(&ann, list, Some(&stream.cursor)).await.expect(rest).await;
        }

        let live = bob.post(TEXT).await;
        stream.expect(&[Added(live)]).await;
        bob.delete(live).await;
        stream.expect(&[Removed(live)]).await;
    }
}

#[tokio::test]
async fn filters_apply_live_and_in_replay() {
    let (app, [ann, bob, cyd], lists) = scene().await;
    let mut streams = Vec::new();
    for feed in lists.into_iter().flat_map(Feed::variants) {
        streams.push((feed, Stream::live(&ann, feed).await));
    }
    for author in [&ann, &cyd, &bob] {
        author.repost(1, TEXT).await;
        author.post(TEXT).await;
    }

    for (feed, mut stream) in streams {
        let keys = app.db.feed(feed, ann.viewer).await;
        let added: Vec<_> = keys.iter().rev().skip(1).map(|&(_, tid)| Added(tid)).collect();
        Stream::open(&ann, feed, Some(&stream.cursor)).await.expect(&added).await;
        stream.expect(&added).await;
    }
}

#[tokio::test]
async fn changed_follows_reset_the_lists_that_hold_restricted_posts() {
    let (_app, [ann, bob, cyd], [home, mentions, topic]) = scene().await;
    let reset = Reset("SOURCES_CHANGED".into());
    let mut stream = Stream::live(&ann, home).await;
    let before = stream.cursor.clone();

    ann.follow(cyd.uid()).await;
    stream.expect(std::slice::from_ref(&reset)).await;
    ann.unfollow(bob.uid()).await;
    stream.expect(std::slice::from_ref(&reset)).await;
    let mut resumed = Stream::open(&ann, home, Some(&before)).await;
    resumed.expect(&[reset.clone(), CaughtUp]).await;
    Stream::open(&ann, mentions, Some(&before)).await.expect(&[reset, CaughtUp]).await;
    Stream::open(&ann, topic, Some(&before)).await.expect(&[CaughtUp]).await;

    bob.post("no longer followed").await;
    let tid = cyd.post("now followed").await;
    stream.expect(&[Added(tid)]).await;
    resumed.expect(&[Added(tid)]).await;
}

#[tokio::test]
async fn an_import_resets_a_stream() {
    let (app, [ann, bob, _], [home, ..]) = scene().await;
    let reset = Reset("HISTORY_CHANGED".into());
    let mut stream = Stream::live(&ann, home).await;
    let before = stream.cursor.clone();

    let posts = "tid,uid,src_tid,content,timeline\n50,2,0,long ago,2019-01-01T00:00:00Z\n";
    let folder = csv_folder(&[("posts.csv", posts)]);
    app.db.run(&["import", folder.path().join("posts.csv").to_str().unwrap()]).await.succeeds();

    assert_eq!(stream.next().await, reset);
    let mut resumed = Stream::open(&ann, home, Some(&before)).await;
    resumed.expect(&[reset, CaughtUp]).await;
    resumed.expect(&[Added(bob.post("today").await)]).await;
}

#[tokio::test]
async fn only_a_list_that_missed_over_999_posts_is_too_far_behind() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let (busy, empty) = (List::Home(bob.uid()), List::Home(ann.uid()));
    let since = ann.first_page(empty).await.sync_cursor;
    // Not imported, since an import resets every stream.
    let field = |n| format!(r#"a{n}: createPost(input: {{ content: "x" }}) {{ __typename }} "#);
    let fifty = format!("mutation {{ {} }}", (0..50).map(field).collect::<String>());
    join_all((0..4).map(|_| async {
        for _ in 0..5 {
            bob.query(&fifty).await;
        }
    }))
    .await;

    Stream::open(&ann, empty, Some(&since)).await.expect(&[CaughtUp]).await;
    let mut stream = Stream::open(&bob, busy, Some(&since)).await;
    stream.expect(&[Reset("TOO_FAR_BEHIND".into()), CaughtUp]).await;
    stream.expect(&[Added(bob.post("live").await)]).await;
}

#[tokio::test]
async fn personal_streams_need_a_token_and_topics_do_not() {
    let (app, [_, bob, _], [.., topic]) = scene().await;
    for field in ["timelineChanged", "mentionsChanged"] {
        let query = format!("subscription {{ {field} {{ syncCursor }} }}");
        app.anonymous().socket().await.run(&query).await.fails_with("UNAUTHENTICATED");
    }
    let mut stream = Stream::live(&app.anonymous(), topic).await;
    stream.expect(&[Added(bob.post(TEXT).await)]).await;
}

#[tokio::test]
async fn watched_posts_report_counts_and_deletion() {
    let (_app, [ann, bob, _], [home, ..]) = scene().await;
    let since = ann.first_page(home).await.sync_cursor;
    let watch = |count: i64| {
        let ids = json!((1..=count).map(|tid| tid.to_string()).collect::<Vec<_>>());
        let arguments = format!("ids: {ids}, since: {}", json!(since));
        format!("subscription {{ postChanged({arguments}) {{ tid repostCount unavailable }} }}")
    };
    let state = |count: i64| json!({ "tid": "1", "repostCount": count, "unavailable": null });
    ann.repost(1, "while away").await;
    let mut socket = ann.socket().await;
    socket.run(&watch(201)).await.fails_with("BAD_USER_INPUT");

    socket.subscribe("posts", &watch(1)).await;
    assert_eq!(socket.data().await["postChanged"], state(1));
    let repost = ann.repost(1, "live").await;
    assert_eq!(socket.data().await["postChanged"], state(2));
    ann.delete(repost).await;
    assert_eq!(socket.data().await["postChanged"], state(1));
    bob.delete(1).await;
    assert_eq!(socket.data().await["postChanged"]["unavailable"], "DELETED");
}

#[tokio::test]
async fn subscribers_that_keep_reconnecting_end_with_exactly_the_list() {
    let (app, [ann, bob, cyd], lists) = scene().await;
    let since = ann.first_page(lists[0]).await.sync_cursor;
    let last = Cell::new(None);

    let write = async |author: &Actor, seed: u64| {
        let (mut random, mut mine) = (StdRng::seed_from_u64(seed), Vec::new());
        for _ in 0..40 {
            if !mine.is_empty() && random.random_bool(0.3) {
                author.delete(mine.swap_remove(random.random_range(0..mine.len()))).await;
            } else {
                mine.push(author.post(["#news#", "@ann", TEXT][random.random_range(0..3)]).await);
            }
        }
    };
    let writers = async {
        tokio::join!(write(&ann, 1), write(&bob, 2), write(&bob, 3), write(&cyd, 4));
        // One last post, in every list, whose id is known before any reader can see it.
        last.set(Some(app.db.int("SELECT MAX(tid) FROM posts").await + 1));
        assert_eq!(Some(bob.post(TEXT).await), last.get());
    };
    let read = async |list: List, seed: u64| {
        let (mut random, mut cursor) = (StdRng::seed_from_u64(seed), since.clone());
        let (mut held, mut seen) = (BTreeSet::from([1]), BTreeSet::from([1]));
        loop {
            let mut stream = Stream::open(&ann, list, Some(&cursor)).await;
            for _ in 0..random.random_range(2..8) {
                match stream.next().await {
                    Added(tid) => {
                        assert!(seen.insert(tid), "{list:?} repeats {tid}");
                        held.insert(tid);
                        if Some(tid) == last.get() {
                            return held;
                        }
                    }
                    Removed(tid) => _ = held.remove(&tid),
                    CaughtUp => {}
                    Reset(reason) => panic!("{list:?} was reset: {reason}"),
                }
            }
            cursor = stream.cursor;
        }
    };
    let readers = join_all(lists.into_iter().zip(10..).map(|(list, seed)| read(list, seed)));

    let ((), ends) = tokio::join!(writers, readers);

    for (list, held) in lists.into_iter().zip(ends) {
        assert_eq!(held, app.db.tids(list).await.into_iter().collect(), "{list:?}");
    }
}
