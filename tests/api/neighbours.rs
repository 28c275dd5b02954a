//! What one caller may take from the others.

use serde_json::json;

use crate::support::Event::{Added, Reset};
use crate::support::{Community, Feed, List, Socket, Stream, TestApp, eventually, second};

const SLOW_READS: &str = "tidings_slow_reads_total";

/// Opens a subscription that sends something at once. The message of its refusal, if it is refused.
async fn refusal(socket: &mut Socket, query: &str) -> Option<String> {
    socket.subscribe(&rand::random::<u64>().to_string(), query).await;
    let message = socket.receive().await;
    message["payload"][0]["message"].as_str().map(str::to_owned)
}

#[tokio::test]
async fn subscriptions_are_capped_by_what_they_hold_for_a_user_and_an_address() {
    let flags = ["--max-streams-per-user", "256KiB", "--max-streams-per-address", "384KiB"];
    let (_app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &flags).await;
    let light = "subscription { timelineChanged { __typename } }";
    let heavy =
        format!("subscription {{ {}: timelineChanged {{ __typename }} }}", "a".repeat(200_000));
    let (mut anns, mut bobs) = (ann.socket().await, bob.socket().await);

    assert_eq!(refusal(&mut anns, &heavy).await, None);
    assert!(refusal(&mut anns, &heavy).await.unwrap().contains("--max-streams-per-user"));
    assert!(refusal(&mut bobs, &heavy).await.unwrap().contains("--max-streams-per-address"));
    assert_eq!(refusal(&mut anns, light).await, None);

    drop(anns);
    eventually("the share is given back", async || refusal(&mut bobs, &heavy).await.is_none())
        .await;
}

#[tokio::test]
async fn a_timeline_stream_is_charged_for_whom_it_follows() {
    let mut community = Community::of(&["ann", "bob"]);
    for n in 0..500 {
        let followed = community.user(&format!("user{n}"));
        community.follow(1, followed);
    }
    let app = TestApp::with(&community, &["--max-streams-per-user", "64KiB"]).await;
    let [ann, bob] = app.actors(["ann", "bob"]).await;
    let query = "subscription { timelineChanged { __typename } }";

    assert!(refusal(&mut ann.socket().await, query).await.is_some());
    assert_eq!(refusal(&mut bob.socket().await, query).await, None);
}

#[tokio::test]
async fn a_suspension_resets_only_the_streams_that_it_affects() {
    let mut community = Community::of(&["abuser", "fan", "target", "bystander", "root"]);
    community.follow(2, 1);
    community.post(1, "#news# @target", second(1));
    community.post(4, "#quiet#", second(2));
    let app = TestApp::with_admin(&community, "root", &[]).await;
    let [fan, target, bystander, root] = app.actors(["fan", "target", "bystander", "root"]).await;
    let (news, quiet) = (app.db.kid("news").await, app.db.kid("quiet").await);
    let (mut affected, mut spared) = (Vec::new(), Vec::new());
    for (actor, list) in
        [(&fan, List::Home(2)), (&target, List::Mentions(3)), (&bystander, List::Topic(news))]
    {
        affected.push(Stream::live(actor, list).await);
    }
    for (actor, list) in
        [(&bystander, List::Home(4)), (&fan, List::Mentions(2)), (&fan, List::Topic(quiet))]
    {
        spared.push(Stream::live(actor, list).await);
    }

    root.on_user("suspendUser", 1).await;
    let next = bystander.post("#quiet# @fan").await;

    for stream in &mut affected {
        stream.expect(&[Reset("HISTORY_CHANGED".into())]).await;
    }
    for stream in &mut spared {
        stream.expect(&[Added(next)]).await;
    }
}

#[tokio::test]
async fn searches_trends_and_long_skips_are_slow_reads_and_pages_are_not() {
    let mut community = Community::of(&["ann"]);
    let original = community.post(1, "original", second(0));
    (1..1500).for_each(|n| _ = community.repost(1, original, "again", second(n)));
    let app = TestApp::with(&community, &[]).await;
    let visitor = app.anonymous();
    assert_eq!(visitor.read_all(List::Authored(1), 100).await.len(), 1500);
    assert_eq!(app.node.metric(SLOW_READS).await, 0);

    let originals = Feed { list: List::Authored(1), include_reposts: false, include_own: true };
    assert_eq!(visitor.first_page(originals).await.tids, [original]);
    let mut turns = app.node.metric(SLOW_READS).await;
    assert!(turns > 0);
    for (query, expected) in [
        (
            r#"{ it: searchPosts(query: "original") { nodes { tid } } }"#,
            json!({ "nodes": [{ "tid": "1" }] }),
        ),
        (
            r#"{ it: searchUsers(query: "ann") { nodes { uid } } }"#,
            json!({ "nodes": [{ "uid": "1" }] }),
        ),
        ("{ it: trends { authorCount } }", json!([])),
    ] {
        assert_eq!(visitor.query(query).await["it"], expected);
        let before = std::mem::replace(&mut turns, app.node.metric(SLOW_READS).await);
        assert!(turns > before, "{query}");
    }
}
