//! GraphQL over HTTP.

use std::sync::Arc;

use async_graphql_axum::GraphQLResponse;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};

use super::Gateway;
use crate::auth::Secret;
use crate::graphql::Client;

pub(super) async fn post(
    State(gateway): State<Arc<Gateway>>,
    headers: HeaderMap,
    Json(request): Json<async_graphql::Request>,
) -> GraphQLResponse {
    let authorization =
        headers.get(header::AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let client = Client {
        secret: Secret::from_authorization(&authorization.unwrap_or_default()),
        request_id: rand::random(),
    };
    gateway.engine.execute(request, &client).await.into()
}
