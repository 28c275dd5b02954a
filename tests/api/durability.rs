//! What was acknowledged outlives the process.

use std::cell::RefCell;

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{List, Paging, Process, TestApp, eventually, number};

/// Stops the server amid a stream of posts, starts it again, and looks for each acknowledged one.
async fn interrupt_writers(stop: impl AsyncFnOnce(&mut Process)) {
    let (mut app, writers) = TestApp::with_users(["ann", "bob", "cyd", "dan"], &[]).await;
    let start = writers[0].first_page(List::Public).await.sync_cursor;
    let acknowledged = RefCell::new(Vec::new());

    let write = join_all(writers.iter().map(async |writer| {
        let mutation =
            r##"mutation { createPost(input: { content: "#safe# @ann" }) { post { tid } } }"##;
        while let Ok(response) = writer.try_send(mutation, json!({})).await {
            if response.0["errors"].is_array() {
                response.fails_with("UNAVAILABLE");
                break;
            }
            acknowledged.borrow_mut().push(number(&response.data()["createPost"]["post"]["tid"]));
        }
    }));
    let interrupt = async {
        eventually("40 posts are acknowledged", async || acknowledged.borrow().len() >= 40).await;
        stop(&mut app.node.process).await;
    };
    tokio::join!(write, interrupt);
    app.node.revive().await;

    // A post whose answer was lost may be there too, but only whole.
    let newest = writers[0].post("#safe# @ann").await;
    let stored = writers[0].read_all(List::Public, 100).await;
    let lost: Vec<_> =
        acknowledged.take().into_iter().filter(|tid| !stored[1..].contains(tid)).collect();
    assert!(lost.is_empty(), "lost {lost:?}");
    assert_eq!(stored[0], newest);
    for list in [List::Topic(app.db.kid("safe").await), List::Mentions(writers[0].uid())] {
        assert_eq!(writers[0].read_all(list, 100).await, stored);
    }
    let resumed = writers[0].page(List::Public, Paging::Newer(10, Some(&start))).await;
    assert_eq!(resumed.tids, stored[stored.len() - 10..]);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn acknowledged_posts_survive_kill_9() {
    interrupt_writers(async |process| process.kill()).await;
}

#[tokio::test]
async fn sigterm_amid_writes_stops_cleanly() {
    interrupt_writers(async |process| {
        process.terminate();
        process.finish().await.succeeds();
    })
    .await;
}
