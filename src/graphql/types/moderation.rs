use async_graphql::{Context, Enum, Object};

use super::{DateTime, Global, Post, User};
use crate::graphql::{Nullable, caller};
use crate::model::{self, ReportId};

#[derive(derive_more::From)]
pub struct Report(model::Report);

/// Where a report stands. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::ReportStatus")]
pub enum ReportStatus {
    /// It waits for an admin.
    Open,
    /// An admin has resolved it, removed its post, or suspended its user.
    Resolved,
}

/// A complaint about a user or one of their posts. Only admins see it.
#[Object(crate = "crate::engine::bridge")]
impl Report {
    /// For `resolveReport`.
    async fn id(&self) -> Global<ReportId> {
        Global(self.0.id)
    }

    /// Who complained.
    async fn reporter(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.reporter).await
    }

    /// Whom it is about.
    async fn user(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.user).await
    }

    /// The post that it is about, if it is about one.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::linked(ctx, self.0.post?).await
    }

    /// In the reporter's words; plain text.
    async fn reason(&self) -> &str {
        &self.0.reason
    }

    /// When it was filed.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// Where it stands.
    async fn status(&self) -> ReportStatus {
        self.0.status.into()
    }
}

#[derive(derive_more::From)]
pub struct ModerationAction(model::ModerationAction);

/// What was done. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::ActionKind")]
pub enum ModerationActionKind {
    /// `removePost`.
    RemovePost,
    /// `removeComment`.
    RemoveComment,
    /// `suspendUser`.
    SuspendUser,
    /// `restoreUser`.
    RestoreUser,
    /// `resolveReport`.
    ResolveReport,
    /// `tidings admin grant`.
    GrantAdmin,
    /// `tidings admin revoke`.
    RevokeAdmin,
    /// `tidings password set`.
    SetPassword,
    /// `upsertUser`, when it made or changed a user.
    UpsertUser,
    /// `issueToken`.
    IssueToken,
    /// `eraseUser`.
    EraseUser,
}

/// The record of something that an admin, a service key or an operator did. Only admins see it.
#[Object(crate = "crate::engine::bridge")]
impl ModerationAction {
    /// What was done.
    async fn kind(&self) -> ModerationActionKind {
        self.0.kind.into()
    }

    /// Who did it. Null for a service key or the command line, or if their account is gone.
    async fn admin(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.by.admin?).await
    }

    /// The name of the service key that it was done with, if it was.
    async fn key_name(&self, ctx: &Context<'_>) -> Nullable<String> {
        caller(ctx).key_name(self.0.by.key?).await.transpose()
    }

    /// Whom it was done to, unless their account is gone.
    async fn user(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.user).await
    }

    /// Their `id`, which outlives their account.
    async fn user_id(&self) -> Global<model::UserId> {
        Global(self.0.user)
    }

    /// The post concerned, if there was one.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::linked(ctx, self.0.post?).await
    }

    /// What the admin wrote; plain text.
    async fn note(&self) -> &str {
        &self.0.note
    }

    /// When it was done.
    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }
}
