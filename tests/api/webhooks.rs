//! Webhooks, against receivers that each test starts.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use tokio::net::TcpListener;

use crate::support::{Node, TestApp, eventually};

struct Receiver {
    url: String,
    requests: Arc<Mutex<Vec<(Uri, HeaderMap, String)>>>,
}

impl Receiver {
    /// It answers with these statuses, and then with 204.
    async fn start(statuses: &'static [u16]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let receiver = Self { url, requests: Arc::default() };
        let requests = receiver.requests.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, body: String| {
            let mut requests = requests.lock().unwrap();
            let status = statuses.get(requests.len()).copied().unwrap_or(204);
            requests.push((uri, headers, body));
            (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")])
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        receiver
    }

    /// Waits for this many, and checks each one's signature.
    async fn bodies(&self, count: usize, secret: &str) -> Vec<Value> {
        eventually("the events arrive", async || self.requests.lock().unwrap().len() >= count)
            .await;
        let secret = BASE64.decode(secret.trim().strip_prefix("whsec_").unwrap()).unwrap();
        let verified = |(uri, headers, body): &(Uri, HeaderMap, String)| {
            let [id, time, signature] = ["id", "timestamp", "signature"]
                .map(|it| headers[&format!("webhook-{it}")].to_str().unwrap());
            let mac = Hmac::<sha2::Sha256>::new_from_slice(&secret)
                .unwrap()
                .chain_update(format!("{id}.{time}.{body}"));
            assert_eq!(signature, format!("v1,{}", BASE64.encode(mac.finalize().into_bytes())));
            let body: Value = serde_json::from_str(body).unwrap();
            assert_eq!((uri.path(), body["data"]["id"].as_str()), ("/hook", Some(id)));
            body
        };
        self.requests.lock().unwrap().iter().map(verified).collect()
    }
}

#[tokio::test]
async fn two_nodes_deliver_in_order_and_retry_without_following_a_redirect() {
    let (app, key) = TestApp::with_key(&[]).await;
    let _other = Node::start(&app.db, &[]).await;
    let ann = key.upsert("her-id", "ann").await;
    let receiver = Receiver::start(&[500, 307]).await;
    let secret = app.db.run(&["webhook", "add", &receiver.url]).await.succeeds();
    ann.post_many(5, "hello").await;

    let bodies = receiver.bodies(7, &secret).await;
    let events = key.query("{ events(kinds: POST_CREATED) { nodes { id } } }").await;
    let ids = [0, 0, 0, 1, 2, 3, 4].map(|at| &events["events"]["nodes"][at]["id"]);
    assert_eq!(Vec::from_iter(bodies.iter().map(|it| &it["data"]["id"])), ids);
    assert_eq!(
        [&bodies[0]["type"], &bodies[0]["data"]["actorExternalId"]],
        ["POST_CREATED", "her-id"]
    );
    let is_saved =
        async || app.db.run(&["webhook", "list"]).await.succeeds().ends_with("all\tup to date\n");
    eventually("the progress is saved", is_saved).await;
}

#[tokio::test]
async fn a_dead_webhook_delays_no_other_and_shows_its_lag() {
    let (app, [ann]) = TestApp::with_users(["ann"], &["--webhook-timeout", "1s"]).await;
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dead = format!("http://me:hunter2@{}/", silent.local_addr().unwrap());
    app.db.run(&["webhook", "add", &dead]).await.succeeds();
    app.db.run(&["webhook", "add", &dead]).await.fails_with("has that address");
    app.db.run(&["webhook", "add", "ftp://example.com"]).await.fails_with("https://");
    let receiver = Receiver::start(&[]).await;
    let secret =
        app.db.run(&["webhook", "add", &receiver.url, "--kinds", "liked"]).await.succeeds();
    ann.like(ann.post("hello").await).await;

    assert_eq!(receiver.bodies(1, &secret).await[0]["type"], "LIKED");
    let id = app.db.int("SELECT MIN(id) FROM webhooks").await.to_string();
    let lag =
        async || app.node.metric(&format!("tidings_webhook_lag_seconds{{webhook=\"{id}\"}}")).await;
    eventually("the lag shows", async || lag().await >= 1).await;
    let listed = app.db.run(&["webhook", "list"]).await.succeeds();
    assert!(listed.contains("did not answer in time") && !listed.contains("hunter2"), "{listed}");

    for webhook in [&id, &receiver.url] {
        app.db.run(&["webhook", "remove", webhook]).await.succeeds();
    }
    eventually("the lag is gone", async || lag().await == 0).await;
    ann.post("unheard").await;
    assert_eq!(app.db.count("events").await, 2);
}
