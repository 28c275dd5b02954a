//! The one place where errors get their codes.

use std::sync::Arc;
use std::time::Duration;

use async_graphql::{ServerError, value};
use metrics::counter;
use serde::Serialize;

use super::unsent::Overflow;
use crate::config::AnswerLimits;
use crate::model::Error;

const BAD_USER_INPUT: &str = "BAD_USER_INPUT";

/// Ties what a client is told to what the log says.
#[derive(Clone, derive_more::Deref)]
#[deref(forward)]
pub struct RequestId(Arc<str>);

impl RequestId {
    pub fn generate() -> Self {
        let mut digits = [0; 16];
        hex::encode_to_slice(rand::random::<[u8; 8]>(), &mut digits).ok();
        Self(String::from_utf8_lossy(&digits).into())
    }

    /// A caller's own, if it is plain enough to go in a log.
    pub fn given(id: &str) -> Option<Self> {
        let is_plain = |it: u8| it.is_ascii_alphanumeric() || b"-_.:;=+/|".contains(&it);
        ((1..=128).contains(&id.len()) && id.bytes().all(is_plain)).then(|| Self(id.into()))
    }
}

/// A request that gets no `data` at all.
#[derive(Debug, Serialize)]
pub struct Refusal {
    #[serde(skip)]
    pub kind: RefusalKind,
    pub errors: Vec<ServerError>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RefusalKind {
    /// Not a GraphQL request.
    Malformed,
    /// A GraphQL request that cannot be run.
    Invalid,
    UnknownPersistedQuery,
    Unauthenticated,
    Forbidden,
    RateLimited(Duration),
    Unavailable,
    Internal,
}

impl Refusal {
    pub fn malformed(message: impl Into<String>) -> Self {
        Self { kind: RefusalKind::Malformed, ..Self::invalid(message) }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::invalid_all(vec![ServerError::new(message, None)])
    }

    pub(super) fn invalid_all(errors: Vec<ServerError>) -> Self {
        Self { kind: RefusalKind::Invalid, errors }.with("code", BAD_USER_INPUT)
    }

    /// Refuses `figure` if it is over the limit that `flag` sets.
    pub fn limit(flag: &'static str, what: &str, figure: u64, limit: u64) -> Result<(), Self> {
        if figure <= limit {
            return Ok(());
        }
        Err(Self::invalid(format!("{what} is {figure}; the limit is {limit} (--{flag})"))
            .with("limit", flag))
    }

    /// Apollo Client knows this message and code, and answers with the whole query.
    pub(super) fn unknown_persisted_query() -> Self {
        let errors = vec![ServerError::new("PersistedQueryNotFound", None)];
        Self { kind: RefusalKind::UnknownPersistedQuery, errors }
            .with("code", "PERSISTED_QUERY_NOT_FOUND")
    }

    pub fn of(error: Error, request_id: &RequestId) -> Self {
        Self::after(error, request_id, false)
    }

    pub(super) fn after(error: Error, request_id: &RequestId, may_have_written: bool) -> Self {
        let mut error = async_graphql::Error::from(error).into_server_error(Default::default());
        error.locations.clear();
        Self::for_error(error, request_id, may_have_written)
    }

    pub(super) fn for_error(
        mut error: ServerError,
        request_id: &RequestId,
        may_have_written: bool,
    ) -> Self {
        let kind = match error.source::<Error>() {
            None | Some(Error::Rejected(_) | Error::BadInput(_) | Error::OverLimit(..)) => {
                RefusalKind::Invalid
            }
            Some(Error::Unauthenticated(_)) => RefusalKind::Unauthenticated,
            Some(Error::Forbidden(_) | Error::Suspended(_)) => RefusalKind::Forbidden,
            Some(&Error::RateLimited(_, wait)) => RefusalKind::RateLimited(wait),
            Some(Error::Unavailable(..) | Error::OutcomeUnknown(_)) => RefusalKind::Unavailable,
            Some(Error::Internal(_)) => RefusalKind::Internal,
        };
        annotate(&mut error, request_id, may_have_written);
        Self { kind, errors: vec![error] }
    }

    pub(super) fn overflow(
        overflow: Overflow,
        limits: &AnswerLimits,
        request_id: &RequestId,
        may_have_written: bool,
    ) -> Self {
        let (error, flag, limit, problem) = match overflow {
            Overflow::Request => (
                Error::bad_input(""),
                "max-response-size",
                limits.max_response_size,
                "the response is too large, so ask for less at once",
            ),
            Overflow::Address => (
                // Clients repeat a 429 without asking whether that is safe.
                match may_have_written {
                    true => Error::Unavailable("an address has too much to read", None),
                    false => Error::RateLimited("unread responses", Duration::from_secs(1)),
                },
                "max-unsent-per-address",
                limits.max_unsent_per_address,
                "this address has too much that it has yet to read, so retry later",
            ),
            Overflow::Server => (
                Error::Unavailable("the server has too much to send", None),
                "max-unsent",
                limits.max_unsent,
                "the server has too much that it has yet to send, so retry later",
            ),
        };
        counter!("tidings_responses_refused_total", "limit" => flag).increment(1);
        let written = if may_have_written { ". The mutation has run" } else { "" };
        let mut refusal = Self::after(error, request_id, may_have_written);
        refusal.errors[0].message =
            format!("{problem}; the limit is {} bytes (--{flag}){written}", limit.as_u64());
        refusal.with("limit", flag).with("retrySafe", !may_have_written)
    }

    /// Whether it will pass, so that a stream should be resumed.
    pub fn is_transient(&self) -> bool {
        self.is_server_failure() || matches!(self.kind, RefusalKind::RateLimited(_))
    }

    pub fn is_server_failure(&self) -> bool {
        matches!(self.kind, RefusalKind::Unavailable | RefusalKind::Internal)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("errors are written to memory")
    }

    fn with(mut self, key: &str, value: impl Into<async_graphql::Value> + Copy) -> Self {
        self.errors
            .iter_mut()
            .for_each(|error| error.extensions.get_or_insert_default().set(key, value));
        self
    }
}

/// Whether a field failed through no fault of the request's.
pub(super) fn is_server_failure(error: &ServerError) -> bool {
    error.source::<Error>().is_some_and(|error| !error.is_refusal())
}

fn code(error: &Error) -> &'static str {
    match error {
        Error::Rejected(_) | Error::BadInput(_) | Error::OverLimit(..) => BAD_USER_INPUT,
        Error::Unauthenticated(_) => "UNAUTHENTICATED",
        Error::Forbidden(_) | Error::Suspended(_) => "FORBIDDEN",
        Error::RateLimited(..) => "RATE_LIMITED",
        Error::Unavailable(..) | Error::OutcomeUnknown(_) => "UNAVAILABLE",
        Error::Internal(_) => "INTERNAL_SERVER_ERROR",
    }
}

/// Adds `extensions`, and logs what the client is not told.
pub(super) fn annotate(error: &mut ServerError, request_id: &RequestId, may_have_written: bool) {
    let cause = error.source::<Error>().cloned();
    let extensions = error.extensions.get_or_insert_default();
    // What async-graphql itself raises while executing is about an argument's value.
    extensions.set("code", cause.as_ref().map_or(BAD_USER_INPUT, code));
    match cause {
        Some(Error::RateLimited(_, wait)) => extensions.set("retryAfter", wait.as_secs()),
        Some(Error::OverLimit(flag, _)) => extensions.set("limit", flag),
        Some(Error::Suspended(it)) => {
            let until = it.until.map(|end| end.to_string());
            extensions.set("suspension", value!({ "reason": it.reason, "until": until }));
        }
        Some(cause) if !cause.is_refusal() => {
            match cause {
                Error::Unavailable(..) => {
                    tracing::debug!(
                        request_id = &**request_id,
                        error = cause.detail(),
                        "a request was turned away"
                    )
                }
                _ => tracing::error!(
                    request_id = &**request_id,
                    error = cause.detail(),
                    "a request failed"
                ),
            }
            extensions.set("requestId", &**request_id);
            extensions.set("retrySafe", !may_have_written);
        }
        _ => {}
    }
}
