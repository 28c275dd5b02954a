//! Topics and the list of them.

use serde_json::json;

use crate::support::{Community, TestApp, rfc3339, second};

#[tokio::test]
async fn total_and_last_post_time_stay_exact_through_deletes() {
    let mut community = Community::of(&["ann"]);
    for time in [2, 3, 1] {
        community.post(1, "#news#", second(time));
    }
    let app = TestApp::with(&community, &[]).await;
    let ([ann], kid) = (app.actors(["ann"]).await, app.db.kid("news").await);
    let state = async || ann.fetch("topic", kid, "total lastPostAt").await;
    assert_eq!(state().await, json!({ "total": 3, "lastPostAt": rfc3339(second(3)) }));

    for (tid, total, newest) in [(2, 2, Some(2)), (3, 1, Some(2)), (1, 0, None)] {
        ann.delete(tid).await;
        assert_eq!(
            state().await,
            json!({ "total": total, "lastPostAt": newest.map(second).map(rfc3339) })
        );
    }

    ann.post("#NEWS# again").await;
    assert_eq!(
        ann.fetch("topic", kid, "title total").await,
        json!({ "title": "news", "total": 1 })
    );
}

#[tokio::test]
async fn topics_page_by_their_latest_post_and_leave_out_the_empty() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("#first# #second# #third# #fourth#").await;
    ann.delete(ann.post("#emptied#").await).await;
    // The frozen clock is an hour ahead, so this post cannot tie with the first.
    app.db.freeze_clock().await;
    ann.post("#second#").await;

    let mut after = json!(null);
    for (titles, is_last) in [(["second", "fourth"], false), (["third", "first"], true)] {
        let query = format!(
            "{{ topics(first: 2, after: {after}) {{
                nodes {{ title }} edges {{ cursor }} pageInfo {{ hasNextPage hasPreviousPage endCursor }}
            }} }}"
        );
        let page = &ann.query(&query).await["topics"];
        after = page["edges"][1]["cursor"].clone();
        assert_eq!(page["nodes"], json!(titles.map(|title| json!({ "title": title }))));
        assert_eq!(
            page["pageInfo"],
            json!({ "hasNextPage": !is_last, "hasPreviousPage": is_last, "endCursor": after })
        );
    }
}

#[tokio::test]
async fn a_title_that_was_looked_up_in_vain_is_found_once_used() {
    let (_app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let look_up = r#"{ topic(title: "news") { total } }"#;
    assert_eq!(ann.query(look_up).await, json!({ "topic": null }));

    ann.post("#news#").await;

    assert_eq!(ann.query(look_up).await, json!({ "topic": { "total": 1 } }));
}
