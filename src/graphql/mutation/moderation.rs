use async_graphql::{Context, ID, InputObject, Object};

use super::payload::{payloads, respond};
use crate::graphql::types::{Comment, Post, Report, User};
use crate::graphql::{Nullable, caller};
use crate::model::{CommentId, Id, PostId, Reach, ReportId, UserId};
use crate::writer::moderation::Act;
use crate::writer::report::Reported;

/// A complaint about a post.
#[derive(InputObject)]
struct ReportPostInput {
    /// Its `id` or `tid`.
    post_id: ID,
    /// What is wrong, in at most 1,000 characters.
    reason: String,
}

/// A complaint about a user.
#[derive(InputObject)]
struct ReportUserInput {
    /// Their `id` or `uid`.
    user_id: ID,
    /// What is wrong, in at most 1,000 characters.
    reason: String,
}

macro_rules! admin_inputs {
    ($($input:ident { $id:ident })*) => {$(
        /// What to act on, and why.
        #[derive(InputObject)]
        struct $input {
            /// Its `id`, or its row number.
            $id: ID,
            /// For the moderation log, in at most 1,000 characters.
            note: Option<String>,
        }
    )*};
}

admin_inputs! {
    RemovePostInput { post_id }
    RemoveCommentInput { comment_id }
    SuspendUserInput { user_id }
    RestoreUserInput { user_id }
    ResolveReportInput { report_id }
}

payloads! {
    /// The outcome of `reportPost`.
    ReportPostPayload {}
    /// The outcome of `reportUser`.
    ReportUserPayload {}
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
    /// The outcome of `restoreUser`.
    RestoreUserPayload {
        /// The user.
        user: Nullable<User>,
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
    /// Asks the admins to look at a post. Doing it again while the report is open changes nothing.
    async fn report_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: ReportPostInput,
    ) -> Nullable<ReportPostPayload> {
        respond(async {
            caller(ctx)
                .file_report(Reported::Post(PostId::parse(&input.post_id)?), &input.reason)
                .await?;
            Ok(ReportPostPayload::new())
        })
        .await
    }

    /// Asks the admins to look at a user. Doing it again while the report is open changes nothing.
    async fn report_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: ReportUserInput,
    ) -> Nullable<ReportUserPayload> {
        respond(async {
            caller(ctx)
                .file_report(Reported::User(UserId::parse(&input.user_id)?), &input.reason)
                .await?;
            Ok(ReportUserPayload::new())
        })
        .await
    }

    /// For admins: erases a post for good, and resolves the reports about it.
    async fn remove_post(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RemovePostInput,
    ) -> Nullable<RemovePostPayload> {
        respond(async {
            let post = PostId::parse(&input.post_id)?;
            caller(ctx).moderate(Act::RemovePost(post), input.note.as_deref()).await?;
            Ok(RemovePostPayload::new(Post::linked(ctx, post).await))
        })
        .await
    }

    /// For admins: erases a comment for good.
    async fn remove_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RemoveCommentInput,
    ) -> Nullable<RemoveCommentPayload> {
        respond(async {
            let comment = CommentId::parse(&input.comment_id)?;
            caller(ctx).moderate(Act::RemoveComment(comment), input.note.as_deref()).await?;
            Ok(RemoveCommentPayload::new(Comment::load(ctx, comment, Reach::Asked).await))
        })
        .await
    }

    /// For admins: locks a user out, hides all that they wrote, and resolves the reports about them.
    async fn suspend_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: SuspendUserInput,
    ) -> Nullable<SuspendUserPayload> {
        respond(async {
            let user = UserId::parse(&input.user_id)?;
            caller(ctx).moderate(Act::Suspend(user), input.note.as_deref()).await?;
            Ok(SuspendUserPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For admins: ends a suspension. The user's posts and tokens come back.
    async fn restore_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: RestoreUserInput,
    ) -> Nullable<RestoreUserPayload> {
        respond(async {
            let user = UserId::parse(&input.user_id)?;
            caller(ctx).moderate(Act::Restore(user), input.note.as_deref()).await?;
            Ok(RestoreUserPayload::new(User::load(ctx, user).await))
        })
        .await
    }

    /// For admins: takes a report out of the queue.
    async fn resolve_report(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The arguments.")] input: ResolveReportInput,
    ) -> Nullable<ResolveReportPayload> {
        respond(async {
            let report = ReportId::parse(&input.report_id)?;
            caller(ctx).moderate(Act::Resolve(report), input.note.as_deref()).await?;
            Ok(ResolveReportPayload::new(
                caller(ctx).report(report).await.map(|report| report.map(Report::from)).transpose(),
            ))
        })
        .await
    }
}
