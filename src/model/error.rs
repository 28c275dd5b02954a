//! Every way in which a request can fail. `Display` is always safe to show to a client; what is
//! not safe goes in the error's source.

use std::sync::Arc;
use std::time::Duration;

pub type Result<T, E = Error> = std::result::Result<T, E>;
type Cause = Arc<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", .0.message)]
    Rejected(Arc<Rejection>),
    #[error("{0}")]
    BadInput(Arc<str>),
    /// The flag that sets the limit, and what passed it.
    #[error("{1} (--{0})")]
    OverLimit(&'static str, Arc<str>),
    #[error("{0}")]
    Unauthenticated(&'static str),
    #[error("{0}")]
    Forbidden(&'static str),
    /// What there are too many of, and how long to wait.
    #[error("too many {}; retry in {} s", .0, .1.as_secs())]
    RateLimited(&'static str, Duration),
    /// Nothing was written, so a retry is safe.
    #[error("{0}")]
    Unavailable(&'static str, #[source] Option<Cause>),
    #[error(
        "the write may or may not have been stored; check, or retry with the same idempotency key"
    )]
    OutcomeUnknown(#[source] Option<Cause>),
    #[error("internal error")]
    Internal(#[source] Cause),
}

impl Error {
    pub const NO_ANSWER: Self =
        Self::Unavailable("the database does not answer; retry later", None);

    pub const OVERLOADED: Self = Self::Unavailable(
        "the server is overloaded: too many slow reads are waiting; retry later",
        None,
    );

    pub fn bad_input(message: impl Into<Arc<str>>) -> Self {
        Self::BadInput(message.into())
    }

    pub fn internal(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Internal(cause.into().into())
    }

    /// Whether the request was at fault, rather than the server.
    pub fn is_refusal(&self) -> bool {
        !matches!(self, Self::Unavailable(..) | Self::OutcomeUnknown(_) | Self::Internal(_))
    }

    /// The message with its causes, for operators' eyes only.
    pub fn detail(&self) -> String {
        match std::error::Error::source(self) {
            Some(cause) => format!("{self}: {cause}"),
            None => self.to_string(),
        }
    }
}

/// A failure that the person can fix.
#[derive(Debug)]
pub struct Rejection {
    pub code: RejectionCode,
    pub field: Option<&'static str>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RejectionCode {
    Blank,
    TooShort,
    TooLong,
    Invalid,
    Taken,
    NotFound,
    WrongCredentials,
    NotAllowed,
    KeyReused,
    ForbiddenWords,
    HeldForReview,
}

impl RejectionCode {
    pub fn on(self, field: impl Into<Option<&'static str>>, message: impl Into<String>) -> Error {
        Error::Rejected(Arc::new(Rejection {
            code: self,
            field: field.into(),
            message: message.into(),
        }))
    }
}

/// Echoes input in a message: escaped, and cut short.
pub fn quote(input: &str) -> String {
    let (shown, rest) = input.split_at(input.char_indices().nth(60).map_or(input.len(), |it| it.0));
    // `{:?}` would also escape every combining mark, and so much of any Indian word.
    let shown = shown.escape_debug().to_string().replace("\\'", "'");
    format!("\"{shown}\"{}", if rest.is_empty() { "" } else { "…" })
}
