//! Readers and writers at once.

use std::cell::Cell;

use futures_util::future::join_all;
use serde_json::json;
use tokio::join;

use crate::support::{Actor, Community, List, Paging, TestApp, second};

const WRITERS: [&str; 4] = ["ann", "bob", "cyd", "dan"];
const POSTS_EACH: usize = 25;
/// Each round races one write with the first read of what it changes.
const ROUNDS: i64 = 30;

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Running,
    Frozen,
    JumpsBack,
}

#[tokio::test]
async fn pollers_get_every_post_once() {
    race_pollers_with_writers(Clock::Running, &[]).await;
}

#[tokio::test]
async fn pollers_get_every_post_once_under_a_frozen_clock() {
    race_pollers_with_writers(Clock::Frozen, &["--window-size", "2"]).await;
}

/// With no cache, every page is a fill that can run ahead of the log.
#[tokio::test]
async fn pollers_get_every_post_once_when_the_clock_jumps_back() {
    race_pollers_with_writers(Clock::JumpsBack, &["--cache-memory", "0"]).await;
}

async fn race_pollers_with_writers(clock: Clock, flags: &[&str]) {
    let mut community = Community::of(&WRITERS);
    let reader = community.user("reader");
    for writer in 1..reader {
        community.follow(reader, writer);
    }
    community.post(1, "#race# begins", second(0));
    let app = TestApp::with(&community, flags).await;
    let (writers, poller) = (app.crowd(&WRITERS).await, app.anonymous());
    let lists = [
        List::Home(reader),
        List::Mentions(reader),
        List::Topic(app.db.kid("race").await),
        List::Public,
    ];
    if clock == Clock::Frozen {
        app.db.freeze_clock().await;
    }
    let start = poller.first_page(List::Public).await.sync_cursor;

    let finished = Cell::new(false);
    let write = async {
        let halves = [POSTS_EACH / 2, POSTS_EACH - POSTS_EACH / 2];
        let burst = async |count| {
            join_all(writers.iter().map(|writer| writer.post_many(count, "#race# @reader")))
                .await
                .concat()
        };
        let early = burst(halves[0]).await;
        if clock == Clock::JumpsBack {
            app.db.freeze_clock().await;
        }
        let late = burst(halves[1]).await;
        finished.set(true);
        [early, late].concat()
    };
    let read = join_all(lists.map(|list| poll(&poller, list, &start, &finished)));
    let (mut written, seen) = join!(write, read);

    written.sort();
    assert_eq!(written.len(), WRITERS.len() * POSTS_EACH);
    for (list, seen) in lists.iter().zip(seen) {
        assert_eq!(seen, written, "{list:?}");
    }
    if clock == Clock::Frozen {
        assert_eq!(app.db.int("SELECT COUNT(DISTINCT timeline) FROM posts WHERE tid > 1").await, 1);
    }
    app.db.assert_consistent().await;
}

/// Collects a list's posts, oldest first, resuming from each kind of cursor in turn.
async fn poll(poller: &Actor, list: List, start: &str, finished: &Cell<bool>) -> Vec<i64> {
    let (mut cursor, mut seen) = (start.to_owned(), Vec::new());
    for use_sync_cursor in [false, true].into_iter().cycle() {
        let was_finished = finished.get();
        let page = poller.page(list, Paging::Newer(7, Some(&cursor))).await;
        seen.extend(page.tids.iter().rev());
        if was_finished && !page.has_previous || seen.len() > WRITERS.len() * POSTS_EACH {
            break;
        }
        if use_sync_cursor && !page.has_previous {
            cursor = page.sync_cursor;
        } else if let Some(newest) = page.start() {
            cursor = newest.to_owned();
        }
    }
    seen
}

#[tokio::test]
async fn a_write_that_lands_during_a_cache_fill_is_not_lost() {
    // Windows this long take several writes' time to fill.
    const LENGTH: i64 = 3000;
    const TEXT: &str = "#race# @ann";
    let mut community = Community::of(&["ann"]);
    for n in 0..LENGTH {
        community.post(1, TEXT, second(n));
    }
    let mut app = TestApp::with(&community, &["--window-size", &LENGTH.to_string()]).await;
    let [ann] = app.actors(["ann"]).await;

    for list in [List::Authored(1), List::Mentions(1), List::Topic(app.db.kid("race").await)] {
        app.node.restart().await;
        let filled = Cell::new(false);
        let fill = async {
            ann.first_page(list).await;
            filled.set(true);
        };
        let write = async {
            while !filled.get() {
                ann.post(TEXT).await;
            }
        };
        join!(fill, write);

        let page = ann.page(list, Paging::Older(100, None)).await;
        assert_eq!(page.tids, app.db.tids(list).await[..100], "{list:?}");
    }
}

/// Users 1 to `ROUNDS`, each with a post of the same number in a topic of their own; and `writer`.
fn untouched_users() -> Community {
    let mut community = Community::default();
    for n in 1..=ROUNDS {
        let uid = community.user(&format!("user{n}"));
        community.post(uid, &format!("#topic{n}#"), second(n));
    }
    community.user("writer");
    community
}

/// Holds a read back by `steps` round trips, so that the rounds meet a write at different stages.
async fn stagger(reader: &Actor, steps: i64) {
    for _ in 0..steps {
        reader.query("{ __typename }").await;
    }
}

#[tokio::test]
async fn a_counter_does_not_drift_when_a_fill_runs_ahead_of_the_log() {
    let app = TestApp::with(&untouched_users(), &[]).await;
    let ([writer], reader) = (app.actors(["writer"]).await, app.anonymous());

    for n in 1..=ROUNDS {
        let counters = format!(
            r#"{{
                user(id: "{n}") {{ followerCount }}
                post(id: "{n}") {{ repostCount }}
                topic(title: "topic{n}") {{ total }}
            }}"#
        );
        let content = format!("#topic{n}#");
        let read = async {
            stagger(&reader, n % 6).await;
            reader.query(&counters).await
        };
        join!(writer.follow(n), writer.repost(n, &content), read);

        assert_eq!(
            reader.query(&counters).await,
            json!({ "user": { "followerCount": 1 }, "post": { "repostCount": 1 }, "topic": { "total": 2 } }),
        );
    }
}

#[tokio::test]
async fn a_write_is_visible_as_soon_as_it_is_acknowledged() {
    let (app, writers) = TestApp::with_users(WRITERS, &[]).await;
    let reader = app.anonymous();

    join_all(writers.iter().map(async |writer| {
        let list = List::Authored(writer.uid());
        for _ in 0..10 {
            let tid = writer.post("now you see it").await;
            assert_eq!(reader.first_page(list).await.tids, [tid]);
            writer.delete(tid).await;
            assert!(reader.first_page(list).await.tids.is_empty());
        }
    }))
    .await;
}

#[tokio::test]
async fn a_refused_write_does_not_fail_those_committed_with_it() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let protected = ann.post("mine").await;

    join_all((0..20).map(async |_| {
        let (_, refusal) = join!(bob.post("#fresh# topic"), bob.try_delete(protected));
        refusal.refused("NOT_ALLOWED");
    }))
    .await;

    assert_eq!(app.db.count("posts WHERE state = 0").await, 21);
    assert_eq!(app.db.ints("SELECT total FROM topics").await, [20]);
    app.db.assert_consistent().await;
}

/// A batch reads the ties that it needs before any of its commands has run.
#[tokio::test]
async fn ties_that_change_within_one_batch_are_seen_by_the_rest_of_it() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;

    for _ in 0..5 {
        let toggles = ["followUser", "followUser", "unfollowUser"].into_iter().cycle().take(29);
        let toggles = toggles.enumerate().map(async |(turn, mutation)| match turn {
            15 => bob.try_on_user("blockUser", ann.uid()).await,
            _ => ann.try_on_user(mutation, bob.uid()).await,
        });
        join_all(toggles).await;

        assert_eq!((app.db.count("blocks").await, app.db.count("follows").await), (1, 0));
        bob.on_user("unblockUser", ann.uid()).await;
    }
    app.db.assert_consistent().await;
}
