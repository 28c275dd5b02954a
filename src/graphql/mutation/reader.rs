//! What a reader keeps for themselves.

use async_graphql::{ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{DateTime, MarkedList, NotificationKind, NotifyFrom, User};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{Cursor, Id, NotificationId};

/// How far the viewer has read.
#[derive(InputObject)]
struct MarkReadInput {
    /// Which list.
    list: MarkedList,
    /// The cursor of the newest item that was seen, or a `syncCursor`. Without it, everything so
    /// far is marked, seen or not.
    cursor: Option<String>,
}

/// The group to mark.
#[derive(InputObject)]
struct MarkGroupReadInput {
    /// Its `id`. What has joined it since that was read stays unread.
    group_id: ID,
}

/// The word to mute.
#[derive(InputObject)]
struct MuteWordInput {
    /// A word or a phrase, in one line of at most 80 characters. It is found whole, in any case, width or Chinese script, and with accents that it lacks.
    text: String,
    /// Without it, for good.
    until: Option<DateTime>,
}

/// The word to stop muting.
#[derive(InputObject)]
struct UnmuteWordInput {
    /// In any case, width or Chinese script.
    text: String,
}

/// Whom the viewer wants to hear from.
#[derive(InputObject)]
struct SetNotificationPreferenceInput {
    /// For which kind of notification.
    kind: NotificationKind,
    /// From whom.
    from: NotifyFrom,
}

payloads! {
    /// The outcome of `markGroupRead`.
    MarkGroupReadPayload {
        /// The viewer, whose `unread` changed.
        viewer: Nullable<User>,
    }

    /// The outcome of `muteWord`.
    MuteWordPayload {
        /// The viewer, whose `mutedWords` changed.
        viewer: Nullable<User>,
    }

    /// The outcome of `unmuteWord`.
    UnmuteWordPayload {
        /// The viewer, whose `mutedWords` changed.
        viewer: Nullable<User>,
    }

    /// The outcome of `setNotificationPreference`.
    SetNotificationPreferencePayload {
        /// The viewer, whose `notificationPreferences` changed.
        viewer: Nullable<User>,
    }

    /// The outcome of `markRead`.
    MarkReadPayload {
        /// The viewer, whose `unread` changed.
        viewer: Nullable<User>,
    }
}

#[derive(Default)]
pub struct ReaderMutation;

#[Object(crate = "crate::engine::bridge")]
impl ReaderMutation {
    /// Marks one group of notifications read, and leaves the others. Doing it twice changes nothing.
    async fn mark_group_read(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: MarkGroupReadInput,
    ) -> Nullable<MarkGroupReadPayload> {
        respond(async {
            caller(ctx).mark_group_read(NotificationId::parse(&input.group_id)?).await?;
            Ok(MarkGroupReadPayload::new(User::viewer(ctx).await))
        })
        .await
    }

    /// Hides the posts and notifications that show a word, but never the viewer's own posts, nor any in a
    /// profile or a search. One user mutes at most 200 words. Muting one again replaces its end.
    async fn mute_word(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: MuteWordInput,
    ) -> Nullable<MuteWordPayload> {
        respond(async {
            caller(ctx).set_muted_word(&input.text, input.until.map(|it| it.0), true).await?;
            Ok(MuteWordPayload::new(User::viewer(ctx).await))
        })
        .await
    }

    /// Brings back what a word hid. Doing it twice changes nothing.
    async fn unmute_word(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: UnmuteWordInput,
    ) -> Nullable<UnmuteWordPayload> {
        respond(async {
            caller(ctx).set_muted_word(&input.text, None, false).await?;
            Ok(UnmuteWordPayload::new(User::viewer(ctx).await))
        })
        .await
    }

    /// Chooses whom the viewer gets one kind of notification from, from now on.
    async fn set_notification_preference(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: SetNotificationPreferenceInput,
    ) -> Nullable<SetNotificationPreferencePayload> {
        respond(async {
            caller(ctx).set_notify_from(input.kind.into(), input.from.into()).await?;
            Ok(SetNotificationPreferencePayload::new(User::viewer(ctx).await))
        })
        .await
    }

    /// Moves a read marker forward. It never moves back.
    async fn mark_read(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: MarkReadInput,
    ) -> Nullable<MarkReadPayload> {
        respond(async {
            caller(ctx)
                .mark_read(input.list.into(), Cursor::parse("cursor", input.cursor.as_deref())?)
                .await?;
            Ok(MarkReadPayload::new(User::viewer(ctx).await))
        })
        .await
    }
}
