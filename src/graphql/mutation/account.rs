use async_graphql::{Context, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::User;
use crate::graphql::{Nullable, caller};

/// A new account.
#[derive(InputObject)]
struct RegisterInput {
    /// 2 to 30 letters, digits, `_`, `-` or `·`.
    name: String,
    /// 8 to 256 characters.
    #[graphql(secret)]
    password: String,
}

/// An account's credentials.
#[derive(InputObject)]
struct LoginInput {
    /// The account's name, in any case or width.
    name: String,
    /// Its password.
    #[graphql(secret)]
    password: String,
}

/// Changes to the viewer's profile. A field that is absent or null stays as it is.
#[derive(InputObject)]
struct UpdateProfileInput {
    /// One line of at most 50 characters.
    display_name: Option<String>,
    /// At most 500 characters.
    bio: Option<String>,
}

payloads! {
    /// The outcome of `register`.
    RegisterPayload {
        /// The new user.
        user: Nullable<User>,
        /// Send it as `Authorization: Bearer TOKEN`. It cannot be shown again.
        token: Option<String>,
    }
    /// The outcome of `login`.
    LoginPayload {
        /// The user who signed in.
        user: Nullable<User>,
        /// Send it as `Authorization: Bearer TOKEN`. It cannot be shown again.
        token: Option<String>,
    }
    /// The outcome of `logout`.
    LogoutPayload {}
    /// The outcome of `updateProfile`.
    UpdateProfilePayload {
        /// The viewer.
        user: Nullable<User>,
    }
}

#[derive(Default)]
pub struct AccountMutation;

#[Object]
impl AccountMutation {
    /// Makes an account and signs in to it. A token sent with this mutation alone is ignored.
    async fn register(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RegisterInput,
    ) -> Nullable<RegisterPayload> {
        respond(async {
            let (user, token) = caller(ctx).register(input.name, input.password).await?;
            Ok(RegisterPayload::new(User::load(ctx, user).await, Some(token.reveal())))
        })
        .await
    }

    /// Trades a name and password for a token. A token sent with this mutation alone is ignored.
    async fn login(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: LoginInput,
    ) -> Nullable<LoginPayload> {
        respond(async {
            let (user, token) = caller(ctx).log_in(&input.name, input.password).await?;
            Ok(LoginPayload::new(User::load(ctx, user).await, Some(token.reveal())))
        })
        .await
    }

    /// Revokes the token that this request was sent with.
    async fn logout(&self, ctx: &Context<'_>) -> Nullable<LogoutPayload> {
        respond(async { caller(ctx).log_out().await.map(|()| LogoutPayload::new()) }).await
    }

    /// Changes the viewer's profile.
    async fn update_profile(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: UpdateProfileInput,
    ) -> Nullable<UpdateProfilePayload> {
        respond(async {
            caller(ctx).update_profile(input.display_name.as_deref(), input.bio.as_deref()).await?;
            Ok(UpdateProfilePayload::new(User::viewer(ctx).await))
        })
        .await
    }
}
