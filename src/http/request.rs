//! Reads a GraphQL request. The stock extractor has no limits, and would run a mutation over GET.

use crate::telemetry::TraceParent;
use std::borrow::Cow;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use super::Gateway;
use super::address::{self, Peer};
use crate::auth::Secret;
use crate::engine::{Client, Engine, Params, Refusal, RequestId};
use crate::model::Error;

/// Why a request ends early. Without a status, the refusal's own kind decides it.
pub(super) struct HttpError(pub Option<StatusCode>, pub Refusal);

impl From<Refusal> for HttpError {
    fn from(refusal: Refusal) -> Self {
        Self(None, refusal)
    }
}

pub(super) fn client(gateway: &Gateway, parts: &Parts) -> Client {
    let peer = parts.extensions.get().copied().unwrap_or(Peer([0; 4].into()));
    let proxies = &gateway.config.trusted_proxies;
    let is_proxied = proxies.iter().any(|proxy| proxy.contains(&peer.0.to_canonical()));
    let header = |name: &str| parts.headers.get(name)?.to_str().ok();
    Client {
        secret: Secret::from_headers(&authorization(parts), acts_as(parts)),
        endpoint: parts.extensions.get().copied().unwrap_or_default(),
        address: address::client(peer, &parts.headers, proxies),
        origin: origin(&parts.headers, is_proxied).into(),
        request_id: header("x-request-id")
            .and_then(RequestId::given)
            .unwrap_or_else(RequestId::generate),
        trace_parent: TraceParent::from_headers(header),
    }
}

/// It is only ever told back to its sender, so no one gains by making it up.
fn origin(headers: &HeaderMap, is_proxied: bool) -> String {
    let first = |name| Some(headers.get(name)?.to_str().ok()?.split(',').next()?.trim());
    let scheme = if first("x-forwarded-proto") == Some("https") { "https://" } else { "http://" };
    let is_plain =
        |host: &&str| host.bytes().all(|it| it.is_ascii_alphanumeric() || b".-_:[]".contains(&it));
    let host = first("x-forwarded-host").filter(|_| is_proxied).or_else(|| first("host"));
    [scheme, host.filter(is_plain).unwrap_or("localhost")].concat()
}

pub(super) fn authorization(parts: &Parts) -> Cow<'_, str> {
    let value = parts.headers.get(header::AUTHORIZATION);
    String::from_utf8_lossy(value.map_or(&[], HeaderValue::as_bytes))
}

/// Whether clients and routers send a credential under this name.
pub(super) fn names_a_token(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '_'], "");
    ["authorization", "token", "authtoken", "accesstoken"].contains(&&*name)
}

pub(super) fn has_token_in_address(parts: &Parts) -> bool {
    let mut pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    pairs.any(|(name, value)| names_a_token(&name) && !value.is_empty())
}

/// An address is logged, so a token is not taken from it, but nor is it passed over in silence.
pub(super) fn refuse_token_in_address(parts: &Parts, client: &Client) -> Result<(), Refusal> {
    if matches!(client.secret, Ok(None)) && has_token_in_address(parts) {
        return Err(client.refusal(Error::Unauthenticated(
            "a token is not read from the address; send `Authorization: Bearer TOKEN`",
        )));
    }
    Ok(())
}

pub(super) fn acts_as(parts: &Parts) -> Option<&[u8]> {
    parts.headers.get("tidings-user").map(HeaderValue::as_bytes)
}

pub(super) async fn read_body(
    engine: &Engine,
    headers: &HeaderMap,
    body: Body,
) -> Result<Bytes, HttpError> {
    let text = |name| {
        headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok()).unwrap_or_default()
    };
    let limit = engine.limits.max_body_size.as_u64();
    let check_size = |what, size| {
        Refusal::limit("max-body-size", what, size, limit)
            .map_err(|refusal| HttpError(Some(StatusCode::PAYLOAD_TOO_LARGE), refusal))
    };
    check_size("the body's size in bytes", text(header::CONTENT_LENGTH).parse().unwrap_or(0))?;
    if !text(header::CONTENT_TYPE)
        .split(';')
        .next()
        .is_some_and(|media| media.trim().eq_ignore_ascii_case("application/json"))
    {
        return Err(HttpError(
            Some(StatusCode::UNSUPPORTED_MEDIA_TYPE),
            Refusal::malformed("the content type must be application/json"),
        ));
    }

    let read = async {
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Refusal::malformed("the body was cut short"))?;
            check_size("the body's size in bytes so far", (bytes.len() + chunk.len()) as u64)?;
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes.into())
    };
    let too_slow = || {
        HttpError(
            Some(StatusCode::REQUEST_TIMEOUT),
            Refusal::malformed("the body took too long (--request-timeout)"),
        )
    };
    tokio::time::timeout(engine.limits.request_timeout, read).await.map_err(|_| too_slow())?
}

pub(super) fn query_params(query: &str) -> Result<Params, Refusal> {
    let mut params = Params::default();
    for (name, value) in
        url::form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty())
    {
        match &*name {
            "query" => params.query = Some(value.into_owned()),
            "operationName" => params.operation_name = Some(value.into_owned()),
            "variables" => params.variables = from_json("`variables`", value.as_bytes())?,
            "extensions" => params.extensions = from_json("`extensions`", value.as_bytes())?,
            _ => {}
        }
    }
    Ok(params)
}

pub(super) fn from_json<T: DeserializeOwned>(what: &str, json: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(json).map_err(|error| not_json(what, &error))
}

pub(super) fn not_json(what: &str, error: &serde_json::Error) -> Refusal {
    Refusal::malformed(format!(
        "{what} is not the JSON that was expected: {error:.200}",
        error = error.to_string()
    ))
}
