//! Prometheus metrics. The number of series is bounded, whatever clients send.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use metrics::{Counter, Histogram, counter, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use sha2::{Digest, Sha256};

use super::Gateway;
use crate::engine::Client;
use crate::model::Timestamp;

const BUCKET_SECONDS: [f64; 10] = [0.0002, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0];

/// Call it before anything that counts is made.
pub fn record_metrics() -> anyhow::Result<PrometheusHandle> {
    let recorder = PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS)?.install_recorder()?;
    let samples = recorder.clone();
    tokio::spawn(async move {
        // Samples pile up until they are put in buckets, and nobody may ever ask for them.
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            samples.run_upkeep();
        }
    });
    // So that a quiet node reports zero rather than nothing.
    for name in ["tidings_sockets", "tidings_subscription_bytes", "tidings_erasing"] {
        gauge!(name).set(0);
    }
    for name in [
        "tidings_clock_jumps_total",
        "tidings_connections_refused_total",
        "tidings_failovers_total",
        "tidings_index_eras_total",
        "tidings_index_waits_total",
        "tidings_slow_reads_refused_total",
        "tidings_write_batches_total",
        "tidings_writes_total",
    ] {
        counter!(name).increment(0);
    }
    Ok(recorder)
}

fn requests(status: StatusCode) -> Counter {
    counter!("tidings_requests_total", "status" => status.as_str().to_owned())
}

pub(super) fn observe_request(client: &Client, status: StatusCode, taken: Duration) {
    // Kept, since finding a series by its name costs more than counting in it.
    static SUCCESSES: LazyLock<Counter> = LazyLock::new(|| requests(StatusCode::OK));
    static DURATIONS: LazyLock<Histogram> =
        LazyLock::new(|| histogram!("tidings_request_duration_seconds"));
    if status == StatusCode::OK {
        SUCCESSES.increment(1);
    } else {
        requests(status).increment(1);
    }
    DURATIONS.record(taken);
    tracing::debug!(
        request_id = &*client.request_id,
        address = %client.address,
        status = status.as_u16(),
        seconds = taken.as_secs_f64(),
        "a request was answered"
    );
}

pub(super) async fn render(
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
    gauge!("tidings_unsent_bytes").set(gateway.engine.unsent_bytes() as f64);
    gauge!("tidings_slow_reads_waiting").set(gateway.engine.services.slow_queue.waiting() as f64);
    gauge!("tidings_log_lag_seconds").set(gateway.engine.services.log.lag());
    let lists_clock = gateway.engine.services.log.watermark().newest.time;
    gauge!("tidings_clock_ahead_seconds").set(lists_clock.since(Timestamp::now()));
    (StatusCode::OK, gateway.metrics.render())
}
