//! Order, cursors, page flags and filters.

use crate::support::{Community, Feed, List, Paging, TestApp, numbers, second};

#[tokio::test]
async fn equal_timestamps_at_a_page_boundary_lose_and_repeat_nothing() {
    let mut community = Community::of(&["ann", "bob", "cyd"]);
    community.follow(1, 2);
    community.follow(1, 3);
    let original = community.post(1, "#tie# @ann", second(0));
    for n in 0..11 {
        community.repost(n % 3 + 1, original, "#tie# @ann", second(0));
    }
    let app = TestApp::with(&community, &["--window-size", "3"]).await;
    let reader = app.anonymous();
    let all: Vec<_> = (1..=12).rev().collect();

    for list in
        [List::Home(1), List::Mentions(1), List::Topic(app.db.kid("tie").await), List::Public]
    {
        assert_eq!(reader.read_all(list, 2).await, all, "{list:?}");
        let oldest = reader.page(list, Paging::Newer(5, None)).await;
        let middle = reader.page(list, Paging::Newer(5, oldest.start())).await;
        assert_eq!([middle.tids, oldest.tids].concat(), all[2..], "{list:?}");
    }
    assert_eq!(reader.read_all(List::Reposts(original), 2).await, all[..11]);
}

#[tokio::test]
async fn time_orders_a_list_before_ids_do() {
    let mut community = Community::of(&["ann"]);
    for time in [2, 3, 1, 2] {
        community.post(1, "text", second(time));
    }
    let app = TestApp::with(&community, &["--window-size", "2"]).await;

    assert_eq!(app.anonymous().read_all(List::Home(1), 1).await, [2, 4, 1, 3]);
}

#[tokio::test]
async fn a_page_is_not_emptied_by_a_filter() {
    let mut community = Community::of(&["ann", "bob"]);
    community.follow(1, 2);
    let wanted = [0, 1, 2].map(|n| community.post(2, "#news# @ann", second(n)));
    for n in 3..150 {
        community.repost(2, wanted[0], "#news# @ann", second(n));
        community.post(1, "#news# @ann", second(n));
    }
    let app = TestApp::with(&community, &[]).await;
    let [ann] = app.actors(["ann"]).await;

    for list in [List::Home(1), List::Mentions(1), List::Topic(app.db.kid("news").await)] {
        let feed = Feed { include_reposts: false, include_own: false, ..list.into() };
        let page = ann.page(feed, Paging::Older(2, None)).await;
        assert_eq!(
            (&page.tids[..], page.has_next),
            (&[wanted[2], wanted[1]][..], true),
            "{list:?}"
        );
        let rest = ann.page(feed, Paging::Older(2, page.end())).await;
        assert_eq!((rest.tids, rest.has_next), (vec![wanted[0]], false), "{list:?}");
    }
}

#[tokio::test]
async fn page_flags_are_exact_at_both_ends() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let tids = ann.post_many(4, "text").await;
    let home = List::Home(ann.uid());
    let cursors = ann.first_page(home).await.cursors;
    let at = |index: usize| Some(cursors[index].as_str());

    for (paging, range) in [
        (Paging::Older(4, None), 0..4),
        (Paging::Older(3, None), 0..3),
        (Paging::Older(0, None), 0..0),
        (Paging::Older(3, at(0)), 1..4),
        (Paging::Older(3, at(3)), 4..4),
        (Paging::Newer(4, None), 0..4),
        (Paging::Newer(3, None), 1..4),
        (Paging::Newer(3, at(3)), 0..3),
        (Paging::Newer(1, at(2)), 1..2),
        (Paging::Newer(3, at(0)), 0..0),
    ] {
        let page = ann.page(home, paging).await;
        assert_eq!(
            (page.has_previous, page.has_next),
            (range.start > 0, range.end < 4),
            "{paging:?}"
        );
        assert_eq!(page.tids, tids[range], "{paging:?}");
    }
}

#[tokio::test]
async fn a_cursor_outlives_its_post() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let tids = ann.post_many(3, "text").await;
    let home = List::Home(ann.uid());
    let cursors = ann.first_page(home).await.cursors;

    ann.delete(tids[1]).await;
    assert_eq!(ann.page(home, Paging::Older(5, Some(&cursors[1]))).await.tids, [tids[2]]);
    assert_eq!(ann.page(home, Paging::Newer(5, Some(&cursors[1]))).await.tids, [tids[0]]);

    ann.delete(tids[0]).await;
    assert!(!ann.page(home, Paging::Older(5, Some(&cursors[1]))).await.has_previous);
}

#[tokio::test]
async fn a_page_is_20_by_default_and_null_is_absent() {
    let mut community = Community::of(&["ann"]);
    for n in 0..30 {
        community.post(1, "text", second(n));
    }
    let app = TestApp::with(&community, &[]).await;

    for (query, newest, oldest) in [
        ("{ publicTimeline { nodes { tid } } }", 30, 11),
        ("query($first: Int) { publicTimeline(first: $first) { nodes { tid } } }", 30, 11),
        (
            "{ publicTimeline(first: null, after: null, last: 2, before: null) { nodes { tid } } }",
            2,
            1,
        ),
    ] {
        let data = app.anonymous().query(query).await;
        assert_eq!(
            numbers(&data["publicTimeline"]["nodes"], "tid"),
            (oldest..=newest).rev().collect::<Vec<_>>()
        );
    }
}
