use async_graphql::{Enum, Object};

use super::{Comment, Community, DateTime, Global, NotificationKind, Post, Reaction, User};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{
    self, CommentId, EventId, PostId, Reach, ReportId, Result, SubmissionId, UserId,
};

#[derive(derive_more::From)]
pub struct Event(model::Event);

/// What happened. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::EventKind")]
pub enum EventKind {
    /// `user` is new.
    UserCreated,
    /// `user`'s profile changed, or they were given an external id.
    UserUpdated,
    /// `user` is gone. So is all that they wrote, liked and followed, with no further events.
    UserErased,
    /// `actor` now follows `user`.
    Followed,
    /// `actor` no longer follows `user`, whichever of them ended it.
    Unfollowed,
    /// `actor` wrote `post`. If it is a repost, `user` wrote the one that it was made from.
    PostCreated,
    /// `post` was edited, or its audience or its comment policy changed.
    PostEdited,
    /// `user`'s `post` was deleted or removed, with its likes and comments.
    PostRemoved,
    /// `actor` liked `user`'s `post`.
    Liked,
    /// `actor` took that back.
    Unliked,
    /// `actor` wrote `comment` under `user`'s `post`.
    CommentCreated,
    /// `user`'s `comment` was deleted or removed.
    CommentRemoved,
    /// `user` has a new notification, from someone whom they neither block nor mute.
    Notified,
    /// `actor` reported `user`, or their `post` or `comment`.
    Reported,
    /// Something of `user`'s waits for review.
    SubmissionHeld,
    /// Something was done, to `user` if that is set, that the site's or the `community`'s `moderationLog` explains.
    Moderated,
    /// `actor` now blocks `user`.
    Blocked,
    /// `actor` no longer does.
    Unblocked,
    /// `actor` now mutes `user`.
    Muted,
    /// `actor` no longer does.
    Unmuted,
    /// `actor` asks to follow `user`.
    FollowRequested,
    /// `actor`'s request was withdrawn, declined or accepted. If it was accepted, `FOLLOWED` comes next.
    FollowRequestEnded,
    /// `community` is new.
    CommunityCreated,
    /// Its name, description, picture or rules changed.
    CommunityUpdated,
    /// It is gone. So are its posts and members, with no further events.
    CommunityClosed,
    /// `user` is now a member of `community`.
    MemberJoined,
    /// `user` no longer is, whoever ended it.
    MemberLeft,
    /// `user` has another role in `community`.
    RoleChanged,
    /// `user` asks to join `community`.
    JoinRequested,
    /// `actor`'s like of `user`'s `post` has another `emoji` now.
    ReactionChanged,
}

/// Something that happened. It keeps only ids: its objects are as they are now, whatever their
/// audience, and its ids outlive them.
#[Object(crate = "crate::engine::bridge")]
impl Event {
    /// Opaque, and the same as its delivery's `webhook-id`.
    fn id(&self) -> Global<EventId> {
        Global(self.0.id)
    }

    /// What happened.
    fn kind(&self) -> EventKind {
        self.0.kind.into()
    }

    /// When it happened.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// Who did it. Null for a service key and for the command line.
    async fn actor(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.actor?).await
    }

    /// Whom it concerns.
    async fn user(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.about.user?).await
    }

    /// The post concerned.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::load(ctx, self.0.about.post?, Reach::Overseen).await
    }

    /// The comment concerned.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Comment::load(ctx, self.0.about.comment?, Reach::Overseen).await
    }

    /// The community concerned, until it is closed.
    async fn community(&self, ctx: &Context<'_>) -> Nullable<Community> {
        Community::load(ctx, self.0.about.community?).await
    }

    /// The `id` of `actor`.
    fn actor_id(&self) -> Option<Global<UserId>> {
        self.0.actor.map(Global)
    }

    /// The `id` of `user`.
    fn user_id(&self) -> Option<Global<UserId>> {
        self.0.about.user.map(Global)
    }

    /// The `externalId` of `user`. `USER_ERASED` keeps it.
    async fn user_external_id(&self, ctx: &Context<'_>) -> Nullable<String> {
        let user = caller(ctx).user(self.0.about.user?).await;
        let erased = self.0.erased_external_id.clone();
        user.map(|it| it.and_then(|it| it.external_id.clone()).or(erased)).transpose()
    }

    /// The `id` of `post`.
    fn post_id(&self) -> Option<Global<PostId>> {
        self.0.about.post.map(Global)
    }

    /// The `id` of `comment`.
    fn comment_id(&self) -> Option<Global<CommentId>> {
        self.0.about.comment.map(Global)
    }

    /// The `id` of `community`.
    fn community_id(&self) -> Option<Global<model::CommunityId>> {
        self.0.about.community.map(Global)
    }

    /// Set on `REPORTED`.
    fn report_id(&self) -> Option<Global<ReportId>> {
        self.0.detail_of(model::EventKind::Reported).map(|id| Global(id.into()))
    }

    /// Set on `SUBMISSION_HELD`, for `submission` and `approveSubmission`.
    fn submission_id(&self) -> Option<Global<SubmissionId>> {
        self.0.detail_of(model::EventKind::SubmissionHeld).map(|id| Global(id.into()))
    }

    /// The reaction at the time, on `LIKED`, `UNLIKED`, `REACTION_CHANGED` and a like's `NOTIFIED`.
    async fn emoji(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        Box::pin(Reaction::emoji_of(ctx, self.0.reaction())).await
    }

    /// Set on `NOTIFIED`.
    fn notification_kind(&self) -> Option<NotificationKind> {
        self.0.notification_kind().map(Into::into)
    }
}
