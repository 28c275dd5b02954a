//! Replicas and several hosts. `scripts/test-faults` has real replication; here a copy stands in.

use serde_json::json;

use crate::support::{
    Actor, Community, List, Node, Process, TestApp, TestDatabase, eventually, second, tidings,
};

const FROM_REPLICA: &str = r#"tidings_reads_total{source="replica"}"#;

fn community(text: &str) -> Community {
    let mut community = Community::of(&["ann"]);
    (0..3).for_each(|n| _ = community.post(1, text, second(n)));
    community
}

fn host(db: &TestDatabase) -> String {
    let url = url::Url::parse(&db.url).unwrap();
    format!("{}:{}", url.host_str().unwrap(), url.port().unwrap())
}

async fn failures(node: &Node, replica: &TestDatabase, reason: &str) -> u64 {
    let labels = format!(r#"replica="{}",reason="{reason}""#, host(replica));
    node.metric(&format!("tidings_replica_failures_total{{{labels}}}")).await
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_replica_that_is_behind_or_on_another_history_is_not_believed() {
    let behind = TestDatabase::with(&community("behind")).await;
    // A first start writes, so it comes before what is to be ahead of it.
    let db = TestApp::with(&community("true"), &[]).await.db;
    let ahead = TestDatabase::with(&community("ahead")).await;
    for (replica, reason) in [(&behind, "behind"), (&ahead, "other_history")] {
        let node = Node::start(&db, &["--replica-urls", &replica.url]).await;
        let visitor = Actor::anonymous(&node);

        assert_eq!(visitor.fetch("post", 1, "content").await["content"], "true");

        assert!(failures(&node, replica, reason).await > 0);
        assert_eq!(node.metric(FROM_REPLICA).await, 0);
    }
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn a_replica_that_was_set_aside_as_behind_is_reported_once_it_is_on_another_history() {
    let replica = TestDatabase::with(&community("behind")).await;
    let db = TestApp::with(&community("true"), &[]).await.db;
    let node = Node::start(&db, &["--replica-urls", &replica.url]).await;
    Actor::anonymous(&node).fetch("post", 1, "content").await;
    assert!(failures(&node, &replica, "behind").await > 0);
    assert_eq!(failures(&node, &replica, "other_history").await, 0);

    replica.execute("UPDATE head SET position = position * 2").await;

    eventually("the new cause is counted", async || {
        failures(&node, &replica, "other_history").await == 1
    })
    .await;
    assert_eq!(node.metric(FROM_REPLICA).await, 0);
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn rows_from_a_replica_keep_their_order() {
    let mut community = Community::of(&["ann"]);
    (1..=60).for_each(|n| _ = community.post(1, &format!("#t{n}#"), second(n)));
    let app = TestApp::with(&community, &["--replica-urls", Node::OWN_URL]).await;
    let newest_first = Vec::from_iter((1..=60).rev().map(|n| json!({ "title": format!("t{n}") })));

    eventually("the replica is read", async || {
        let before = app.node.metric(FROM_REPLICA).await;
        let data =
            Actor::anonymous(&app.node).query("{ topics(first: 60) { nodes { title } } }").await;
        assert_eq!(data["topics"]["nodes"], json!(newest_first));
        app.node.metric(FROM_REPLICA).await > before
    })
    .await;
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn reads_pass_over_a_dead_replica_and_a_dead_host() {
    // A first start writes, so it comes before what is to be ahead of it.
    let db = TestApp::with(&community("true"), &[]).await.db;
    let nobody = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (live, dead) = (host(&db), nobody.local_addr().unwrap().to_string());
    let replicas = format!("{},{}", db.url.replace(&live, &dead), db.url);
    let hosts = db.url.replace(&live, &format!("{dead},{live}"));
    let app = TestApp::on(db, &["--database-url", &hosts, "--replica-urls", &replicas]).await;
    let [ann] = app.actors(["ann"]).await;

    let tid = ann.post("new").await;

    assert_eq!(ann.read_all(List::Authored(1), 2).await, [tid, 3, 2, 1]);
    eventually("the live replica is read", async || {
        ann.fetch("post", rand::random_range(10..i64::MAX), "id").await;
        app.node.metric(FROM_REPLICA).await > 0
    })
    .await;
    assert_eq!(app.node.metric(&format!(r#"tidings_replica_in_use{{replica="{dead}"}}"#)).await, 0);
}

#[tokio::test]
#[ignore = "needs a database server"]
async fn it_does_not_choose_between_two_hosts_that_take_writes() {
    let db = TestDatabase::new().await;
    let twice = db.url.replace(&host(&db), &[host(&db), host(&db)].join(","));

    let outcome = Process::run(&mut tidings(&["migrate", "--database-url", &twice])).await;

    outcome.fails_with("take writes; stop one");
}

#[tokio::test]
async fn bad_replica_urls_are_refused_without_their_passwords() {
    let db = TestDatabase::on_sqlite().await;
    for (url, cause) in [
        ("postgres://me:hunter2@127.0.0.1:1/db", "needs a PostgreSQL or MySQL database"),
        (
            "postgres://me:hun#ter2@127.0.0.1:1/db",
            "in --replica-urls, the database URL is malformed",
        ),
    ] {
        let outcome = db.run(&["serve", "--listen", "127.0.0.1:0", "--replica-urls", url]).await;
        assert!(!outcome.stderr.contains("ter2"), "{outcome:?}");
        outcome.fails_with(cause);
    }
}
