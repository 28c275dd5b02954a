//! Transports and health.

mod graphql;
mod health;
mod playground;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use metrics_exporter_prometheus::PrometheusHandle;

use crate::cache::Caches;
use crate::changelog::Log;
use crate::config::HttpConfig;
use crate::graphql::Engine;

/// What the handlers share.
pub struct Gateway {
    pub engine: Engine,
    pub log: Log,
    pub caches: Arc<Caches>,
    pub metrics: PrometheusHandle,
    pub config: HttpConfig,
}

/// `demo` is a name and password for the playground to sign in with.
pub fn router(gateway: Gateway, demo: Option<(&str, &str)>) -> anyhow::Result<Router> {
    let playground = playground::routes(gateway.config.playground_assets.as_deref(), demo)?;
    Ok(Router::new()
        .route("/graphql", post(graphql::post))
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .route("/metrics", get(health::metrics))
        .with_state(Arc::new(gateway))
        .merge(playground))
}
