//! Accepts connections. `axum::serve` has no timeout for slow headers and no limit on connections.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Gateway;
use super::address::Peer;

/// The request line and headers together, which bounds a query over GET.
const MAX_HEAD_BYTES: usize = 64 << 10;

/// Tells connections and sockets to end, and knows when they have.
#[derive(Default)]
pub struct Shutdown {
    pub(super) begun: CancellationToken,
    pub(super) open: TaskTracker,
}

/// Serves until `stop`, and then until the requests under way have been answered.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    gateway: Arc<Gateway>,
    stop: impl Future<Output = ()>,
) {
    let (shutdown, limits) = (&gateway.shutdown, &gateway.engine.limits);
    let mut stop = std::pin::pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        match accepted {
            Ok(_) if shutdown.open.len() >= limits.max_connections => {
                metrics::counter!("tidings_connections_refused_total").increment(1);
            }
            Ok((stream, peer)) => {
                shutdown.open.spawn(connection(
                    stream,
                    Peer(peer.ip()),
                    router.clone(),
                    gateway.clone(),
                ));
            }
            Err(error) => {
                // Most likely out of file descriptors, which only time mends.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    tracing::info!(connections = shutdown.open.len(), "finishing the requests under way");
    shutdown.begun.cancel();
    shutdown.open.close();
    tokio::time::timeout(limits.request_timeout * 2, shutdown.open.wait()).await.ok();
}

async fn connection(stream: TcpStream, peer: Peer, router: Router, gateway: Arc<Gateway>) {
    let limits = &gateway.engine.limits;
    stream.set_nodelay(true).ok();
    // A peer that stops reading must not hold its response in memory for ever.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(Duration::from_mins(1))).ok();

    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(limits.header_timeout)
        .max_buf_size(MAX_HEAD_BYTES);
    let mut connection =
        std::pin::pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if gateway.shutdown.begun.run_until_cancelled(&mut connection).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
