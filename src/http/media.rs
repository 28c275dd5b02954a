//! `POST /media` takes a picture, and `GET /media/NAME` serves one.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;

use super::Gateway;
use super::accept::Media;
use super::reply::labelled;
use super::request::{Halt, client};
use crate::engine::{Client, Engine, Refusal};
use crate::model::RejectionCode::Invalid;
use crate::model::{Error, FileName, Picture, Result};
use crate::service::{Caller, Viewers, check_upload_size};

/// A browser that is cut off while it sends shows a network error, and not the refusal.
const LINGER: Duration = Duration::from_secs(5);

pub(super) async fn upload(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (engine, client, mut body) =
        (&gateway.engine, client(&gateway, &parts), body.into_data_stream());
    let outcome = async {
        let caller = engine.welcome(&client, 1).await?;
        let picture =
            store(engine, &caller, &parts, &mut body).await.map_err(|it| halt(&client, it))?;
        let [url, thumbnail] =
            picture.files().map(|name| caller.address(&name.path(), Viewers::Anyone).into_owned());
        let Picture { key, width, height, blurhash, .. } = picture;
        Ok(json!({
            "id": key.to_string(), "url": url, "thumbnailUrl": thumbnail,
            "width": width, "height": height, "blurhash": blurhash,
        }))
    };
    match outcome.await {
        Ok(json) => labelled("application/json; charset=utf-8", json.to_string().into()),
        Err(halt) => {
            tokio::spawn(tokio::time::timeout(LINGER, async move {
                while let Some(Ok(_)) = body.next().await {}
            }));
            refuse(halt)
        }
    }
}

async fn store(
    engine: &Engine,
    caller: &Caller,
    parts: &Parts,
    body: &mut BodyDataStream,
) -> Result<Picture> {
    let owner = engine.charge_upload(caller)?;
    let text = |name| parts.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
    if text(header::CONTENT_TYPE).starts_with("multipart/") {
        return Err(Invalid.on(None, "send the picture's bytes as the body, and not in a form"));
    }
    check_upload_size(
        text(header::CONTENT_LENGTH).parse().unwrap_or(0),
        &engine.services.policy.uploads,
    )?;
    engine
        .services
        .upload(owner, body.map_err(|_| Error::bad_input("the body was cut short")))
        .await
}

fn halt(client: &Client, error: Error) -> Halt {
    let status = match error {
        Error::OverLimit("upload-timeout", _) => Some(StatusCode::REQUEST_TIMEOUT),
        Error::OverLimit(..) => Some(StatusCode::PAYLOAD_TOO_LARGE),
        Error::Rejected(_) => Some(StatusCode::UNSUPPORTED_MEDIA_TYPE),
        _ => None,
    };
    Halt(status, client.refusal(error))
}

fn refuse(Halt(status, refusal): Halt) -> Response {
    match status {
        Some(status) => Media::Json.refuse(status, refusal),
        None => Media::GraphqlResponse.single(Err(refusal)),
    }
}

pub(super) async fn serve(State(gateway): State<Arc<Gateway>>, parts: Parts) -> Response {
    let missing =
        || Halt(Some(StatusCode::NOT_FOUND), Refusal::malformed("there is no such picture"));
    match file(&gateway.engine, &client(&gateway, &parts), &parts).await {
        Ok(response) => response.unwrap_or_else(|| refuse(missing())),
        Err(refusal) => refuse(refusal.into()),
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
    let find = async {
        let pass = parts.uri.query().and_then(|query| query.strip_prefix("pass="));
        let Some(viewers) = engine.services.viewers_of(name, pass).await? else { return Ok(None) };
        Ok(engine.services.files.stream(name).await?.zip(Some(viewers)))
    };
    let Some(((length, bytes), viewers)) = find.await.map_err(|error| client.refusal(error))?
    else {
        return Ok(None);
    };
    let mut response = labelled(name.format.media_type(), Body::from_stream(bytes));
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_LENGTH, length.into());
    headers.insert(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static("default-src 'none'; style-src 'unsafe-inline'; sandbox"),
    );
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    if viewers == Viewers::Anyone {
        headers.insert(
            header::CACHE_CONTROL,
            HeaderValue::from_static("public, max-age=31536000, immutable"),
        );
    }
    Ok(Some(response))
}
