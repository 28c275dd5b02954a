//! Posts that wait for their time, and withdrawing what has not been published.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::Event::Added;
use crate::support::{Actor, Community, List, Stream, TestApp, eventually, from_now, rfc3339};

async fn scene(flags: &[&str]) -> (TestApp, [Actor; 3]) {
    let app = TestApp::with_admin(&Community::of(&["ann", "bob", "root"]), "root", flags).await;
    let actors = app.actors(["ann", "bob", "root"]).await;
    (app, actors)
}

async fn none_is_scheduled(app: &TestApp) {
    eventually("all are sent", async || app.db.count("submissions WHERE status = 3").await == 0)
        .await;
}

async fn own(author: &Actor, fields: &str) -> Value {
    author.own(&format!("submissions {{ nodes {{ {fields} }} }}")).await["submissions"]["nodes"]
        .take()
}

#[tokio::test]
async fn it_appears_at_its_time_and_is_no_ones_to_see_before() {
    let (app, [ann, bob, root]) = scene(&[]).await;
    let _other = app.other_node(&[]).await;
    bob.follow(ann.uid()).await;
    let mut stream = Stream::live(&bob, List::Home(bob.uid())).await;
    let later = ann.schedule(json!({ "content": "later @bob" })).await;
    assert_eq!(root.nodes("submissions(status: SCHEDULED)", "id").await, json!([]));
    assert_eq!(
        root.query(&format!("{{ submission(id: {later}) {{ id }} }}")).await["submission"],
        Value::Null
    );
    root.try_review("approve", &later).await.refused("NOT_FOUND");

    // On a busy machine, a near time may have passed before the server reads it.
    let (mut millis, mut input, mut at) = (100, Value::Null, 0);
    eventually("it is scheduled", async || {
        millis *= 2;
        at = jiff::Timestamp::now().as_millisecond() + millis;
        input = json!({ "content": "soon", "publishAt": rfc3339(at), "idempotencyKey": "k" });
        ann.mutate("createPost", input.clone(), "").await.0["userErrors"] == json!([])
    })
    .await;
    stream.expect(&[Added(1)]).await;
    assert!(app.db.int("SELECT timeline FROM posts").await >= at);
    assert_eq!(
        ann.mutate("createPost", input, "post { content }").await.accepted()["post"]["content"],
        "soon"
    );
    assert_eq!(own(&ann, "content").await, json!([{ "content": "later @bob" }]));
    assert!(bob.inbox().await.is_empty());
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn whoever_sees_that_it_has_been_sent_finds_it() {
    const POSTS: usize = 100;
    let (mut app, [ann, ..]) = scene(&[]).await;
    for n in 0..POSTS {
        ann.schedule(json!({ "content": n.to_string() })).await;
    }
    // Apart, so that each has a commit of its own for a read to fall into.
    let now = jiff::Timestamp::now().as_millisecond();
    let due =
        format!("{now} + 20 * (id - {})", app.db.int("SELECT MIN(id) FROM submissions").await);
    app.node.process.kill();
    app.db.execute(&format!("UPDATE submissions SET publish_at = {due}")).await;
    app.node.revive().await;

    let count = async |list: &str| {
        let found = ann.own(&format!("list: {list} {{ nodes {{ id }} }}")).await;
        found["list"]["nodes"].as_array().unwrap().len()
    };
    let all_are_sent = async || {
        let sent = POSTS - count("submissions(first: 100)").await;
        assert!(count("posts(first: 100)").await >= sent, "a sent post is missing");
        sent == POSTS
    };
    join_all((0..8).map(|_| eventually("all are sent", all_are_sent))).await;
}

#[tokio::test]
async fn what_was_due_in_an_outage_is_sent_once_in_order_with_its_pictures() {
    let (mut app, [ann, ..]) = scene(&["--unused-media-lifetime", "2s"]).await;
    let picture = ann.upload_any().await;
    ann.schedule(json!({ "content": "0", "attachments": [{ "url": picture.url }] })).await;
    ann.upload_any().await;
    for n in 1..100 {
        ann.schedule(json!({ "content": n.to_string() })).await;
    }
    let one_more =
        ann.mutate("createPost", json!({ "content": "a", "publishAt": from_now(60) }), "").await;
    assert_eq!(one_more.refused("NOT_ALLOWED")["limitName"], "SCHEDULED_POSTS");
    eventually("the unused upload is gone", async || app.db.count("pictures").await == 1).await;

    app.sleep_through_deadlines().await;
    app.node.process.kill();
    app.node.revive().await;
    let _other = app.other_node(&[]).await;
    none_is_scheduled(&app).await;
    let rows = app.db.rows("SELECT content FROM posts ORDER BY tid").await;
    let sent = Vec::from_iter(rows.iter().map(|row| row.try_get_by_index::<String>(0).unwrap()));
    assert_eq!(sent, Vec::from_iter((0..100).map(|n| n.to_string())));
    assert!(app.node.serves(&picture).await);
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn it_gets_the_checks_of_the_day_and_its_author_is_told_of_a_refusal() {
    let (mut app, [ann, bob, root]) = scene(&[]).await;
    let club = bob.community(json!({ "name": "Club" })).await;
    ann.join(club).await;
    let failed = ann
        .schedule(
            json!({ "content": "refused", "attachments": [{ "url": ann.upload_any().await.url }] }),
        )
        .await;
    let held = ann.schedule(json!({ "content": "held" })).await;
    ann.schedule(
        json!({ "content": "inside", "communityId": crate::support::global_id("Community", club) }),
    )
    .await;
    ann.schedule(json!({ "content": "fine" })).await;
    bob.schedule(json!({ "content": "bob's" })).await;
    root.add_words("REFUSE", &["refused"]).await;
    root.add_words("HOLD", &["held"]).await;
    root.on_user("suspendUser", bob.uid()).await;
    ann.leave(club).await;
    ann.set_private(true).await;

    app.sleep_through_deadlines().await;
    none_is_scheduled(&app).await;
    assert_eq!(app.db.ints("SELECT uid * 10 + audience FROM posts").await, [11]);
    assert_eq!(
        own(&ann, "content status note").await,
        json!([
            { "content": "inside", "status": "FAILED", "note": "only its members can post in a community" },
            { "content": "held", "status": "WAITING", "note": "" },
            { "content": "refused", "status": "FAILED", "note": "content holds words that are not allowed here" },
        ])
    );
    let told = ann.own("notifications(kinds: NOT_SENT) { nodes { submission { content } moderation { kind } } }").await;
    assert_eq!(
        told["notifications"]["nodes"][1],
        json!({ "submission": { "content": "refused" }, "moderation": null })
    );
    root.on_user("restoreUser", bob.uid()).await;
    assert_eq!(
        own(&bob, "status note").await,
        json!([{ "status": "FAILED", "note": "this account is suspended" }])
    );
    root.try_review("approve", &held).await.accepted();
    app.db.assert_consistent().await;
    assert_eq!(app.db.count("picture_uses").await, 1);
    ann.try_withdraw(&failed).await.accepted();
    assert_eq!(app.db.count("picture_uses").await, 0);
}

#[tokio::test]
async fn its_author_withdraws_what_is_scheduled_or_held() {
    let (mut app, [ann, bob, root]) = scene(&["--review", "all"]).await;
    let input = json!({ "content": "later", "publishAt": from_now(3600), "idempotencyKey": "k" });
    let ids = [
        ann.schedule(input.clone()).await,
        ann.submit("createPost", json!({ "content": "now" })).await,
    ];
    assert_eq!(ann.schedule(input.clone()).await, ids[0]);
    for id in &ids {
        bob.try_withdraw(id).await.refused("NOT_FOUND");
        for payload in join_all([0, 1].map(|_| ann.try_withdraw(id))).await {
            assert_eq!(
                payload.accepted()["submission"],
                json!({ "status": "WITHDRAWN", "content": "" })
            );
        }
        root.try_review("approve", id).await.refused("NOT_FOUND");
    }
    ann.mutate("createPost", input, "").await.refused("NOT_ALLOWED");
    let approved = ann.submit("createPost", json!({ "content": "kept" })).await;
    root.try_review("approve", &approved).await.accepted();
    ann.try_withdraw(&approved).await.refused("NOT_ALLOWED");
    app.sleep_through_deadlines().await;
    assert_eq!((own(&ann, "id").await, app.db.count("posts").await), (json!([]), 1));
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn its_times_are_bounded() {
    let (_app, [ann, ..]) = scene(&[]).await;
    let poll = |seconds| json!({ "options": ["a", "b"], "endsAt": from_now(seconds) });
    for (seconds, poll, code, field) in [
        (-60, Value::Null, "INVALID", "publishAt"),
        (91 * 86_400, Value::Null, "TOO_LONG", "publishAt"),
        (7200, poll(3600), "TOO_SHORT", "poll.endsAt"),
    ] {
        let input = json!({ "content": "a", "publishAt": from_now(seconds), "poll": poll });
        assert_eq!(ann.mutate("createPost", input, "").await.refused(code)["field"], field);
    }
    ann.schedule(json!({ "publishAt": from_now(60 * 86_400), "poll": poll(61 * 86_400) })).await;
}
