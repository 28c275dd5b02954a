//! Serves a built web client at `/app/`.

use std::path::Path;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use tower_http::services::ServeDir;

/// Pictures come from anywhere; scripts only from here.
const POLICY: &str = "default-src 'self'; img-src * data:; media-src *; style-src 'self' 'unsafe-inline'; \
                      base-uri 'none'; frame-ancestors 'none'";

pub(super) fn routes(folder: &Path) -> anyhow::Result<Router> {
    anyhow::ensure!(
        folder.join("index.html").is_file(),
        "--web-dir {} has no index.html; build the client first",
        folder.display()
    );
    Ok(Router::new().nest_service("/app", ServeDir::new(folder)).layer(map_response(protect)))
}

async fn protect(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}
