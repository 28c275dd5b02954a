//! What operators and load balancers ask.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use metrics::{counter, gauge};
use sha2::{Digest, Sha256};

use super::Gateway;

pub(super) async fn alive() -> &'static str {
    "ok\n"
}

pub(super) async fn ready(State(gateway): State<Arc<Gateway>>) -> (StatusCode, String) {
    match gateway.engine.services.log.current_mark().await {
        Ok(_) => (StatusCode::OK, "ready\n".into()),
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {error}\n")),
    }
}

pub(super) async fn metrics(
    State(gateway): State<Arc<Gateway>>,
    headers: HeaderMap,
) -> (StatusCode, String) {
    let Some(token) = &gateway.config.metrics_token else {
        return (
            StatusCode::NOT_FOUND,
            "metrics are off; start the server with --metrics-token\n".into(),
        );
    };
    let given = headers.get(header::AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
    // Comparing hashes keeps the time taken from telling how much of a guess was right.
    if Sha256::digest(given) != Sha256::digest(format!("Bearer {token}")) {
        return (
            StatusCode::UNAUTHORIZED,
            "send `Authorization: Bearer` and the metrics token\n".into(),
        );
    }
    for usage in gateway.caches.layers().map(|layer| layer.usage()) {
        let cache = [("cache", usage.name)];
        counter!("tidings_cache_hits_total", &cache).absolute(usage.hits);
        counter!("tidings_cache_misses_total", &cache).absolute(usage.misses);
        gauge!("tidings_cache_items", &cache).set(usage.items as f64);
        gauge!("tidings_cache_bytes", &cache).set(usage.bytes as f64);
    }
    (StatusCode::OK, gateway.metrics.render())
}
