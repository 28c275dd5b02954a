//! What every mutation's payload has in common.

use async_graphql::{Enum, SimpleObject};
use futures_util::FutureExt;

use crate::graphql::Nullable;
use crate::graphql::types::{DateTime, int};
use crate::model::{Error, Rejection, RejectionCode, Result};

/// A failure that the person can fix.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
pub struct UserError {
    /// What kind of failure it is.
    code: UserErrorCode,
    /// The input field at fault, if it is one field.
    field: Option<&'static str>,
    /// The cause, in English.
    message: String,
    /// What is limited, if the failure is about a limit.
    limit_name: Option<LimitName>,
    /// The most that is allowed or, with `TOO_SHORT`, the least.
    limit: Option<i32>,
    /// If `field` is a list, or in one, and one item is at fault: which, counting from zero.
    item_index: Option<i32>,
    /// If a suspension is in the way, and the caller may know of it.
    suspension: Option<Suspension>,
}

/// Why a user is locked out.
#[derive(SimpleObject)]
#[graphql(crate = "crate::engine::bridge")]
struct Suspension {
    /// In the moderator's words; plain text, and may be empty.
    reason: String,
    /// When it ends. Null if only a moderator can end it.
    until: Option<DateTime>,
}

/// What a limit counts. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::model::Limit")]
enum LimitName {
    /// The characters in `field`.
    Characters,
    /// The bytes of UTF-8 in `field`.
    Bytes,
    /// The items in `field`.
    Items,
    /// How deeply the JSON in `field` is nested.
    Depth,
    /// The seconds in `field`.
    Seconds,
    /// The people whom one user follows.
    Follows,
    /// The people whom one user is asking to follow.
    FollowRequests,
    /// The people whom one user blocks.
    Blocks,
    /// The people whom one user mutes.
    Mutes,
    /// One user's or one community's pinned posts.
    PinnedPosts,
    /// The topics that one user follows.
    FollowedTopics,
    /// One user's lists.
    Lists,
    /// The people in one list.
    ListMembers,
    /// One user's open reports about one thing.
    OpenReports,
    /// What one user has waiting for review.
    WaitingSubmissions,
    /// One user's scheduled posts.
    ScheduledPosts,
    /// One user's muted words.
    MutedWords,
    /// One user's changes of name in 30 days.
    NameChanges,
    /// The communities that one user is in, is asking to join, or is invited to.
    Communities,
    /// One community's owners and moderators.
    CommunityStaff,
}

/// Kinds of failure that the person can fix. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::model::RejectionCode")]
enum UserErrorCode {
    /// The value is empty, or only white space.
    Blank,
    /// The value is too short.
    TooShort,
    /// The value is too long.
    TooLong,
    /// The value has a form or a character that is not allowed.
    Invalid,
    /// Someone else has it.
    Taken,
    /// What the id names does not exist, or is gone.
    NotFound,
    /// The name or the password is wrong.
    WrongCredentials,
    /// This user may not do this to this object.
    NotAllowed,
    /// The idempotency key was used for a different request.
    KeyReused,
    /// The text holds something on the word list.
    ForbiddenWords,
    /// It was not published, but waits for a moderator: see the payload's `submission`.
    HeldForReview,
}

impl From<&Rejection> for UserError {
    fn from(rejection: &Rejection) -> Self {
        Self {
            code: rejection.code.into(),
            field: rejection.field,
            message: rejection.message.clone(),
            limit_name: rejection.limit.map(|(name, _)| name.into()),
            limit: rejection.limit.map(|(_, value)| value),
            item_index: rejection.item.map(int),
            suspension: rejection
                .suspension
                .as_ref()
                .map(|it| Suspension { reason: it.reason.clone(), until: it.until.map(DateTime) }),
        }
    }
}

impl UserError {
    pub fn held() -> Self {
        let message = "this is held for review, and will be published if a moderator approves it";
        (&Rejection::new(RejectionCode::HeldForReview, None, message.into())).into()
    }

    pub fn lapsed(reason: &str) -> Self {
        let message = format!("it could never be approved, and has been rejected: {reason}");
        (&Rejection::new(RejectionCode::NotAllowed, Some("submissionId"), message)).into()
    }
}

/// Runs a mutation, turning a rejection into a payload with `userErrors`.
pub fn respond<P: From<UserError>>(
    mutation: impl Future<Output = Result<P>>,
) -> impl Future<Output = Nullable<P>> {
    Box::pin(mutation).map(|outcome| match outcome {
        Err(Error::Rejected(rejection)) => Some(Ok(UserError::from(&*rejection).into())),
        outcome => Some(outcome),
    })
}

/// Declares payloads, each with `userErrors` and a `new` that takes its other fields in order.
macro_rules! payloads {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(async_graphql::SimpleObject)]
        #[graphql(crate = "crate::engine::bridge")]
        struct $name {
            $($(#[$field_doc])* $field: $type,)*
            /// Empty on success. Otherwise nothing was changed and the other fields are null, but for
            /// a `submission` that is held for review, or could not be approved.
            user_errors: Vec<super::payload::UserError>,
        }

        impl $name {
            fn new($($field: $type),*) -> Self {
                Self { $($field,)* user_errors: Vec::new() }
            }
        }

        impl From<super::payload::UserError> for $name {
            fn from(error: super::payload::UserError) -> Self {
                Self { $($field: None,)* user_errors: vec![error] }
            }
        }
    )*};
}

pub(super) use payloads;
