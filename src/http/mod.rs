//! Transports, health and metrics.

mod accept;
mod address;
mod batch;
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
mod web;

use std::sync::Arc;

use axum::http::{HeaderName, StatusCode};
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use metrics_exporter_prometheus::PrometheusHandle;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{
    DefaultPredicate, NotForContentType, Predicate, SizeAbove,
};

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
    let cors = cors::layer(&config.cors_origins);
    let graphql = get(graphql::get).post(graphql::post).layer(cors.clone());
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
        .route("/export", get(download::own_data).layer(cors.clone()))
        .route("/media", post(media::upload).layer(cors))
        .route("/media/{name}", get(media::serve))
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .route("/metrics", get(metrics::render))
        .with_state(gateway.clone());
    if config.playground {
        let assets = config.playground_assets.as_deref();
        router = router.merge(playground::routes(assets, demo, gateway.engine.sdl())?);
    }
    if let Some(folder) = &config.web_dir {
        router = router.merge(web::routes(folder)?);
    }
    // A compressor would hold a stream's events back. The default leaves event streams alone.
    let worthwhile = DefaultPredicate::new()
        .and(SizeAbove::new(1024))
        .and(NotForContentType::const_new("multipart/"));
    Ok(router.layer(
        CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(worthwhile),
    ))
}
