//! What one caller may take from the others.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::Event::{Added, Reset};
use crate::support::{
    Actor, Community, Feed, List, Socket, Stream, TestApp, eventually, numbers, second,
};

const SLOW_READS: &str = "tidings_slow_reads_total";

/// Opens a subscription that sends something at once. The limit that refused it, if one did.
async fn refusal(socket: &mut Socket, query: &str) -> Option<String> {
    socket.subscribe(&rand::random::<u64>().to_string(), query).await;
    let message = socket.receive().await;
    assert!(
        message["payload"]["data"].is_object()
            || message["payload"][0]["extensions"]["limit"].is_string()
    );
    message["payload"][0]["extensions"]["limit"].as_str().map(str::to_owned)
}

#[tokio::test]
async fn subscriptions_are_capped_by_what_they_hold_for_a_user_and_an_address() {
    let flags = ["--max-streams-per-user", "256KiB", "--max-streams-per-address", "384KiB"];
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &flags).await;
    let light = "subscription { timelineChanged { __typename } }";
    let heavy =
        format!("subscription {{ {}: timelineChanged {{ __typename }} }}", "a".repeat(200_000));
    let (mut anns, mut bobs) = (ann.socket().await, bob.socket().await);

    assert_eq!(refusal(&mut anns, &heavy).await, None);
    assert_eq!(refusal(&mut anns, &heavy).await.unwrap(), "max-streams-per-user");
    assert_eq!(refusal(&mut bobs, &heavy).await.unwrap(), "max-streams-per-address");
    assert_eq!(refusal(&mut anns, light).await, None);
    assert!(app.node.metric("tidings_subscription_bytes").await > 200_000);
    for limit in ["max-streams-per-user", "max-streams-per-address"] {
        let refused = format!("tidings_subscriptions_refused_total{{limit=\"{limit}\"}}");
        assert_eq!(app.node.metric(&refused).await, 1, "{limit}");
    }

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
async fn filters_that_are_the_same_for_everyone_skip_nothing() {
    let mut community = Community::of(&["ann", "bob"]);
    community.follow(2, 1);
    let original = community.post(1, "#news# @bob", second(0));
    // Well over the 4,096 that the window on all posts holds.
    (1..5500).for_each(|n| _ = community.repost(1, original, "#news# @bob", second(n)));
    let app = TestApp::with(&community, &[]).await;
    let [bob] = app.actors(["bob"]).await;
    let news = app.db.kid("news").await;
    let assert_one_statement = async |feed: Feed| {
        assert_eq!(bob.first_page(feed).await.tids, [original], "{feed:?}");
        let before = app.node.statements().await;
        bob.first_page(feed).await;
        assert_eq!(app.node.statements().await - before, 1, "{feed:?}");
    };

    for list in [List::Authored(1), List::Home(2), List::Mentions(2), List::Topic(news)] {
        assert_one_statement(Feed { include_reposts: false, ..list.into() }).await;
    }
    app.db.execute("UPDATE posts SET audience = 3 WHERE src_tid IS NOT NULL").await;
    assert_one_statement(List::Public.into()).await;
}

#[tokio::test]
async fn the_database_passes_over_a_long_run_of_one_unwanted_person() {
    let mut community = Community::of(&["ann", "flooder"]);
    let wanted = community.post(1, "wanted", second(0));
    (1..6000).for_each(|n| _ = community.post(2, "z", second(n)));
    let app = TestApp::with(&community, &[]).await;
    let [ann] = app.actors(["ann"]).await;
    assert_eq!(ann.read_all(List::Public, 100).await.len(), 6000);
    assert_eq!(app.node.metric(SLOW_READS).await, 0);

    ann.on_user("muteUser", 2).await;

    assert_eq!(ann.first_page(List::Public).await.tids, [wanted]);
    assert_eq!(app.node.metric(SLOW_READS).await, 1);
}

#[tokio::test]
async fn searches_and_trends_are_slow_reads() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("#news#").await;
    let mut turns = 0;
    for field in ["searchPosts", "searchUsers", "searchTopics", "trends"] {
        let arguments = if field == "trends" { "" } else { r#"(query: "n")"# };
        ann.query(&format!("{{ {field}{arguments} {{ __typename }} }}")).await;
        let before = std::mem::replace(&mut turns, app.node.metric(SLOW_READS).await);
        assert!(turns > before, "{field}");
    }
}

/// It has one connection for slow reads, and a search that needs the index never ends.
async fn app_with_endless_searches(flags: &[&str]) -> (TestApp, [Actor; 2]) {
    let mut community = Community::of(&["ann", "rude"]);
    (0..120).for_each(|n| _ = community.post(1, "zzz", second(n)));
    let app = TestApp::with(&community, &[&["--database-connections", "2"], flags].concat()).await;
    let actors = app.actors(["ann", "rude"]).await;
    let endless = match app.db.url.split(':').next().unwrap() {
        "sqlite" => {
            "WITH RECURSIVE n(it) AS (SELECT 1 UNION ALL SELECT it + 1 FROM n) SELECT MAX(it) AS it FROM n"
        }
        "mysql" => "SELECT SLEEP(3600) AS it FROM head",
        _ => "SELECT 1::bigint AS it FROM pg_sleep(3600)",
    };
    app.db.execute("ALTER TABLE search_parts RENAME TO real_parts").await;
    let view = format!("SELECT id + it - it AS id, postings FROM real_parts, ({endless}) e");
    app.db.execute(&format!("CREATE VIEW search_parts AS {view}")).await;
    (app, actors)
}

#[tokio::test]
async fn a_slow_read_delays_no_page_and_stops_in_the_database_when_its_request_ends() {
    let (app, [ann, rude]) = app_with_endless_searches(&[]).await;

    let glance = r#"{ searchPosts(query: "zzz") { __typename } }"#;
    rude.query(glance).await;
    let before = app.node.statements().await;
    let stuck = tokio::spawn(async move { rude.send(&glance.replace("zzz", "absent")).await });
    eventually("it has started", async || app.node.statements().await > before).await;
    assert_eq!(ann.read_all(List::Authored(1), 100).await.len(), 120);
    assert!(!stuck.is_finished());
    stuck.abort();

    // It had the only connection for slow reads.
    ann.query(r#"{ completeTopics(prefix: "a") { __typename } }"#).await;
}

#[tokio::test]
async fn a_request_that_runs_out_of_time_among_waiting_slow_reads_hears_of_overload() {
    let (app, [ann, rude]) = app_with_endless_searches(&["--request-timeout", "4s"]).await;
    let search = r#"{ searchPosts(query: "absent") { __typename } }"#;

    // They keep asking, so that one of them is always waiting.
    let keep_asking = async |actor: &Actor| loop {
        drop(actor.send(search).await);
    };
    let anonymous = app.anonymous();
    let refusal = tokio::select! {
        answer = ann.send(search) => answer.fails_with("UNAVAILABLE"),
        _ = async {
            let is_busy = async || app.node.metric(SLOW_READS).await > 0;
            eventually("it has started", is_busy).await;
            tokio::join!(keep_asking(&rude), keep_asking(&anonymous))
        } => unreachable!(),
    };

    assert!(refusal.contains("overloaded"), "{refusal}");
}

#[tokio::test]
async fn a_crowd_at_one_address_waits_for_one_ranking_and_none_of_it_is_refused() {
    let (app, [_, rude]) = app_with_endless_searches(&[]).await;
    let visitor = app.anonymous();
    let fields = ["hotPosts", "trends", r#"completeUsers(prefix: "")"#];
    let queries = fields.map(|it| format!("{{ {it} {{ __typename }} }}"));

    let stuck = tokio::spawn(async move {
        rude.send(r#"{ searchPosts(query: "absent") { __typename } }"#).await
    });
    eventually("it has started", async || app.node.metric(SLOW_READS).await > 0).await;
    let crowd = join_all(queries.iter().cycle().take(120).map(|it| visitor.query(it)));
    let release = async {
        let all_wait = async || app.node.metric("tidings_slow_reads_waiting").await == 3;
        eventually("each ranking waits once", all_wait).await;
        stuck.abort();
    };
    tokio::join!(crowd, release);

    assert_eq!(app.node.metric("tidings_slow_reads_refused_total").await, 0);
}

/// Ann likes and has bookmarked post 1, and after it 3,000 posts of the flooder's.
async fn app_with_a_flood_of_likes(flags: &[&str]) -> TestApp {
    let mut community = Community::of(&["ann", "flooder", "root"]);
    community.post(1, "wanted", second(0));
    (1..=3000).for_each(|n| _ = community.post(2, "z", second(n)));
    let app = TestApp::with_admin(&community, "root", flags).await;
    for table in ["likes", "bookmarks"] {
        let rows = format!("INSERT INTO {table} (id, uid, tid) SELECT tid, 1, tid FROM posts");
        app.db.execute(&rows).await;
    }
    app
}

#[tokio::test]
async fn long_skips_over_hidden_posts_take_turns() {
    let app = app_with_a_flood_of_likes(&[]).await;
    let [ann, root] = app.actors(["ann", "root"]).await;
    let first = async |list: &str| {
        let page = ann.own(&format!("{list}(first: 20) {{ nodes {{ tid }} }}")).await;
        (numbers(&page[list]["nodes"], "tid")[0], app.node.metric(SLOW_READS).await)
    };
    assert_eq!(first("bookmarks").await, (3001, 0));

    // Steps of 21, 84 and 336 rows are free, and those of 1,344 and 5,376 are not.
    ann.on_user("muteUser", 2).await;
    assert_eq!(first("bookmarks").await, (1, 2));

    ann.on_user("unmuteUser", 2).await;
    root.on_user("suspendUser", 2).await;
    assert_eq!(first("likedPosts").await, (1, 4));
}

#[tokio::test]
async fn long_skips_are_charged_for_one_step_at_a_time() {
    let app = app_with_a_flood_of_likes(&["--max-loaded-per-request", "20MiB"]).await;
    // The steps come to 4, 12 and 11 MB.
    app.db.execute(&format!("UPDATE posts SET content = '{}'", "z".repeat(7_700))).await;
    let [ann] = app.actors(["ann"]).await;
    ann.on_user("muteUser", 2).await;

    let page = ann.own("bookmarks(first: 20) { nodes { tid } }").await;

    assert_eq!(numbers(&page["bookmarks"]["nodes"], "tid"), [1]);
}

#[tokio::test]
async fn long_skips_that_need_the_slow_connection_use_the_turn_that_they_have() {
    let app = app_with_a_flood_of_likes(&["--database-connections", "2"]).await;
    // From the top: 451 about a post that is gone, 2,549 of the flooder's, and one to be shown.
    app.db
        .execute(
            "INSERT INTO notifications (id, uid, kind, actor_uid, tid, created_at)
             SELECT tid, 1, 4, CASE WHEN tid = 1 OR tid > 2550 THEN 3 ELSE 2 END,
                 CASE WHEN tid = 1 THEN 1 ELSE 9999 END, timeline FROM posts",
        )
        .await;
    let [ann] = app.actors(["ann"]).await;
    ann.on_user("muteUser", 2).await;

    let page = ann.own("notifications(first: 20) { nodes { post { tid } } }").await;

    assert_eq!(page["notifications"]["nodes"], json!([{ "post": { "tid": "1" } }]));
    assert_eq!(app.node.metric(SLOW_READS).await, 1);
}

#[tokio::test]
async fn many_groupings_of_notifications_take_turns_unless_they_are_the_same() {
    let (app, [ann, bob]) = TestApp::with_users(["ann", "bob"], &[]).await;
    // Each cursor has a run of its own.
    let mut different = String::new();
    for n in 0..12 {
        bob.like(ann.post("hello").await).await;
        let page = ann.own("notificationGroups(first: 1) { pageInfo { endCursor } }").await;
        let after = &page["notificationGroups"]["pageInfo"]["endCursor"];
        different += &format!("g{n}: notificationGroups(after: {after}) {{ nodes {{ count }} }} ");
    }
    let same = (0..50).map(|n| format!("g{n}: notificationGroups {{ nodes {{ count }} }} "));

    let groups = ann.own(&String::from_iter(same)).await;
    assert_eq!(groups["g49"]["nodes"].as_array().unwrap().len(), 12);
    assert_eq!(app.node.metric(SLOW_READS).await, 0);

    let groups = ann.own(&different).await;
    assert_eq!(groups["g11"]["nodes"].as_array().unwrap().len(), 11);
    assert!(app.node.metric(SLOW_READS).await >= 4);
}
