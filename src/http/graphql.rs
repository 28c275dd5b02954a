//! GraphQL over HTTP. The stock extractor has no limits, and would run a mutation over GET.

use std::sync::Arc;
use std::time::Instant;

use async_graphql::parser::types::OperationType;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::address::{self, Peer};
use super::metrics::observe_request;
use super::reply::Media;
use super::{Gateway, REQUEST_ID, socket};
use crate::auth::Secret;
use crate::graphql::{Answer, Client, Engine, Operation, Params, Refusal, RequestId};

/// Why a request ends early. Without a status, the refusal's own kind decides it.
struct Halt(Option<StatusCode>, Refusal);

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self(None, refusal)
    }
}

pub(super) async fn get(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let client = client(&gateway, &parts);
    if parts.headers.contains_key(header::UPGRADE)
        && !parts.uri.query().is_some_and(|query| query.contains("query="))
    {
        return match gateway.engine.expect(&client, 1) {
            Ok(()) => socket::upgrade(gateway, parts, client.address).await,
            Err(refusal) => Media::Json.single(Err(refusal)),
        };
    }
    let engine = &gateway.engine;
    respond(engine, &parts.headers, &client, async |media| {
        let operation =
            admit(engine, query_params(parts.uri.query().unwrap_or_default())?, &client)?;
        if operation.kind == OperationType::Mutation {
            let mut response = media.refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                Refusal::invalid("send a mutation with POST"),
            );
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
            return Ok(response);
        }
        Ok(media.single(engine.execute(operation, &client).await))
    })
    .await
}

pub(super) async fn post(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (engine, client) = (&gateway.engine, client(&gateway, &parts));
    respond(engine, &parts.headers, &client, async |media| {
        let body = read_body(engine, &parts.headers, body).await?;
        if body.trim_ascii_start().starts_with(b"[") {
            return Ok(media.batch(Box::pin(batch(engine, &body, &client)).await?));
        }
        let operation = admit(engine, from_json("the body", &body)?, &client)?;
        Ok(media.single(engine.execute(operation, &client).await))
    })
    .await
}

fn client(gateway: &Gateway, parts: &Parts) -> Client {
    let authorization = parts
        .headers
        .get(header::AUTHORIZATION)
        .map(|value| String::from_utf8_lossy(value.as_bytes()));
    let peer = parts.extensions.get().copied().unwrap_or(Peer([0; 4].into()));
    Client {
        secret: Secret::from_authorization(&authorization.unwrap_or_default()),
        address: address::client(peer, &parts.headers, &gateway.config.trusted_proxies),
        request_id: RequestId::generate(),
    }
}

async fn respond(
    engine: &Engine,
    headers: &HeaderMap,
    client: &Client,
    answer: impl AsyncFnOnce(Media) -> Result<Response, Halt>,
) -> Response {
    let start = Instant::now();
    let mut response = match Media::negotiate(headers) {
        Some(media) => {
            let answered = match engine.expect(client, 1) {
                Ok(()) => answer(media).await,
                Err(refusal) => Err(refusal.into()),
            };
            answered.unwrap_or_else(|halt| match halt {
                Halt(Some(status), refusal) => media.refuse(status, refusal),
                Halt(None, refusal) => media.single(Err(refusal)),
            })
        }
        None => Media::Json.refuse(
            StatusCode::NOT_ACCEPTABLE,
            Refusal::malformed("accept application/graphql-response+json or application/json"),
        ),
    };
    if let Ok(id) = client.request_id.to_string().try_into() {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    observe_request(client, response.status(), start.elapsed());
    response
}

fn admit(engine: &Engine, params: Params, client: &Client) -> Result<Operation, Refusal> {
    let operation = engine.admit(params, client)?;
    if operation.kind == OperationType::Subscription {
        return Err(Refusal::invalid(
            "send a subscription over WebSocket, with graphql-transport-ws",
        ));
    }
    Ok(operation)
}

/// The operations run in order, and share one limit on cost.
async fn batch(
    engine: &Engine,
    body: &[u8],
    client: &Client,
) -> Result<Vec<Result<async_graphql::Response, Refusal>>, Refusal> {
    let items: Vec<&RawValue> =
        serde_json::from_slice(body).map_err(|error| not_json("the body", &error))?;
    if items.is_empty() {
        return Err(Refusal::malformed("the batch is empty"));
    }
    Refusal::limit(
        "max-batch",
        "the number of operations in the batch",
        items.len() as u64,
        engine.limits.max_batch,
    )?;
    engine.expect(client, items.len() - 1)?;
    let operation = |item: &&RawValue| {
        admit(engine, from_json("the operation", item.get().as_bytes())?, client)
    };
    let operations: Vec<_> = items.iter().map(operation).collect();
    let cost = operations
        .iter()
        .flatten()
        .fold(0, |total: u64, operation| total.saturating_add(operation.cost));
    Refusal::limit("max-cost", "the batch's cost", cost, engine.limits.query.max_cost)?;

    let mut outcomes = Vec::new();
    for operation in operations {
        let outcome = async { engine.execute(operation?, client).await }.await;
        outcomes.push(outcome.map(Answer::into_response));
    }
    Ok(outcomes)
}

async fn read_body(engine: &Engine, headers: &HeaderMap, body: Body) -> Result<Bytes, Halt> {
    let text = |name| {
        headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok()).unwrap_or_default()
    };
    let limit = engine.limits.max_body_size.as_u64();
    let check_size = |what, size| {
        Refusal::limit("max-body-size", what, size, limit)
            .map_err(|refusal| Halt(Some(StatusCode::PAYLOAD_TOO_LARGE), refusal))
    };
    check_size("the body's size in bytes", text(header::CONTENT_LENGTH).parse().unwrap_or(0))?;
    if !text(header::CONTENT_TYPE)
        .split(';')
        .next()
        .is_some_and(|media| media.trim().eq_ignore_ascii_case("application/json"))
    {
        return Err(Halt(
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
        Halt(
            Some(StatusCode::REQUEST_TIMEOUT),
            Refusal::malformed("the body took too long (--request-timeout)"),
        )
    };
    tokio::time::timeout(engine.limits.request_timeout, read).await.map_err(|_| too_slow())?
}

fn query_params(query: &str) -> Result<Params, Refusal> {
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

fn not_json(what: &str, error: &serde_json::Error) -> Refusal {
    Refusal::malformed(format!(
        "{what} is not the JSON that was expected: {error:.200}",
        error = error.to_string()
    ))
}
