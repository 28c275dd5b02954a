//! `GET /media/NAME` serves an upload, or a range of it.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use http_range_header::{StartPosition, parse_range_header};

use super::Gateway;
use super::reply::{labelled, refuse_route};
use super::request::client;
use crate::engine::{Client, Engine, Refusal};
use crate::media::Files;
use crate::model::{FileName, Result};
use crate::service::Serving;

/// Half a day in a CDN and half in a browser, so that a removal reaches both within one.
const PUBLIC_CACHING: &str = "public, max-age=43200";

pub(super) async fn serve(State(gateway): State<Arc<Gateway>>, parts: Parts) -> Response {
    let missing = || {
        refuse_route(Some(StatusCode::NOT_FOUND), Refusal::malformed("there is no such picture"))
    };
    match file(&gateway.engine, &client(&gateway, &parts), &parts).await {
        Ok(response) => response.unwrap_or_else(missing),
        Err(refusal) => refuse_route(None, refusal),
    }
}

async fn file(
    engine: &Engine,
    client: &Client,
    parts: &Parts,
) -> Result<Option<Response>, Refusal> {
    let Some(name) = FileName::at_path(parts.uri.path()) else { return Ok(None) };
    // A page has dozens, so only those that cost a read of the database are counted.
    if engine.services.loaders.pictures.all_cached(&[name.key]).is_none() {
        engine.expect(client, 1).await?;
    }
    let pass = parts
        .uri
        .query()
        .and_then(|query| query.split('&').find_map(|it| it.strip_prefix("pass=")));
    let refusal = |error| client.refusal(error);
    let Some(serving) = engine.services.serving(name, pass).await.map_err(refusal)? else {
        return Ok(None);
    };
    // The bytes under a name never change.
    let tag = format!("\"{name}\"");
    let text = |name| parts.headers.get(name).and_then(|it| it.to_str().ok());
    let mut response = labelled(name.format.media_type(), Body::empty());
    if text(header::IF_NONE_MATCH).is_some_and(|it| it.contains(&tag)) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
    } else {
        let range =
            text(header::RANGE).filter(|_| text(header::IF_RANGE).is_none_or(|it| it == tag));
        let Some(content) = content(&engine.services.files, name, range).await.map_err(refusal)?
        else {
            return Ok(None);
        };
        response = content;
    }
    let caching = match serving {
        Serving::Public => PUBLIC_CACHING,
        Serving::Private => "private, no-cache",
        Serving::Evidence => "no-store",
    };
    let headers = response.headers_mut();
    headers.extend(HeaderValue::try_from(tag).map(|it| (header::ETAG, it)));
    for (name, value) in [
        (header::CACHE_CONTROL, caching),
        (header::ACCEPT_RANGES, "bytes"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; sandbox"),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    Ok(Some(response))
}

/// A request for several ranges, or one that cannot be read, gets the whole file. None if that is gone.
async fn content(files: &Files, name: FileName, range: Option<&str>) -> Result<Option<Response>> {
    let (mut response, mut part) = (labelled(name.format.media_type(), Body::empty()), None);
    if let Some(asked) =
        range.and_then(|it| parse_range_header(it).ok()).filter(|it| it.ranges.len() == 1)
    {
        let Some(size) = files.size(name).await? else { return Ok(None) };
        let first = match asked.ranges[0].start {
            // The crate refuses to take more from the end than there is.
            StartPosition::FromLast(bytes) if bytes > size => {
                size.checked_sub(1).map(|last| 0..=last)
            }
            _ => asked.validate(size).ok().and_then(|mut it| it.pop()).filter(|it| !it.is_empty()),
        };
        let (status, given) = match &first {
            Some(it) => (StatusCode::PARTIAL_CONTENT, format!("{}-{}", it.start(), it.end())),
            None => (StatusCode::RANGE_NOT_SATISFIABLE, "*".to_owned()),
        };
        *response.status_mut() = status;
        response.headers_mut().extend(
            HeaderValue::try_from(format!("bytes {given}/{size}"))
                .map(|it| (header::CONTENT_RANGE, it)),
        );
        let Some(first) = first else { return Ok(Some(response)) };
        part = Some(*first.start()..first.end() + 1);
    }
    let Some((length, bytes)) = files.stream(name, part).await? else { return Ok(None) };
    *response.body_mut() = Body::from_stream(bytes);
    response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
    Ok(Some(response))
}
