//! Apollo's multipart subscriptions, served by async-graphql-axum.

use std::sync::Arc;

use async_graphql::{Data, Executor, Request, Value};
use async_graphql_axum::GraphQL;
use async_graphql_value::RAW_VALUE_TOKEN;
use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, Uri, header};
use axum::response::Response;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use parking_lot::Mutex;
use tower::Service;

use crate::engine::Events;
use crate::http::reply::labelled;

const MEDIA_TYPE: &str = r#"multipart/mixed; boundary=graphql; subscriptionSpec="1.0""#;
const DELIMITER: &str = "--graphql";

pub(super) async fn respond(events: Events) -> Response {
    // The real request has been read and admitted, so the service is given an empty one.
    let mut request = axum::extract::Request::new(Body::empty());
    *request.uri_mut() = Uri::from_static("/?query=");
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static(MEDIA_TYPE));
    let Ok(response) =
        GraphQL::new(Admitted(Arc::new(Mutex::new(Some(events))))).call(request).await;
    let chunks = response.into_body().into_data_stream();
    let chunks = chunks.map_ok(|chunk| stream::iter(mend(chunk).map(Ok::<_, axum::Error>)));
    let body = stream::iter([Ok(DELIMITER.into())]).chain(chunks.try_flatten());
    labelled(MEDIA_TYPE, Body::from_stream(body))
}

/// The service sends a delimiter before each part, but a client reads a part only once it sees the
/// one after, and would always be an event behind. And the protocol wants results under `payload`.
fn mend(chunk: Bytes) -> [Bytes; 2] {
    const DATA: &str = r#"{"data":"#;
    if chunk.starts_with(DELIMITER.as_bytes()) {
        [Bytes::new(), chunk.slice(DELIMITER.len()..)]
    } else if chunk.starts_with(DATA.as_bytes()) {
        [r#"{"payload":"#.into(), chunk.slice(DATA.len()..)]
    } else {
        [chunk, DELIMITER.into()]
    }
}

#[derive(Clone)]
struct Admitted(Arc<Mutex<Option<Events>>>);

impl Executor for Admitted {
    async fn execute(&self, request: Request) -> async_graphql::Response {
        self.execute_stream(request, None).next().await.unwrap_or_default()
    }

    fn execute_stream(
        &self,
        _: Request,
        _: Option<Arc<Data>>,
    ) -> BoxStream<'static, async_graphql::Response> {
        let events = stream::iter(self.0.lock().take()).flatten();
        Box::pin(async_stream::stream! {
            for await event in events {
                // The lease lasts until the next event is asked for, when this one has been sent.
                let (json, _lease) = match event.map(|answer| answer.into_text()) {
                    Ok((json, lease)) => (json, Some(lease)),
                    Err(refusal) => (refusal.to_json(), None),
                };
                let verbatim = (async_graphql::Name::new(RAW_VALUE_TOKEN), Value::String(json));
                yield async_graphql::Response::new(Value::Object([verbatim].into()));
            }
        })
    }
}
