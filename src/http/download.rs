//! `GET /export`: a signed-in user's own data, or for a service key anyone's.

use crate::engine::Refusal;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::Response;

use super::Gateway;
use super::reply::{labelled, refuse_route};
use super::request::client;

/// What one counts as against rate limits.
const REQUESTS: usize = 100;

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Whose {
    user_id: Option<String>,
    external_id: Option<String>,
}

/// A failure midway cuts the connection, so that no one takes a part for the whole.
pub(super) async fn own_data(State(gateway): State<Arc<Gateway>>, parts: Parts) -> Response {
    let client = client(&gateway, &parts);
    let download = async {
        let caller = gateway.engine.welcome(&client, REQUESTS).await?;
        let Query(Whose { user_id, external_id }) = Query::try_from_uri(&parts.uri)
            .map_err(|_| Refusal::malformed("give `userId` or `externalId` once"))?;
        let pieces = caller.download(user_id.as_deref(), external_id.as_deref()).await;
        pieces.map_err(|error| client.refusal(error))
    };
    let pieces = match download.await {
        Ok(pieces) => pieces,
        Err(refusal) => return refuse_route(None, refusal),
    };
    let mut response = labelled("application/json; charset=utf-8", Body::from_stream(pieces));
    let name = HeaderValue::from_static(r#"attachment; filename="user.json""#);
    response.headers_mut().insert(header::CONTENT_DISPOSITION, name);
    response
}
