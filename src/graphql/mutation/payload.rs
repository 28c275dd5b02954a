//! What every mutation's payload has in common.

use async_graphql::{Enum, SimpleObject};
use futures_util::FutureExt;

use crate::graphql::Nullable;
use crate::model::{Error, Rejection, Result};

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
        }
    }
}

impl UserError {
    pub fn held() -> Self {
        let message =
            "this is held for review, and will be published if a moderator approves it".into();
        Self { code: UserErrorCode::HeldForReview, field: None, message }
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
            /// the `submission` of what is held for review.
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
