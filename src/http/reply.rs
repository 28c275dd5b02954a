//! Statuses and media types, as the GraphQL over HTTP specification has them.

use async_graphql_axum::GraphQLResponse;
use axum::Json;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::graphql::{Answer, Refusal, RefusalKind};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Media {
    /// Its clients read errors only from a 200.
    Json,
    GraphqlResponse,
}

impl Media {
    /// None if the client accepts neither.
    pub fn negotiate(headers: &HeaderMap) -> Option<Self> {
        let Some(accept) = headers.get(header::ACCEPT) else { return Some(Self::Json) };
        let offers = accept.to_str().ok()?.rsplit(',').filter_map(|range| {
            let mut parts = range.split(';').map(str::trim);
            let (media, is_named) = match parts.next()?.to_ascii_lowercase().as_str() {
                "application/graphql-response+json" => (Self::GraphqlResponse, true),
                "application/json" => (Self::Json, true),
                "application/*" | "*/*" | "" => (Self::Json, false),
                _ => return None,
            };
            let quality =
                parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
            Some((((quality * 1000.0) as u32, is_named), media)).filter(|_| quality > 0.0)
        });
        offers.max_by_key(|&(preference, _)| preference).map(|(_, media)| media)
    }

    pub fn single(self, outcome: Result<Answer, Refusal>) -> Response {
        match outcome {
            Ok(answer) => self.label(match answer.success() {
                Some(json) => Response::new(json.into()),
                None => GraphQLResponse::from(answer.into_response()).into_response(),
            }),
            Err(refusal) => self.refuse(self.status(refusal.kind), refusal),
        }
    }

    /// Each operation's fate is in its own item, so the status is always 200.
    pub fn batch(self, outcomes: Vec<Result<async_graphql::Response, Refusal>>) -> Response {
        #[derive(serde::Serialize)]
        #[serde(untagged)]
        enum Item<'a> {
            Response(&'a async_graphql::Response),
            Refusal(&'a Refusal),
        }
        let items: Vec<_> = outcomes
            .iter()
            .map(|outcome| outcome.as_ref().map_or_else(Item::Refusal, Item::Response))
            .collect();
        let mut response = Json(items).into_response();
        outcomes
            .iter()
            .filter_map(|outcome| outcome.as_ref().err())
            .for_each(|refusal| advise_retry(&mut response, refusal));
        self.label(response)
    }

    pub fn refuse(self, status: StatusCode, refusal: Refusal) -> Response {
        let mut response = (status, Json(&refusal)).into_response();
        advise_retry(&mut response, &refusal);
        self.label(response)
    }

    fn status(self, kind: RefusalKind) -> StatusCode {
        match kind {
            RefusalKind::UnknownPersistedQuery => StatusCode::OK,
            RefusalKind::Invalid | RefusalKind::Unauthenticated | RefusalKind::Forbidden
                if self == Self::Json =>
            {
                StatusCode::OK
            }
            RefusalKind::Invalid | RefusalKind::Malformed => StatusCode::BAD_REQUEST,
            RefusalKind::Unauthenticated => StatusCode::UNAUTHORIZED,
            RefusalKind::Forbidden => StatusCode::FORBIDDEN,
            RefusalKind::RateLimited(_) => StatusCode::TOO_MANY_REQUESTS,
            RefusalKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            RefusalKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    fn label(self, mut response: Response) -> Response {
        let media = match self {
            Self::Json => "application/json; charset=utf-8",
            Self::GraphqlResponse => "application/graphql-response+json; charset=utf-8",
        };
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        response
    }
}

fn advise_retry(response: &mut Response, refusal: &Refusal) {
    let seconds = match refusal.kind {
        RefusalKind::RateLimited(wait) => wait.as_secs(),
        RefusalKind::Unavailable => 1,
        _ => return,
    };
    response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
}
