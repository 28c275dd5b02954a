//! What an app's back end does for its users.

use async_graphql::{ID, InputObject, MaybeUndefined, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{AttachmentInput, DateTime, Json, Post, User};
use crate::graphql::{Context, Nullable, caller, id_text};
use crate::model::{Id, Reach};
use crate::service::ProfileInput;
use crate::writer::post::object::UpsertPost;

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
    /// As in `updateProfile`.
    approves_followers: Option<bool>,
    /// As in `updateProfile`.
    is_private: Option<bool>,
    /// Public. It replaces what was there, and null takes that away.
    data: MaybeUndefined<Json>,
}

/// Something of the app's, such as a product. A field that is absent or null stays as it is, but for `data`.
#[derive(InputObject)]
struct UpsertPostInput {
    /// The app's own id: up to 255 bytes, compared exactly, and seen with the post.
    external_id: String,
    /// One line of at most 64 characters.
    kind: Option<String>,
    /// Plain text. Its topics and mentions do not link.
    content: Option<String>,
    /// It replaces what was there, and null takes that away.
    data: MaybeUndefined<Json>,
    /// Up to 18 outside addresses.
    attachments: Option<Vec<AttachmentInput>>,
}

/// Whose token it is to be.
#[derive(InputObject)]
struct IssueTokenInput {
    /// Their `id` or `uid`. Give this or `externalId`.
    user_id: Option<ID>,
    /// The app's own id for them.
    external_id: Option<String>,
    /// The server's `--token-lifetime` is the default, and a longer one is refused.
    lifetime_seconds: Option<i32>,
}

/// Whom to erase, and why.
#[derive(InputObject)]
struct EraseUserInput {
    /// Their `id` or `uid`. Give this or `externalId`.
    user_id: Option<ID>,
    /// The app's own id for them.
    external_id: Option<String>,
    /// For the moderation log, in at most 1,000 characters.
    note: Option<String>,
}

payloads! {
    /// The outcome of `upsertUser`.
    UpsertUserPayload {
        /// The user.
        user: Nullable<User>,
    }
    /// The outcome of `upsertPost`.
    UpsertPostPayload {
        /// The post, whatever its audience. One that was deleted stays a tombstone.
        post: Nullable<Post>,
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
            let profile = ProfileInput {
                name: input.name,
                display_name: input.display_name,
                bio: input.bio,
                avatar_url: input.avatar_url,
                approves_followers: input.approves_followers,
                is_private: input.is_private,
                data: input.data.map_value(Json::checked).transpose()?.into(),
            };
            let user = caller(ctx)
                .upsert_user(input.external_id, id_text(&input.user_id), profile)
                .await?;
            Ok(UpsertUserPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For a key with `act`: makes or changes an object, which is a post with no author that is in no
    /// feed, ranking or search, and takes likes, comments, bookmarks and reposts. On a user's post it
    /// changes `data`, and marks no edit. It is safe to repeat, and to run several times at once.
    async fn upsert_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: UpsertPostInput,
    ) -> Nullable<UpsertPostPayload> {
        respond(async {
            let upsert = UpsertPost {
                external_id: input.external_id,
                kind: input.kind,
                content: input.content,
                attachments: input.attachments.map(|all| all.into_iter().map(Into::into).collect()),
                data: input.data.map_value(Json::checked).transpose()?.into(),
            };
            let post = caller(ctx).upsert_post(upsert).await?;
            Ok(UpsertPostPayload::new(Post::load(ctx, post, Reach::Overseen).await))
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
            let user =
                caller(ctx).user_given(id_text(&input.user_id), input.external_id.as_deref());
            let (token, expires_at) = caller(ctx).issue_token(user, input.lifetime_seconds).await?;
            Ok(IssueTokenPayload::new(Some(token.reveal()), Some(DateTime(expires_at))))
        })
        .await
    }

    /// For a key with `users`, or an admin: does what `deleteAccount` does, to a suspended user too, who stays banned.
    /// Doing it twice changes nothing.
    async fn erase_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: EraseUserInput,
    ) -> Nullable<EraseUserPayload> {
        respond(async {
            let user =
                caller(ctx).user_given(id_text(&input.user_id), input.external_id.as_deref());
            let user = caller(ctx).erase_user(user, input.note.as_deref()).await?;
            Ok(EraseUserPayload::new(Some(user.global().into())))
        })
        .await
    }
}
