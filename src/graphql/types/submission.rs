use async_graphql::{Enum, Object};

use super::{Attachment, Audience, Comment, Community, DateTime, Global, Json, Post, User, int};
use crate::graphql::{Context, Nullable, caller};
use crate::model::{self, Proposal, Result, SubmissionId};
use crate::service::Viewers;

#[derive(derive_more::From)]
pub struct Submission(model::Submission);

/// Where a submission stands. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::SubmissionStatus")]
pub enum SubmissionStatus {
    /// It waits for a moderator.
    Waiting,
    /// A moderator has published it.
    Approved,
    /// A moderator turned it down, or it could never be approved.
    Rejected,
    /// It waits for `publishAt`. Only its author sees it.
    Scheduled,
    /// It was published at `publishAt`.
    Sent,
    /// It was refused at `publishAt`, and `note` says why. It stays, with its pictures, until it is withdrawn.
    Failed,
    /// Its author took it back, and its text is gone.
    Withdrawn,
}

/// What a submission would be. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum SubmissionKind {
    /// An original post.
    Post,
    /// A repost of `target`.
    Repost,
    /// A comment under `target`.
    Comment,
    /// A new version of `target`, in whole.
    Edit,
}

/// Something that is held for review, which only its author and moderators see, or a post that is scheduled.
#[Object(crate = "crate::engine::bridge")]
impl Submission {
    /// For `approveSubmission`, `rejectSubmission` and `withdrawSubmission`.
    fn id(&self) -> Global<SubmissionId> {
        Global(self.0.id)
    }

    /// Where it stands.
    fn status(&self) -> SubmissionStatus {
        self.0.status.into()
    }

    /// What it would be. Null once it is approved.
    fn kind(&self) -> Option<SubmissionKind> {
        Some(match self.0.proposal.as_ref()? {
            Proposal::Post(draft) if draft.parent.is_some() => SubmissionKind::Repost,
            Proposal::Post(_) => SubmissionKind::Post,
            Proposal::Comment(_) => SubmissionKind::Comment,
            Proposal::Edit(_) => SubmissionKind::Edit,
        })
    }

    /// Who wrote it.
    async fn author(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.0.author).await
    }

    /// Plain text. Once it is approved, that of what it made, as far as the viewer may see that.
    async fn content(&self, ctx: &Context<'_>) -> Result<String> {
        Box::pin(caller(ctx).content_of(&self.0)).await
    }

    /// Empty once it is approved: `post` has them then.
    fn attachments(&self) -> Vec<Attachment<'_>> {
        Attachment::list(
            self.0.proposal.as_ref().map_or(&[], Proposal::attachments),
            Viewers::Bearers,
        )
    }

    /// The app's own data, until it is approved.
    fn data(&self) -> Option<Json> {
        self.0.proposal.as_ref()?.data().map(Json::from)
    }

    /// The options of its poll, if it has one, until it is approved.
    fn poll_options(&self) -> Vec<&String> {
        self.0.proposal.iter().flat_map(Proposal::poll_options).collect()
    }

    /// When a new post's poll would end, until it is approved.
    fn poll_ends_at(&self) -> Option<DateTime> {
        Some(DateTime(self.0.draft()?.poll.as_ref()?.ends_at))
    }

    /// How many options a voter in a new post's poll could choose, until it is approved.
    fn poll_max_choices(&self) -> Option<i32> {
        Some(int(self.0.draft()?.poll.as_ref()?.max_choices))
    }

    /// Who would see a post or a repost, until it is approved.
    fn audience(&self) -> Option<Audience> {
        Some(self.0.draft()?.audience.into())
    }

    /// The community that a post would be in, until it is approved.
    async fn community(&self, ctx: &Context<'_>) -> Nullable<Community> {
        Community::load(ctx, self.0.draft()?.community?).await
    }

    /// The post that it is about, until it is approved.
    async fn target(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::linked(ctx, self.0.proposal.as_ref()?.target()?).await
    }

    /// The comment that it answers, until it is approved.
    async fn reply_to(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        let Some(Proposal::Comment(draft)) = &self.0.proposal else { return None };
        Comment::asked(ctx, draft.parent?).await
    }

    /// The post that approving it made or changed, or that its `comment` is under.
    async fn post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Post::linked(ctx, self.0.post?).await
    }

    /// The comment that approving it made.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Comment::asked(ctx, self.0.comment?).await
    }

    /// What the reviewer told its author, or why it could not be approved or sent; plain text.
    fn note(&self) -> &str {
        &self.0.note
    }

    /// The time that it is or was scheduled for.
    fn publish_at(&self) -> Option<DateTime> {
        self.0.publish_at.map(DateTime)
    }

    /// When its author wrote it.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }
}
