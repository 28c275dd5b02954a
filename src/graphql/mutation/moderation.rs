use async_graphql::{ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{Comment, DateTime, Post, Report, Topic, User};
use crate::graphql::{Context, Nullable, caller, id_text};
use crate::model::{Id, ReportId, Result, TopicId, UserId};
use crate::writer::moderation::Act;
use crate::writer::moderation::suspension::Term;

macro_rules! admin_inputs {
    ($($input:ident { $id:ident: $type:ty $(| $external_id:ident)? $(, $reason:ident $(, $until:ident, $weaken:ident)?)? })*) => {$(
        /// What to act on, and why.
        #[derive(InputObject)]
        struct $input {
            /// Its `id`, or its row number.
            $id: $type,
            $(
                /// The app's own id for the user, in place of `userId`.
                $external_id: Option<String>,
            )?
            /// For the moderation log, in at most 1,000 characters. Only admins see it.
            note: Option<String>,
            $(
                /// What the user is told, in at most 1,000 characters.
                $reason: Option<String>,
                $(
                    /// When the suspension ends by itself. Without it, it lasts until `restoreUser`.
                    $until: Option<DateTime>,
                    /// Must be true to make a suspension that is in force end sooner.
                    $weaken: Option<bool>,
                )?
            )?
        }
    )*};
}

admin_inputs! {
    RemovePostInput { post_id: ID, reason }
    RemoveCommentInput { comment_id: ID, reason }
    SuspendUserInput { user_id: Option<ID> | external_id, reason, until, weaken }
    RemoveUserContentInput { user_id: Option<ID> | external_id, reason }
    RestoreUserInput { user_id: Option<ID> | external_id, reason }
    ResolveReportInput { report_id: ID }
    HideTopicInput { topic_id: ID }
    RestoreTopicInput { topic_id: ID }
}

payloads! {
    /// The outcome of `removePost`.
    RemovePostPayload {
        /// The tombstone.
        post: Nullable<Post>,
    }
    /// The outcome of `removeComment`.
    RemoveCommentPayload {
        /// The tombstone.
        comment: Nullable<Comment>,
    }
    /// The outcome of `suspendUser`.
    SuspendUserPayload {
        /// The user.
        user: Nullable<User>,
    }
    /// The outcome of `removeUserContent`.
    RemoveUserContentPayload {
        /// The user.
        user: Nullable<User>,
    }
    /// The outcome of `restoreUser`.
    RestoreUserPayload {
        /// The user.
        user: Nullable<User>,
    }
    /// The outcome of `hideTopic`.
    HideTopicPayload {
        /// The topic.
        topic: Nullable<Topic>,
    }
    /// The outcome of `restoreTopic`.
    RestoreTopicPayload {
        /// The topic.
        topic: Nullable<Topic>,
    }
    /// The outcome of `resolveReport`.
    ResolveReportPayload {
        /// The report.
        report: Nullable<Report>,
    }
}

#[derive(Default)]
pub struct ModerationMutation;

#[Object(crate = "crate::engine::bridge")]
impl ModerationMutation {
    /// For moderators, and those of its community: erases a post for good, and resolves the reports about it.
    async fn remove_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RemovePostInput,
    ) -> Nullable<RemovePostPayload> {
        respond(async {
            let post = caller(ctx).post_meant(&input.post_id).await?;
            caller(ctx)
                .moderate(Act::RemovePost(post), input.note.as_deref(), input.reason.as_deref())
                .await?;
            Ok(RemovePostPayload::new(Post::linked(ctx, post).await))
        })
        .await
    }

    /// For moderators, and those of its community: erases a comment for good, and resolves the reports about it.
    async fn remove_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RemoveCommentInput,
    ) -> Nullable<RemoveCommentPayload> {
        respond(async {
            let comment = caller(ctx).comment_meant(&input.comment_id).await?;
            caller(ctx)
                .moderate(
                    Act::RemoveComment(comment),
                    input.note.as_deref(),
                    input.reason.as_deref(),
                )
                .await?;
            Ok(RemoveCommentPayload::new(Comment::asked(ctx, comment).await))
        })
        .await
    }

    /// For moderators: locks a user out, hides all that they wrote, and resolves the reports about their
    /// profile. Those about their posts and comments stay open.
    async fn suspend_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: SuspendUserInput,
    ) -> Nullable<SuspendUserPayload> {
        respond(async {
            let user = accused(ctx, &input.user_id, &input.external_id).await?;
            caller(ctx)
                .moderate(
                    Act::Suspend(
                        user,
                        Term {
                            until: input.until.map(|it| it.0),
                            weakens: input.weaken == Some(true),
                        },
                    ),
                    input.note.as_deref(),
                    input.reason.as_deref(),
                )
                .await?;
            Ok(SuspendUserPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For moderators: erases a suspended user's posts and comments for good, and resolves the reports about
    /// those. `ONLY_ME` posts stay, unless reported. If it fails midway, run it again.
    async fn remove_user_content(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RemoveUserContentInput,
    ) -> Nullable<RemoveUserContentPayload> {
        respond(async {
            let user = accused(ctx, &input.user_id, &input.external_id).await?;
            caller(ctx)
                .remove_user_content(user, input.note.as_deref(), input.reason.as_deref())
                .await?;
            Ok(RemoveUserContentPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For moderators: ends a suspension. The user's posts and tokens come back. For an erased user it ends
    /// the ban, and `user` is null.
    async fn restore_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RestoreUserInput,
    ) -> Nullable<RestoreUserPayload> {
        respond(async {
            let user = accused(ctx, &input.user_id, &input.external_id).await?;
            caller(ctx)
                .moderate(Act::Restore(user), input.note.as_deref(), input.reason.as_deref())
                .await?;
            Ok(RestoreUserPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For moderators: keeps a topic out of trends, lists, search and suggestions. Its page and its posts stay.
    async fn hide_topic(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: HideTopicInput,
    ) -> Nullable<HideTopicPayload> {
        respond(async {
            let topic = TopicId::parse(&input.topic_id)?;
            caller(ctx).moderate(Act::HideTopic(topic, true), input.note.as_deref(), None).await?;
            Ok(HideTopicPayload::new(Topic::load(ctx, topic).await))
        })
        .await
    }

    /// For moderators: undoes `hideTopic`.
    async fn restore_topic(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RestoreTopicInput,
    ) -> Nullable<RestoreTopicPayload> {
        respond(async {
            let topic = TopicId::parse(&input.topic_id)?;
            caller(ctx).moderate(Act::HideTopic(topic, false), input.note.as_deref(), None).await?;
            Ok(RestoreTopicPayload::new(Topic::load(ctx, topic).await))
        })
        .await
    }

    /// For moderators, and those of its community: takes a report out of the queue.
    async fn resolve_report(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: ResolveReportInput,
    ) -> Nullable<ResolveReportPayload> {
        respond(async {
            let report = ReportId::parse(&input.report_id)?;
            caller(ctx).moderate(Act::Resolve(report), input.note.as_deref(), None).await?;
            Ok(ResolveReportPayload::new(
                caller(ctx).report(report).await.map(|report| report.map(Report::from)).transpose(),
            ))
        })
        .await
    }
}

/// Only a moderator learns whether there is such a user.
async fn accused(
    ctx: &Context<'_>,
    id: &Option<ID>,
    external_id: &Option<String>,
) -> Result<UserId> {
    caller(ctx).moderator().await?;
    caller(ctx).user_given(id_text(id), external_id.as_deref()).await
}
