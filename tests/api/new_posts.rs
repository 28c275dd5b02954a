//! "N new posts", and fetching them.

use crate::support::{Community, Feed, List, Paging, TestApp, second};

#[tokio::test]
async fn catching_up_on_50_new_posts_with_pages_of_20_leaves_no_gap() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &["--window-size", "16"]).await;
    let home = List::Home(ann.uid());
    ann.follow(bob.uid()).await;
    bob.post("already read").await;
    let mut cursor = ann.first_page(home).await.sync_cursor;

    let new = bob.post_many(50, "unread").await;

    for (range, more) in [(30..50, true), (10..30, true), (0..10, false)] {
        assert_eq!(ann.new_posts(home, Some(&cursor)).await, (range.end, false));
        let page = ann.page(home, Paging::Newer(20, Some(&cursor))).await;
        assert_eq!((&page.tids[..], page.has_previous, page.has_next), (&new[range], more, true));
        cursor = page.start().unwrap().to_owned();
    }
    assert_eq!(ann.new_posts(home, Some(&cursor)).await, (0, false));
}

#[tokio::test]
async fn a_count_agrees_with_its_list() {
    let (app, [ann, bob, cyd]) =
        TestApp::with_users(["ann", "bob", "cyd"], &["--window-size", "3"]).await;
    let text = "#news# @ann";
    ann.follow(bob.uid()).await;
    let old = bob.post(text).await;
    let lists =
        [List::Home(ann.uid()), List::Mentions(ann.uid()), List::Topic(app.db.kid("news").await)];
    let since = ann.first_page(lists[0]).await.sync_cursor;

    for author in [&ann, &bob, &bob, &cyd] {
        author.post(text).await;
        author.repost(old, text).await;
        author.delete(author.post(text).await).await;
    }

    // In the order of `Feed::variants`: everything; not own; no reposts; neither.
    for (list, counts) in lists.into_iter().zip([[6, 4, 3, 2], [8, 6, 4, 3], [8, 6, 4, 3]]) {
        for (feed, count) in Feed::variants(list).into_iter().zip(counts) {
            let page = ann.page(feed, Paging::Newer(20, Some(&since))).await;
            assert_eq!(page.tids.len(), count, "{feed:?}");
            assert_eq!(ann.new_posts(feed, Some(&since)).await, (count, false), "{feed:?}");
        }
    }
}

#[tokio::test]
async fn an_empty_page_gives_a_cursor_to_poll_from() {
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    let mentions = List::Mentions(ann.uid());
    let since = ann.first_page(mentions).await.sync_cursor;
    assert_eq!(ann.new_posts(mentions, Some(&since)).await, (0, false));

    let tid = bob.post("hello @ann").await;

    for cursor in [Some(since.as_str()), Some(""), None] {
        assert_eq!(ann.new_posts(mentions, cursor).await, (1, false));
        assert_eq!(ann.page(mentions, Paging::Newer(20, cursor)).await.tids, [tid]);
    }
}

#[tokio::test]
async fn counting_stops_at_999() {
    let mut community = Community::of(&["ann", "bob"]);
    community.follow(1, 2);
    for n in 0..1000 {
        community.post(n % 2 + 1, "#news# @ann", second(n));
    }
    let app = TestApp::with(&community, &[]).await;
    let reader = app.anonymous();
    let oldest = reader.page(List::Public, Paging::Newer(2, None)).await;

    for list in [List::Home(1), List::Mentions(1), List::Topic(app.db.kid("news").await)] {
        assert_eq!(reader.new_posts(list, None).await, (999, true), "{list:?}");
        assert_eq!(reader.new_posts(list, oldest.start()).await, (998, false), "{list:?}");
    }
}

/// The window on all posts then holds 32, and the home timeline is drawn from it or merged.
#[tokio::test]
async fn a_count_is_the_same_on_either_side_of_what_is_recent() {
    let (app, [ann, bob, cyd]) =
        TestApp::with_users(["ann", "bob", "cyd"], &["--window-size", "1"]).await;
    let home = List::Home(ann.uid());
    ann.follow(bob.uid()).await;
    cyd.post("#news#").await;
    let topic = serde_json::json!({ "topicId": app.db.kid("news").await.to_string() });
    ann.mutate("followTopic", topic, "").await.accepted();

    let mut cursors = Vec::new();
    for _ in 0..8 {
        cursors.push(ann.first_page(home).await.sync_cursor);
        for (author, text) in [(&ann, "own"), (&bob, "#news#"), (&cyd, "#news#"), (&cyd, "unseen")]
        {
            author.post(text).await;
        }
        bob.delete(bob.post("gone").await).await;
        cyd.post_many(2, "unseen").await;

        for (rounds, since) in (1..).zip(cursors.iter().rev()) {
            assert_eq!(ann.new_posts(home, Some(since)).await, (3 * rounds, false));
            let oldest = ann.page(home, Paging::Newer(2, Some(since))).await.tids;
            assert_eq!(oldest, app.db.tids(home).await[3 * rounds - 2..3 * rounds]);
        }
    }
}
