//! The alert rules, the dashboard and the manual name only metrics that a server has.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;
use serde_json::json;
use walkdir::WalkDir;

use crate::support::TestApp;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn metrics_in(text: &str) -> BTreeSet<String> {
    let name = Regex::new(r"\b(tidings_\w+?)(?:_bucket|_count|_sum)?\b").unwrap();
    name.captures_iter(text).map(|it| it[1].to_owned()).collect()
}

fn metrics_in_file(path: &str) -> BTreeSet<String> {
    metrics_in(&fs::read_to_string(format!("{ROOT}/{path}")).unwrap())
}

#[test]
fn the_rules_the_dashboard_and_the_manual_agree_with_the_source() {
    let files = WalkDir::new(format!("{ROOT}/src")).into_iter().map(Result::unwrap);
    let source = String::from_iter(files.filter_map(|it| fs::read_to_string(it.path()).ok()));
    let quoted = Regex::new(r#""tidings_\w+""#).unwrap();
    let existing = metrics_in(&String::from_iter(quoted.find_iter(&source).map(|it| it.as_str())));
    for path in ["deploy/alerts.yaml", "deploy/dashboard.json"] {
        let named = metrics_in_file(path);
        assert!(named.len() > 10 && named.is_subset(&existing), "{path}: {:?}", &named - &existing);
    }
    assert_eq!(metrics_in_file("docs/monitoring.md"), existing);
}

/// Prometheus sees no increase in a counter whose first sample is its first event.
#[tokio::test]
async fn what_the_rules_watch_is_there_before_anything_goes_wrong() {
    let app = TestApp::empty(&[]).await;
    app.anonymous().query("{ __typename }").await;
    let mut missing =
        &metrics_in_file("deploy/alerts.yaml") - &metrics_in(&app.node.metrics().await);
    missing.retain(|name| !name.contains("webhook") && !name.contains("replica"));
    assert_eq!(missing, BTreeSet::new());
}

#[tokio::test]
async fn latency_is_labelled_by_operation_and_no_client_can_add_series_without_end() {
    let (app, [ann]) = TestApp::with_users(["ann"], &[]).await;
    let count = async |operation, field| {
        let labels = format!(r#"{{operation="{operation}",field="{field}"}}"#);
        app.node.metric(&format!("tidings_operation_duration_seconds_count{labels}")).await
    };
    ann.query("query Home { me: viewer { name } }").await;
    for number in 0..150 {
        ann.query(&format!("query Junk{number} {{ instance {{ maxPostLength }} }}")).await;
    }
    let series = app.node.metrics().await.lines().count();
    ann.query("query More { another: instance { maxPostLength } }").await;
    ann.query("query Home { viewer { id } }").await;
    app.node.get("/some/other/path").send().await.unwrap();

    assert_eq!([count("Home", "viewer").await, count("(other)", "instance").await], [2, 52]);
    assert_eq!(app.node.metrics().await.lines().count(), series);
}

#[tokio::test]
async fn a_caller_s_request_id_is_kept_if_it_is_plain() {
    let app = TestApp::empty(&[]).await;
    app.db.execute("ALTER TABLE topics RENAME TO mislaid").await;
    let query = json!({ "query": r#"{ topic(title: "news") { id } }"# });
    let long = "a".repeat(129);
    for (given, is_kept) in [("7f3a-B_2:Root=1", true), ("a\" level=ERROR", false), (&long, false)]
    {
        let response = app.node.post(&query).header("x-request-id", given).send().await.unwrap();
        let id = response.headers()["x-request-id"].to_str().unwrap().to_owned();
        assert_eq!(id == given, is_kept);
        let body: serde_json::Value = response.json().await.unwrap();
        assert_eq!(body["errors"][0]["extensions"]["requestId"], id);
    }
}
