//! Every way in which a request can fail. `Display` is always safe to show to a client; what is
//! not safe goes in the error's source.

use std::sync::Arc;
use std::time::Duration;

use super::Timestamp;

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
    /// The message has no details, since others may be shown it.
    #[error("this account is suspended")]
    Suspended(Arc<Suspension>),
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

    pub const NO_MODERATOR: Self = Self::Forbidden("only a moderator or an admin may do this");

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

    /// Says which limit a rejection is about.
    pub fn at_limit(self, limit: Limit, value: impl TryInto<i32>) -> Self {
        self.detailed(|it| it.limit = Some((limit, value.try_into().unwrap_or(i32::MAX))))
    }

    /// Says which item of its field's list a rejection is about, counting from zero.
    pub fn of_item(self, index: usize) -> Self {
        self.detailed(|it| it.item = Some(index))
    }

    /// Turns a suspension into a rejection, for a caller who may know its reason and its end.
    pub fn explained(self, field: impl Into<Option<&'static str>>) -> Self {
        let Self::Suspended(suspension) = &self else { return self };
        let until = suspension.until.map(|end| format!(" until {end}")).unwrap_or_default();
        RejectionCode::NotAllowed.on(field, format!("{self}{until}")).during(suspension.clone())
    }

    /// Says which suspension a rejection is about.
    pub fn during(self, suspension: Arc<Suspension>) -> Self {
        self.detailed(|it| it.suspension = Some(suspension))
    }

    fn detailed(mut self, add: impl FnOnce(&mut Rejection)) -> Self {
        if let Self::Rejected(rejection) = &mut self {
            add(Arc::make_mut(rejection));
        }
        self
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
#[derive(Clone, Debug)]
pub struct Rejection {
    pub code: RejectionCode,
    pub field: Option<&'static str>,
    pub message: String,
    pub limit: Option<(Limit, i32)>,
    pub item: Option<usize>,
    pub suspension: Option<Arc<Suspension>>,
}

impl Rejection {
    pub fn new(code: RejectionCode, field: Option<&'static str>, message: String) -> Self {
        Self { code, field, message, limit: None, item: None, suspension: None }
    }
}

/// What a limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Limit {
    Characters,
    Bytes,
    Items,
    Depth,
    Seconds,
    Follows,
    FollowRequests,
    Blocks,
    Mutes,
    #[strum(to_string = "pinned posts")]
    PinnedPosts,
    #[strum(to_string = "followed topics")]
    FollowedTopics,
    Lists,
    ListMembers,
    OpenReports,
    WaitingSubmissions,
    ScheduledPosts,
    MutedWords,
    NameChanges,
    Communities,
    CommunityStaff,
}

/// Why a user is locked out, and until when.
#[derive(Debug)]
pub struct Suspension {
    pub reason: String,
    pub until: Option<Timestamp>,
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
        Error::Rejected(Rejection::new(self, field.into(), message.into()).into())
    }
}

/// Echoes input in a message: escaped, and cut short.
pub fn quote(input: &str) -> String {
    let (shown, rest) = input.split_at(input.char_indices().nth(60).map_or(input.len(), |it| it.0));
    // `{:?}` would also escape every combining mark, and so much of any Indian word.
    let shown = shown.escape_debug().to_string().replace("\\'", "'");
    format!("\"{shown}\"{}", if rest.is_empty() { "" } else { "…" })
}
