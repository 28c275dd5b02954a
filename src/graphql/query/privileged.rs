//! What only admins and service keys may ask for.

use async_graphql::{ID, Object};

use crate::graphql::types::{
    Event, EventConnection, EventKind, ModerationActionConnection, ModerationActionKind,
    ReportConnection, ReportStatus, Submission, SubmissionConnection, SubmissionStatus,
    TopicConnection, UserConnection, WordConnection,
};
use crate::graphql::{Context, Nullable, caller, restricted};
use crate::model::{EventId, EventKinds, Id, PageRequest, SubmissionId};

#[derive(Default)]
pub struct PrivilegedQuery;

#[Object(crate = "crate::engine::bridge")]
impl PrivilegedQuery {
    /// For moderators: what people have reported, newest first.
    async fn reports(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Which reports to list.", default_with = "ReportStatus::Open")]
        status: ReportStatus,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<ReportConnection> {
        restricted(async {
            caller(ctx).reports(status.into(), PageRequest::forward(first, after)?).await
        })
        .await
    }

    /// For moderators: who did what, newest first.
    async fn moderation_log(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "Only these kinds.")] kinds: Option<Vec<ModerationActionKind>>,
    ) -> Nullable<ModerationActionConnection> {
        let kinds = kinds.map(|kinds| Vec::from_iter(kinds.into_iter().map(Into::into)));
        restricted(async {
            caller(ctx).moderation_log(kinds.as_deref(), PageRequest::forward(first, after)?).await
        })
        .await
    }

    /// For a key with `events`: what has happened, oldest first, in the order of its commits.
    async fn events(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "An event's cursor or a `syncCursor`. One that has expired is an error.")]
        after: Option<String>,
        #[graphql(desc = "Only these kinds.")] kinds: Option<Vec<EventKind>>,
    ) -> Nullable<EventConnection> {
        let kinds = EventKinds::of(kinds.map(|kinds| kinds.into_iter().map(Into::into)));
        restricted(caller(ctx).events(first, after, kinds)).await
    }

    /// For a key with `events`: one event, such as a webhook named, until it expires.
    async fn event(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The event's `id`.")] id: ID,
    ) -> Nullable<Event> {
        let event = async { caller(ctx).event(EventId::parse(&id)?).await };
        Some(Box::pin(event).await.transpose()?.map(Event::from))
    }

    /// For moderators: what is held for review, newest first.
    async fn submissions(
        &self,
        ctx: &Context<'_>,
        #[graphql(
            desc = "`WAITING`, `APPROVED` or `REJECTED`. The others are their authors' alone.",
            default_with = "SubmissionStatus::Waiting"
        )]
        status: SubmissionStatus,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<SubmissionConnection> {
        restricted(async {
            caller(ctx).submissions(status.into(), PageRequest::forward(first, after)?).await
        })
        .await
    }

    /// For moderators: one submission, such as an event named.
    async fn submission(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The submission's `id`.")] id: ID,
    ) -> Nullable<Submission> {
        let submission = async { caller(ctx).submission(SubmissionId::parse(&id)?).await };
        Some(Box::pin(submission).await.transpose()?.map(Submission::from))
    }

    /// For moderators: the word list, the latest given first.
    async fn words(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<WordConnection> {
        restricted(async { caller(ctx).words(PageRequest::forward(first, after)?).await }).await
    }

    /// For moderators: who is suspended, the newest account first.
    async fn suspended_users(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<UserConnection> {
        restricted(async { caller(ctx).suspended_users(PageRequest::forward(first, after)?).await })
            .await
    }

    /// For moderators: the hidden topics, the latest hidden first.
    async fn hidden_topics(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<TopicConnection> {
        restricted(async { caller(ctx).hidden_topics(PageRequest::forward(first, after)?).await })
            .await
    }
}
