//! Metrics, logs and shutdown, as an operator sees them.

use serde_json::{Value, json};

use crate::support::{List, TestApp, eventually, global_id};

#[tokio::test]
async fn metrics_count_requests_operations_writes_caches_and_sockets() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    ann.post("hello").await;
    for _ in 0..2 {
        ann.first_page(List::Home(ann.uid())).await;
    }
    ann.send("{ reports { nodes { id } } }").await.fails_with("FORBIDDEN");
    assert_eq!(app.node.get("/graphql").send().await.unwrap().status(), 400);
    let _socket = ann.socket().await;

    for (series, expected) in [
        (r#"tidings_requests_total{status="200"}"#, 4),
        (r#"tidings_requests_total{status="400"}"#, 1),
        ("tidings_request_duration_seconds_count", 5),
        (r#"tidings_operations_total{kind="mutation",outcome="ok"}"#, 1),
        (r#"tidings_operations_total{kind="query",outcome="ok"}"#, 2),
        (r#"tidings_operations_total{kind="query",outcome="refused"}"#, 1),
        // The first start marks the store of pictures.
        ("tidings_write_batches_total", 2),
        (r#"tidings_cache_hits_total{cache="authored"}"#, 1),
        (r#"tidings_cache_items{cache="posts"}"#, 1),
        ("tidings_sockets", 1),
    ] {
        assert_eq!(app.node.metric(series).await, expected, "{series}");
    }
}

#[tokio::test]
async fn the_log_lag_grows_while_the_log_cannot_be_read() {
    let app = TestApp::empty(&[]).await;
    let lag = async || app.node.metric("tidings_log_lag_seconds").await;

    app.db.execute("ALTER TABLE changes RENAME TO mislaid").await;
    eventually("the lag passes a second", async || lag().await >= 1).await;

    app.db.execute("ALTER TABLE mislaid RENAME TO changes").await;
    eventually("the lag is gone", async || lag().await == 0).await;
}

#[tokio::test]
async fn one_request_id_joins_the_header_the_error_and_the_json_log() {
    let mut app = TestApp::empty(&["--log-format", "json"]).await;
    app.db.execute("ALTER TABLE topics RENAME TO mislaid").await;

    let query = json!({ "query": r#"{ topic(title: "news") { id } }"# });
    let response = app.node.post(&query).send().await.unwrap();

    let id = response.headers()["x-request-id"].to_str().unwrap().to_owned();
    let body: Value = response.json().await.unwrap();
    assert_eq!(body["errors"][0]["extensions"]["requestId"], id);
    let failures = r#"tidings_operations_total{kind="query",outcome="failed"}"#;
    assert_eq!(app.node.metric(failures).await, 1);
    app.node.process.terminate();
    let log = app.node.process.finish().await.stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["request_id"] == id).expect(&log);
    assert_eq!(line["level"], "ERROR");
    assert!(line["error"].as_str().unwrap().contains("topics"), "{line}");
}

#[tokio::test]
async fn sigterm_answers_a_write_that_waits_on_a_socket_and_then_says_to_reconnect() {
    let (mut app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let mut socket = ann.socket().await;
    let blocker = app.db.block_writes().await;
    let post = r#"mutation { createPost(input: { content: "last words" }) { post { content } } }"#;
    socket.subscribe("post", post).await;
    socket.send(json!({ "type": "ping" })).await;
    assert_eq!(socket.receive().await["type"], "pong");

    app.node.process.terminate();
    eventually("it stops listening", async || app.node.get("/healthz").send().await.is_err()).await;
    blocker.rollback().await.unwrap();

    assert_eq!(socket.data().await["createPost"]["post"]["content"], "last words");
    assert_eq!(socket.receive().await["type"], "complete");
    assert_eq!(socket.close_code().await, 1012);
    app.node.process.finish().await.succeeds();
    assert_eq!(app.db.count("posts").await, 1);
}

#[tokio::test]
async fn a_miss_is_counted_once_and_an_update_is_no_eviction() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let tid = ann.post("hello").await;
    let of_posts = async |what| {
        app.node.metric(&format!(r#"tidings_cache_{what}_total{{cache="posts"}}"#)).await
    };
    let before = [of_posts("hits").await, of_posts("misses").await];

    for _ in 0..3 {
        ann.query(&format!("{{ post(id: {:?}) {{ id }} }}", global_id("Post", 999))).await;
    }

    assert_eq!([of_posts("hits").await, of_posts("misses").await], [before[0] + 2, before[1] + 1]);
    ann.fetch("post", tid, "id").await;
    ann.like(tid).await;
    assert_eq!(of_posts("evictions").await, 0);
}
