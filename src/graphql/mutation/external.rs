//! What an app's back end does for its users.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{DateTime, Json, User};
use crate::graphql::{Nullable, caller};
use crate::model::{Id, UserId};
use crate::service::ProfileInput;

/// A user as the app knows them. A field that is absent or null stays as it is, but for `data`.
#[derive(InputObject)]
struct UpsertUserInput {
    /// The app's own id: up to 255 bytes, compared exactly, and public. It never changes.
    external_id: String,
    /// The `id` or `uid` of an existing user, such as an imported one, who is to have that id.
    user_id: Option<ID>,
    /// As in `register`. A new user who is given none gets one derived from `displayName`.
    name: Option<String>,
    /// One line of at most 50 characters. It need not be unique.
    display_name: Option<String>,
    /// At most 500 characters.
    bio: Option<String>,
    /// An http or https URL, such as one of this user's from `POST /media`, or "" for no avatar.
    avatar_url: Option<String>,
    /// Public. It replaces what was there, and null takes that away.
    data: MaybeUndefined<Json>,
}

/// Whose token it is to be.
#[derive(InputObject)]
struct IssueTokenInput {
    /// Their `id` or `uid`, and never their external id.
    user_id: ID,
    /// The server's `--token-lifetime` is the default, and a longer one is refused.
    lifetime_seconds: Option<i32>,
}

/// Whom to erase, and why.
#[derive(InputObject)]
struct EraseUserInput {
    /// Their `id` or `uid`, and never their external id.
    user_id: ID,
    /// For the moderation log, in at most 1,000 characters.
    note: Option<String>,
}

payloads! {
    /// The outcome of `upsertUser`.
    UpsertUserPayload {
        /// The user.
        user: Nullable<User>,
    }
    /// The outcome of `issueToken`.
    IssueTokenPayload {
        /// For the front end to send as `Authorization: Bearer TOKEN`. It cannot be shown again.
        token: Option<String>,
        /// When it stops working.
        expires_at: Option<DateTime>,
    }
    /// The outcome of `eraseUser`.
    EraseUserPayload {
        /// The `id` that the user had.
        deleted_user_id: Option<ID>,
    }
}

#[derive(Default)]
pub struct ExternalMutation;

#[Object(crate = "crate::engine::bridge")]
impl ExternalMutation {
    /// For a key with `users`: makes or changes the user with an external id. It is safe to repeat,
    /// and to run several times at once.
    async fn upsert_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: UpsertUserInput,
    ) -> Nullable<UpsertUserPayload> {
        respond(async {
            let UpsertUserInput { external_id, user_id, name, display_name, bio, avatar_url, data } = input;
            let user = user_id.map(|id| UserId::parse(&id)).transpose()?;
            let data = data.map_value(Json::checked).transpose()?.into();
            let profile = ProfileInput { name, display_name, bio, avatar_url, data, approves_followers: None };
            let user = caller(ctx).upsert_user(external_id, user, profile).await?;
            Ok(UpsertUserPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For a key with `users`: signs a user in, for the app's front end.
    async fn issue_token(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: IssueTokenInput,
    ) -> Nullable<IssueTokenPayload> {
        respond(async {
            let user = UserId::parse(&input.user_id)?;
            let (token, expires_at) = caller(ctx).issue_token(user, input.lifetime_seconds).await?;
            Ok(IssueTokenPayload::new(Some(token.reveal()), Some(DateTime(expires_at))))
        })
        .await
    }

    /// For a key with `users`, or an admin: does what `deleteAccount` does, to a suspended user too.
    /// Doing it twice changes nothing.
    async fn erase_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: EraseUserInput,
    ) -> Nullable<EraseUserPayload> {
        respond(async {
            let user = UserId::parse(&input.user_id)?;
            caller(ctx).erase_user(user, input.note.as_deref()).await?;
            Ok(EraseUserPayload::new(Some(user.global().into())))
        })
        .await
    }
}
