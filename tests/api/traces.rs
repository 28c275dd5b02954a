//! OpenTelemetry, against a collector on loopback.

use std::future::IntoFuture;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::support::{Actor, Process, TestApp, answer, tidings};

const JSON: &str = "OTEL_EXPORTER_OTLP_PROTOCOL=http/json";
const CALLERS_SPAN: &str = "00f067aa0ba902b7";

struct Collector {
    variable: String,
    bodies: Arc<Mutex<Vec<Bytes>>>,
}

impl Collector {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let variable =
            format!("OTEL_EXPORTER_OTLP_ENDPOINT=http://{}", listener.local_addr().unwrap());
        let collector = Self { variable, bodies: Arc::default() };
        let bodies = collector.bodies.clone();
        let take = async move |body| bodies.lock().unwrap().push(body);
        tokio::spawn(
            axum::serve(listener, Router::new().route("/v1/traces", post(take))).into_future(),
        );
        collector
    }

    /// All that it got, once the node has stopped and so sent what it had.
    async fn text(&self, mut app: TestApp) -> String {
        app.node.process.terminate();
        app.node.process.finish().await.succeeds();
        String::from_utf8_lossy(&self.bodies.lock().unwrap().concat()).into()
    }
}

fn spans(text: &str) -> Vec<Value> {
    let bodies = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let spans =
        |body: Value| body["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().cloned();
    bodies.flat_map(|body| spans(body.unwrap()).unwrap()).collect()
}

/// For each span of this trace, its name after those of its ancestors.
fn paths(spans: &[Value], trace: u128) -> Vec<String> {
    let path = |span| {
        let parent = |of: &&Value| spans.iter().find(|it| it["spanId"] == of["parentSpanId"]);
        let mut line = Vec::from_iter(std::iter::successors(Some(span), parent));
        assert_eq!(line.last().unwrap()["parentSpanId"], CALLERS_SPAN);
        line.reverse();
        Vec::from_iter(line.iter().map(|it| it["name"].as_str().unwrap())).join(" > ")
    };
    spans.iter().filter(|it| it["traceId"] == format!("{trace:032x}")).map(path).collect()
}

async fn send_in_trace(actor: &Actor, trace: u128, is_sampled: bool, query: &str) {
    let parent = format!("00-{trace:032x}-{CALLERS_SPAN}-0{}", u8::from(is_sampled));
    let request = actor.request().header("traceparent", parent).header("tracestate", "a=swordfish");
    drop(answer(request.json(&json!({ "query": query })), 200).await);
}

#[tokio::test]
async fn a_caller_s_trace_gets_the_operation_its_loads_statements_and_wait_but_no_text() {
    let collector = Collector::start().await;
    let (app, [ann]) = TestApp::with_users(["ann"], &[&collector.variable, JSON]).await;
    let post = r##"mutation { swordfish: createPost(input: { content: "#swordfish# @ann" }) { post { id } } }"##;
    send_in_trace(&ann, 1, true, post).await;
    send_in_trace(&ann, 2, true, "query Home { viewer { timeline { nodes { content } } } }").await;
    send_in_trace(&ann, 3, true, r#"{ searchUsers(query: "swordfish") { nodes { id } } }"#).await;
    send_in_trace(&ann, 4, false, "{ viewer { mentions { nodes { content } } } }").await;
    app.db.execute("ALTER TABLE topics RENAME TO mislaid").await;
    send_in_trace(&ann, 5, true, r#"{ topic(title: "a swordfish") { id } }"#).await;

    let text = collector.text(app).await;
    let spans = spans(&text);
    let has = |trace, path: &str| {
        let paths = paths(&spans, trace);
        assert!(paths.iter().any(|it| it.starts_with(path)), "no {path} in {paths:#?}");
    };
    has(1, "mutation createPost > load tokens > SELECT tokens");
    has(1, "mutation createPost > wait for the writer > INSERT ");
    has(1, "mutation createPost > wait for the writer > COMMIT");
    has(2, "query viewer > load posts > SELECT posts");
    has(3, "query searchUsers > wait for a slow read");
    has(3, "query searchUsers > SELECT ");
    assert_eq!(paths(&spans, 4), [""; 0]);
    let roots = Vec::from_iter(spans.iter().filter(|it| it["parentSpanId"] == CALLERS_SPAN));
    assert_eq!(
        Vec::from_iter(roots.iter().map(|it| it["status"]["code"] == 2)),
        [false, false, false, true]
    );
    assert!(spans.iter().all(|it| it["parentSpanId"] != ""), "a chore was traced");
    assert!(text.contains(r#""Home""#) && text.contains(r#""tidings""#), "{text}");
    assert!(!text.contains("swordfish") && !text.contains(ann.token.as_ref().unwrap()), "{text}");
}

#[tokio::test]
async fn the_standard_variables_decide_whether_spans_are_sent() {
    for (variable, is_sent) in [
        ("OTEL_SERVICE_NAME=our-feed", true),
        ("OTEL_SDK_DISABLED=true", false),
        ("OTEL_TRACES_EXPORTER=none", false),
        ("OTEL_TRACES_SAMPLER=always_off", false),
    ] {
        let collector = Collector::start().await;
        let app = TestApp::empty(&[&collector.variable, variable]).await;
        app.anonymous().query("{ instance { maxPostLength } }").await;
        let protobuf = collector.text(app).await;
        let is_whole = protobuf.contains("query instance") && protobuf.contains("our-feed");
        assert_eq!((is_whole, protobuf.is_empty()), (is_sent, !is_sent), "{variable}");
        assert!(!protobuf.contains("resourceSpans"));
    }
    for (name, mistake) in [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "Authorization: Bearer X"),
        ("OTEL_TRACES_SAMPLER", "ratio"),
        ("OTEL_TRACES_SAMPLER_ARG", "0.01"),
    ] {
        let variables = [("OTEL_TRACES_EXPORTER", "otlp"), (name, mistake)];
        Process::run(tidings(&["serve"]).envs(variables)).await.fails_with(name);
    }
}
