use std::time::Duration;

use axum::http::{Method, header};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};
use url::Url;

/// Tidings reads no cookie, but a proxy before it may, so `*` does not allow credentials.
pub(super) fn layer(origins: &[String]) -> CorsLayer {
    let origins = origins.to_vec();
    let is_open = origins.iter().any(|origin| origin == "*");
    let allowed = if is_open {
        AllowOrigin::any()
    } else {
        AllowOrigin::predicate(move |origin, _| {
            origin.to_str().is_ok_and(|origin| {
                if origins.is_empty() {
                    is_local(origin)
                } else {
                    origins.iter().any(|allowed| allowed == origin)
                }
            })
        })
    };
    CorsLayer::new()
        .allow_origin(allowed)
        .allow_credentials(!is_open)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::RETRY_AFTER, super::REQUEST_ID])
        .max_age(Duration::from_hours(2))
}

fn is_local(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| crate::config::is_loopback(&url))
}
