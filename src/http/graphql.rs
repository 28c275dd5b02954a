//! The handlers of `/graphql` and `/subgraph`: which transport a request wants, and its answer.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;

use super::accept::{Accept, Media};
use super::metrics::observe_request;
use super::request::{
    HttpError, client, from_json, query_params, read_body, refuse_token_in_address,
};
use super::{Gateway, REQUEST_ID, batch, cors, socket, stream};
use crate::engine::{Client, Engine, Operation, OperationType, Refusal};

pub(super) async fn get(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let (engine, client) = (&gateway.engine, client(&gateway, &parts));
    let upgrade = parts.headers.get(header::UPGRADE);
    if upgrade.is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket")) {
        if !cors::may_open_socket(&gateway.config.cors_origins, &parts.headers, &client.origin) {
            let refusal = Refusal::invalid("this page's origin is not in --cors-origins");
            return Media::Json.refuse(StatusCode::FORBIDDEN, refusal);
        }
        return match engine.expect(&client, 1).await {
            Ok(()) => socket::upgrade(gateway, parts, client).await,
            Err(refusal) => Media::Json.single(Err(refusal)),
        };
    }
    respond(engine, &parts.headers, &client, async |accept| {
        refuse_token_in_address(&parts, &client)?;
        let params = query_params(parts.uri.query().unwrap_or_default())?;
        let operation = engine.admit(params, &client).await?;
        if operation.plan.kind == OperationType::Mutation {
            let refusal = Refusal::invalid("send a mutation with POST");
            let mut response = accept.media.refuse(StatusCode::METHOD_NOT_ALLOWED, refusal);
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
            return Ok(response);
        }
        Ok(run(&gateway, operation, &client, accept).await?)
    })
    .await
}

pub(super) async fn post(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (engine, client) = (&gateway.engine, client(&gateway, &parts));
    respond(engine, &parts.headers, &client, async |accept| {
        refuse_token_in_address(&parts, &client)?;
        let body = read_body(engine, &parts.headers, body).await?;
        if body.trim_ascii_start().starts_with(b"[") {
            return Ok(accept.media.batch(Box::pin(batch::run(engine, &body, &client)).await?));
        }
        let operation = engine.admit(from_json("the body", &body)?, &client).await?;
        Ok(run(&gateway, operation, &client, accept).await?)
    })
    .await
}

async fn run(
    gateway: &Arc<Gateway>,
    operation: Operation,
    client: &Client,
    accept: Accept,
) -> Result<Response, Refusal> {
    let engine = &gateway.engine;
    if operation.plan.kind != OperationType::Subscription {
        let answer = engine.execute(operation, client, &mut engine.allowance()).await;
        return Ok(match (answer, accept.coding) {
            (Ok(answer), Some(coding)) => coding.reply(accept.media, answer),
            (outcome, _) => accept.media.single(outcome),
        });
    }
    let framing = accept.framing.ok_or_else(|| {
        Refusal::invalid(
            "send a subscription over WebSocket, with graphql-transport-ws, or accept \
             text/event-stream or multipart/mixed",
        )
    })?;
    Box::pin(stream::open(gateway, operation, client, framing)).await
}

async fn respond(
    engine: &Engine,
    headers: &HeaderMap,
    client: &Client,
    answer: impl AsyncFnOnce(Accept) -> Result<Response, HttpError>,
) -> Response {
    let start = Instant::now();
    let mut response = match Accept::of(headers) {
        Some(accept @ Accept { media, .. }) => {
            let answered = match engine.expect(client, 1).await {
                Ok(()) => answer(accept).await,
                Err(refusal) => Err(refusal.into()),
            };
            answered.unwrap_or_else(|failure| match failure {
                HttpError(Some(status), refusal) => media.refuse(status, refusal),
                HttpError(None, refusal) => media.single(Err(refusal)),
            })
        }
        None => Media::Json.refuse(
            StatusCode::NOT_ACCEPTABLE,
            Refusal::malformed("accept application/graphql-response+json or application/json"),
        ),
    };
    if let Ok(id) = HeaderValue::from_str(&client.request_id) {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    observe_request(client, response.status(), start.elapsed());
    response
}
