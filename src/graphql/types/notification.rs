use async_graphql::{Enum, Object};

use super::{
    Comment, Community, DateTime, Global, ModerationActionKind, Post, Reaction, Submission, User,
};
use crate::graphql::{Context, Nullable, caller, then_load};
use crate::model::{self, CommentId, NotificationId, PostId, Reach, Result};

#[derive(derive_more::From)]
pub struct Notification(model::Notification);

/// What happened. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::NotificationKind")]
pub enum NotificationKind {
    /// The viewer was mentioned in `comment` or, if that is null, in `post`.
    Mention,
    /// `post` is a repost of one of the viewer's.
    Repost,
    /// `comment` was left under the viewer's `post`.
    Comment,
    /// `comment` answers one of the viewer's.
    Reply,
    /// The viewer's `post` was liked.
    Like,
    /// The viewer was followed.
    Follow,
    /// The actor asks to follow the viewer. It goes once that is answered.
    FollowRequest,
    /// The actor accepted the viewer's request to follow them.
    FollowAccepted,
    /// A moderator acted on something of the viewer's. `moderation` says what, and why.
    Moderated,
    /// The actor asks to join `community`, which the viewer moderates.
    JoinRequest,
    /// The actor invites the viewer to `community`.
    Invitation,
    /// The poll in `post`, which is the viewer's or which they voted in, has closed.
    PollClosed,
    /// One of the viewer's scheduled posts was refused when its time came. `submission` has it, and says why.
    NotSent,
    /// The viewer's `comment` was liked.
    CommentLike,
    /// `post`, which the viewer reposted with words of their own, was edited. It comes once for each post.
    Edit,
}

struct ModerationNotice(model::Notice);

/// What a moderator did, as the user concerned is told.
#[Object(crate = "crate::engine::bridge")]
impl ModerationNotice {
    /// What was done.
    fn kind(&self) -> ModerationActionKind {
        self.0.kind.into()
    }

    /// Why, if the moderator said; plain text.
    fn reason(&self) -> &str {
        &self.0.reason
    }

    /// When a suspension was to end.
    fn until(&self) -> Option<DateTime> {
        self.0.until.map(DateTime)
    }

    /// The viewer's own text that was removed or rejected, until `--evidence-retention` has passed. For an approval, the text as it is now, and for a closing, the community's name.
    async fn content(&self, ctx: &Context<'_>) -> Nullable<String> {
        Box::pin(caller(ctx).words_told_of(&self.0)).await.transpose()
    }

    /// The submission that was decided on, for as long.
    async fn submission(&self, ctx: &Context<'_>) -> Nullable<Submission> {
        Some(Box::pin(caller(ctx).submission_told_of(&self.0)).await.transpose()?.map(Into::into))
    }

    /// The `id` of the comment that was removed or published, even if its post is gone.
    fn comment_id(&self) -> Option<Global<CommentId>> {
        self.0.comment.map(Global)
    }
}

impl Notification {
    /// A moderator's is about a tombstone, which would take it along if it named it as its cause.
    async fn about(&self, ctx: &Context<'_>) -> Result<(Option<PostId>, Option<CommentId>)> {
        let (cause, notice) = (self.0.cause, Box::pin(caller(ctx).notice(&self.0)).await?);
        Ok(notice.map_or((cause.post, cause.comment), |it| (it.post, it.comment)))
    }

    pub(super) async fn its_post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        let id = self.about(ctx).await.map(|it| it.0).transpose()?;
        then_load(id, |id| Post::linked(ctx, id)).await
    }

    pub(super) async fn its_comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        let id = self.about(ctx).await.map(|it| it.1).transpose()?;
        then_load(id, |id| Comment::load(ctx, id, Reach::Linked)).await
    }
}

/// Something that someone did to the viewer. It goes when that is undone.
#[Object(crate = "crate::engine::bridge")]
impl Notification {
    /// Opaque.
    fn id(&self) -> Global<NotificationId> {
        Global(self.0.id)
    }

    /// What happened.
    fn kind(&self) -> NotificationKind {
        self.0.kind.into()
    }

    /// Who did it. Null for a moderator, and for what no one did.
    async fn actor(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.cause.actor).await
    }

    /// The post concerned, if there is one.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        self.its_post(ctx).await
    }

    /// The comment concerned, if there is one.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        self.its_comment(ctx).await
    }

    /// The community concerned, if there is one.
    async fn community(&self, ctx: &Context<'_>) -> Nullable<Community> {
        Community::load(ctx, self.0.cause.community?).await
    }

    /// On `LIKE`, the actor's reaction as it is now.
    async fn emoji(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        let mark = Box::pin(caller(ctx).reactions_told_of(&[self.0])).await?.pop();
        Box::pin(Reaction::emoji_of(ctx, mark)).await
    }

    /// Set on `NOT_SENT`.
    async fn submission(&self, ctx: &Context<'_>) -> Nullable<Submission> {
        Some(Box::pin(caller(ctx).unsent_told_of(&self.0)).await.transpose()?.map(Into::into))
    }

    /// Set on `MODERATED`.
    async fn moderation(&self, ctx: &Context<'_>) -> Nullable<ModerationNotice> {
        Some(Box::pin(caller(ctx).notice(&self.0)).await.transpose()?.map(ModerationNotice))
    }

    /// When it happened.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// Whether `markRead` has passed it, or its group was marked read.
    async fn is_read(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).has_read(&self.0).await
    }
}
