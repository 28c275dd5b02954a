//! Transports, health and metrics.

mod accept;
mod address;
mod batch;
mod compression;
mod cors;
mod download;
mod graphql;
mod health;
mod media;
mod metrics;
mod playground;
mod reply;
mod request;
mod server;
mod socket;
mod stream;
mod upload;
mod web;

use std::sync::Arc;

use axum::http::{HeaderName, StatusCode};
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use metrics_exporter_prometheus::PrometheusHandle;

pub use self::metrics::record_metrics;
pub use server::{Shutdown, serve};

use crate::cache::Caches;
use crate::config::HttpConfig;
use crate::engine::{Endpoint, Engine};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// What the handlers share.
pub struct Gateway {
    pub engine: Engine,
    pub caches: Arc<Caches>,
    pub metrics: PrometheusHandle,
    pub config: HttpConfig,
    pub shutdown: Shutdown,
}

/// `demo` is a name and password for the playground to sign in with.
pub fn router(gateway: &Arc<Gateway>, demo: Option<(&str, &str)>) -> anyhow::Result<Router> {
    let config = &gateway.config;
    // As one layer, since a request copies all that lies under each.
    let for_browsers = (compression::layer(), cors::layer(&config.cors_origins));
    let graphql = get(graphql::get).post(graphql::post).layer(for_browsers.clone());
    let subgraph = match config.federation {
        true => graphql.clone().layer(Extension(Endpoint::Subgraph)),
        false => any((
            StatusCode::NOT_FOUND,
            "there is no subgraph; start the server with --federation\n",
        )),
    };
    let mut router = Router::new()
        .route("/graphql", graphql)
        .route("/subgraph", subgraph)
        .route("/export", get(download::own_data).layer(for_browsers.clone()))
        .route("/media", post(upload::upload).layer(for_browsers.clone()))
        .route("/media/uploads/{id}", get(upload::progress).layer(for_browsers))
        .route("/media/{name}", get(media::serve))
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .route("/metrics", get(metrics::render).layer(compression::layer()))
        .with_state(gateway.clone());
    if config.playground {
        let assets = config.playground_assets.as_deref();
        let playground = playground::routes(assets, demo, gateway.engine.sdl())?;
        router = router.merge(playground.layer(compression::layer()));
    }
    if let Some(folder) = &config.web_dir {
        router = router.merge(web::routes(folder)?.layer(compression::layer()));
    }
    Ok(router)
}
