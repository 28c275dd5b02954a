//! `POST /media` takes a picture or a video, and `GET /media/uploads/ID` says how far that has got.

use std::sync::Arc;
use std::time::Duration;

use axum::body::BodyDataStream;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use futures_util::future::try_join;
use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;

use super::Gateway;
use super::reply::{labelled, refuse_route};
use super::request::{HttpError, client};
use crate::engine::{Client, Engine, Refusal};
use crate::model::RejectionCode::Invalid;
use crate::model::{Error, FileName, Picture, PictureKey, PictureState, Result};
use crate::service::{Caller, Viewers};

/// A browser that is cut off while it sends shows a network error, and not the refusal.
const LINGER: Duration = Duration::from_secs(5);

pub(super) async fn upload(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (engine, client, mut body) =
        (&gateway.engine, client(&gateway, &parts), body.into_data_stream());
    let outcome = async {
        let caller = engine.welcome(&client, 1).await?;
        let answer =
            async { describe(&caller, store(engine, &caller, &parts, &mut body).await?).await };
        answer.await.map_err(|it| http_error(&client, it))
    };
    outcome.await.unwrap_or_else(|HttpError(status, refusal)| {
        tokio::spawn(tokio::time::timeout(LINGER, async move {
            while let Some(Ok(_)) = body.next().await {}
        }));
        refuse_route(status, refusal)
    })
}

pub(super) async fn progress(State(gateway): State<Arc<Gateway>>, parts: Parts) -> Response {
    let client = client(&gateway, &parts);
    let outcome = async {
        let caller = gateway.engine.welcome(&client, 1).await?;
        let key =
            parts.uri.path().rsplit('/').next().and_then(|it| hex::FromHex::from_hex(it).ok());
        let gone = || {
            HttpError(
                Some(StatusCode::NOT_FOUND),
                Refusal::malformed("that upload was interrupted, or is gone; send it again"),
            )
        };
        let upload = caller
            .own_upload(PictureKey(key.ok_or_else(gone)?))
            .await
            .map_err(|it| http_error(&client, it))?;
        describe(&caller, upload.ok_or_else(gone)?).await.map_err(|it| http_error(&client, it))
    };
    outcome.await.unwrap_or_else(|HttpError(status, refusal)| refuse_route(status, refusal))
}

async fn describe(caller: &Caller, upload: Picture) -> Result<Response> {
    let (id, is_done) = (upload.key.to_string(), upload.state != PictureState::Uploading);
    let json = if is_done {
        let [url, thumbnail] = upload.files().map(FileName::path);
        let (url, thumbnail) = try_join(
            caller.address(&url, Viewers::Anyone),
            caller.address(&thumbnail, Viewers::Anyone),
        )
        .await?;
        json!({
            "id": id,
            "kind": if upload.format.is_video() { "VIDEO" } else { "IMAGE" },
            "url": url,
            "thumbnailUrl": thumbnail,
            "width": upload.width,
            "height": upload.height,
            "blurhash": upload.blurhash,
            "durationSeconds": upload.duration_ms.map(|it| it as f64 / 1000.0),
        })
    } else {
        json!({ "id": id, "progress": f64::from(upload.progress) / 100.0 })
    };
    let mut response = labelled("application/json; charset=utf-8", json.to_string().into());
    *response.status_mut() = if is_done { StatusCode::OK } else { StatusCode::ACCEPTED };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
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
        return Err(Invalid.on(None, "send the file's bytes as the body, and not in a form"));
    }
    let body = body.map_err(|_| Error::bad_input("the body was cut short"));
    engine.services.upload(owner, text(header::CONTENT_LENGTH).parse().unwrap_or(0), body).await
}

fn http_error(client: &Client, error: Error) -> HttpError {
    let status = match error {
        Error::OverLimit("upload-timeout", _) => Some(StatusCode::REQUEST_TIMEOUT),
        Error::OverLimit(..) => Some(StatusCode::PAYLOAD_TOO_LARGE),
        Error::Rejected(_) => Some(StatusCode::UNSUPPORTED_MEDIA_TYPE),
        _ => None,
    };
    HttpError(status, client.refusal(error))
}
