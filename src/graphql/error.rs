//! The one place where errors get their codes.

use std::fmt;
use std::time::Duration;

use async_graphql::{Response, ServerError};
use serde::Serialize;

use crate::model::Error;

const BAD_USER_INPUT: &str = "BAD_USER_INPUT";

/// Ties what a client is told to what the log says.
#[derive(Clone, Copy)]
pub struct RequestId(u64);

impl RequestId {
    pub fn generate() -> Self {
        Self(rand::random())
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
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

    pub fn of(error: Error, request_id: RequestId) -> Self {
        Self::after(error, request_id, false)
    }

    pub(super) fn after(error: Error, request_id: RequestId, may_have_written: bool) -> Self {
        let kind = match error {
            Error::Rejected(_) | Error::BadInput(_) => RefusalKind::Invalid,
            Error::Unauthenticated(_) => RefusalKind::Unauthenticated,
            Error::Forbidden(_) => RefusalKind::Forbidden,
            Error::RateLimited(wait) => RefusalKind::RateLimited(wait),
            Error::Unavailable(..) | Error::OutcomeUnknown(_) => RefusalKind::Unavailable,
            Error::Internal(_) => RefusalKind::Internal,
        };
        let mut error = async_graphql::Error::from(error).into_server_error(Default::default());
        error.locations.clear();
        annotate(&mut error, request_id, may_have_written);
        Self { kind, errors: vec![error] }
    }

    pub(super) fn is_server_failure(&self) -> bool {
        matches!(self.kind, RefusalKind::Unavailable | RefusalKind::Internal)
    }

    fn with(mut self, key: &str, value: &str) -> Self {
        self.errors
            .iter_mut()
            .for_each(|error| error.extensions.get_or_insert_default().set(key, value));
        self
    }
}

/// Whether something in the response failed through no fault of the request's.
pub fn server_failure(response: &Response) -> bool {
    response
        .errors
        .iter()
        .any(|error| error.source::<Error>().is_some_and(|error| !error.is_refusal()))
}

fn code(error: &Error) -> &'static str {
    match error {
        Error::Rejected(_) | Error::BadInput(_) => BAD_USER_INPUT,
        Error::Unauthenticated(_) => "UNAUTHENTICATED",
        Error::Forbidden(_) => "FORBIDDEN",
        Error::RateLimited(_) => "RATE_LIMITED",
        Error::Unavailable(..) | Error::OutcomeUnknown(_) => "UNAVAILABLE",
        Error::Internal(_) => "INTERNAL_SERVER_ERROR",
    }
}

/// Adds `extensions`, and logs what the client is not told.
pub(super) fn annotate(error: &mut ServerError, request_id: RequestId, may_have_written: bool) {
    let cause = error.source::<Error>().cloned();
    let extensions = error.extensions.get_or_insert_default();
    // What async-graphql itself raises while executing is about an argument's value.
    extensions.set("code", cause.as_ref().map_or(BAD_USER_INPUT, code));
    match cause {
        Some(Error::RateLimited(wait)) => extensions.set("retryAfter", wait.as_secs()),
        Some(cause) if !cause.is_refusal() => {
            match cause {
                Error::Unavailable(..) => {
                    tracing::debug!(%request_id, error = cause.detail(), "a request was turned away")
                }
                _ => tracing::error!(%request_id, error = cause.detail(), "a request failed"),
            }
            extensions.set("requestId", request_id.to_string());
            extensions.set("retrySafe", !may_have_written);
        }
        _ => {}
    }
}
