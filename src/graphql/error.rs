//! The one place where errors get their codes.

use async_graphql::{ServerError, Value};

use crate::model::Error;

impl Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Rejected(_) | Self::BadInput(_) => "BAD_USER_INPUT",
            Self::Unauthenticated(_) => "UNAUTHENTICATED",
            Self::RateLimited(_) => "RATE_LIMITED",
            Self::Unavailable(..) | Self::OutcomeUnknown(_) => "UNAVAILABLE",
            Self::Internal(_) => "INTERNAL_SERVER_ERROR",
        }
    }
}

pub(super) fn server_error(error: Error) -> ServerError {
    let error = async_graphql::Error::from(error);
    ServerError { source: error.source, ..ServerError::new(error.message, None) }
}

/// Adds `extensions`, and logs what the client is not told.
pub(super) fn annotate(error: &mut ServerError, request_id: u64, may_have_written: bool) {
    let cause = error.source::<Error>().cloned();
    let extensions = error.extensions.get_or_insert_default();
    let Some(cause) = cause else {
        // What async-graphql itself raises while executing is about an argument's value.
        if extensions.get("code").is_none() {
            extensions.set("code", "BAD_USER_INPUT");
        }
        return;
    };
    extensions.set("code", cause.code());
    if let Error::RateLimited(wait) = cause {
        extensions.set("retryAfter", wait.as_secs());
    }
    if !cause.is_refusal() {
        let request_id = format!("{request_id:016x}");
        match cause {
            Error::Unavailable(..) => {
                tracing::debug!(request_id, error = cause.detail(), "a request was turned away")
            }
            _ => tracing::error!(request_id, error = cause.detail(), "a request failed"),
        }
        extensions.set("requestId", request_id);
        extensions.set("retrySafe", Value::Boolean(!may_have_written));
    }
}
