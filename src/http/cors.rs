use std::time::Duration;

use axum::http::{HeaderMap, Method, header};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};
use url::Url;

/// Tidings reads no cookie, but a proxy before it may, so `*` does not allow credentials.
pub(super) fn layer(origins: &[String]) -> CorsLayer {
    let origins = origins.to_vec();
    let is_open = is_open(&origins);
    let allowed = if is_open {
        AllowOrigin::any()
    } else {
        AllowOrigin::predicate(move |origin, _| {
            origin.to_str().is_ok_and(|it| is_listed(&origins, it))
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

/// Browsers apply no CORS to a WebSocket, so another site's page could use a cookie that a proxy admits people by.
pub(super) fn may_open_socket(origins: &[String], headers: &HeaderMap, own_origin: &str) -> bool {
    let host = |origin: &str| Some(Url::parse(origin).ok()?.host()?.to_owned());
    let is_allowed =
        |page| host(page) == host(own_origin) || is_listed(origins, page) || is_open(origins);
    let page = headers.get(header::ORIGIN).filter(|_| headers.contains_key(header::COOKIE));
    page.is_none_or(|page| page.to_str().is_ok_and(is_allowed))
}

fn is_open(origins: &[String]) -> bool {
    origins.iter().any(|origin| origin == "*")
}

fn is_listed(origins: &[String], origin: &str) -> bool {
    match origins {
        [] => Url::parse(origin).is_ok_and(|url| crate::config::is_loopback(&url)),
        _ => origins.iter().any(|allowed| allowed == origin),
    }
}
