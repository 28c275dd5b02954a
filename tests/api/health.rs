//! The routes for operators.

use crate::support::{TestApp, eventually};

#[tokio::test]
async fn a_listening_server_is_healthy_and_ready() {
    let app = TestApp::empty(&[]).await;

    for (path, status) in [("/healthz", 200), ("/readyz", 200), ("/no-such-route", 404)] {
        assert_eq!(app.node.get(path).send().await.unwrap().status(), status, "{path}");
    }
}

#[tokio::test]
async fn a_server_that_cannot_read_the_log_is_healthy_but_not_ready() {
    let app = TestApp::empty(&[]).await;
    let status = async |path| app.node.get(path).send().await.unwrap().status();

    app.db.execute("ALTER TABLE changes RENAME TO mislaid").await;
    eventually("the server is not ready", async || status("/readyz").await == 503).await;
    assert_eq!(status("/healthz").await, 200);

    app.db.execute("ALTER TABLE mislaid RENAME TO changes").await;
    eventually("the server is ready again", async || status("/readyz").await == 200).await;
    app.register("ann").await.post("back again").await;
}

#[tokio::test]
async fn metrics_need_their_token() {
    let app = TestApp::empty(&["--metrics-token", "sesame"]).await;
    let metrics = || app.node.get("/metrics");

    for (request, status) in [
        (metrics(), 401),
        (metrics().bearer_auth("wrong"), 401),
        (metrics().bearer_auth("sesame"), 200),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
}
