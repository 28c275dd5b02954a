pub mod poll;
pub mod reaction;

use self::poll::Poll;
use self::reaction::Reaction;
use async_graphql::{Enum, Object};

use super::{
    Attachment, Audience, CommentConnection, CommentOrder, Community, DateTime, Evidence, Global,
    Json, Number, Post, PostConnection, PostEdge, Revision, Segment, Topic, User, UserConnection,
    int,
};
use crate::graphql::{Context, Nullable, caller, then_load};
use crate::model::{self, PageRequest, PostId, PostState, Reach, Result};
use crate::service::{Sources, Viewers};

impl Post {
    pub async fn load(ctx: &Context<'_>, id: PostId, reach: Reach) -> Nullable<Self> {
        Some(caller(ctx).post(id, reach).await.transpose()?.map(Self))
    }

    /// The post that the viewer named.
    pub fn asked(ctx: &Context<'_>, id: PostId) -> impl Future<Output = Nullable<Self>> {
        Self::load(ctx, id, Reach::Asked)
    }

    /// The post that something in the viewer's sight refers to.
    pub fn linked(ctx: &Context<'_>, id: PostId) -> impl Future<Output = Nullable<Self>> {
        Self::load(ctx, id, Reach::Linked)
    }

    pub async fn known_as(ctx: &Context<'_>, id: &str) -> Nullable<Self> {
        then_load(caller(ctx).post_known_as(id).await.transpose()?, |id| Self::asked(ctx, id)).await
    }

    pub fn edge(self) -> PostEdge {
        PostEdge(self.0.key(), self, None)
    }

    /// For a payload. No client can resume from its cursor, and so miss the posts just before it.
    pub fn new_edge(self) -> PostEdge {
        PostEdge(self.0.key(), self, Some(model::Cursor::JUST_MADE.into()))
    }

    fn author_id(&self) -> Option<model::UserId> {
        self.0.author.filter(|_| self.0.is_live())
    }
}

/// Why a post cannot be shown. More values may be added.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
pub enum Unavailability {
    /// Its author deleted it, or it was already gone when its reposts were imported.
    Deleted,
    /// A moderator removed it or suspended its author, the viewer hides its author, or the viewer
    /// is no longer in its audience.
    Hidden,
}

impl Unavailability {
    pub fn of(state: PostState) -> Option<Self> {
        match state {
            PostState::Live => None,
            PostState::Deleted => Some(Self::Deleted),
            PostState::Removed => Some(Self::Hidden),
        }
    }
}

/// Who may comment on a post. Its author always may.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "model::CommentPolicy")]
pub enum CommentPolicy {
    /// Whoever sees it.
    Everyone,
    /// Those whom its author follows.
    Followed,
    /// No one else.
    Nobody,
}

/// A post or repost. Lists leave out one that is unavailable. Reached by id or through a repost,
/// it is a tombstone: `unavailable` is set, `author` is null, and its text is empty.
#[Object(crate = "crate::engine::bridge::keeping")]
impl Post {
    /// Global and opaque.
    pub fn id(&self) -> Global<PostId> {
        Global(self.0.id)
    }

    /// The row number.
    fn tid(&self) -> Number {
        Number(self.0.id.0)
    }

    /// The app's own id for it, if it has given one.
    fn external_id(&self) -> Option<&str> {
        self.0.external_id.as_deref()
    }

    /// Set on a tombstone.
    fn unavailable(&self) -> Option<Unavailability> {
        Unavailability::of(self.0.state)
    }

    /// Null on a tombstone, and on an object that `upsertPost` made.
    async fn author(&self, ctx: &Context<'_>) -> Nullable<User> {
        User::load(ctx, self.author_id()?).await
    }

    /// Plain text, as it was typed. It may be empty on a repost, or beside attachments or `data`.
    fn content(&self) -> &str {
        &self.0.content
    }

    /// The text cut into plain runs, topics, mentions and links. Their `text`, joined, is `content`.
    fn segments(&self) -> Vec<Segment<'_>> {
        Segment::split(&self.0.content, &self.0.links)
    }

    /// Up to 18 pictures and videos.
    fn attachments(&self) -> Vec<Attachment<'_>> {
        Attachment::list(&self.0.attachments, Viewers::of(&self.0))
    }

    /// The app's own name for what sort of post this is. Only its back end can set it.
    fn kind(&self) -> Option<&str> {
        self.0.kind.as_deref()
    }

    /// The app's own data. Trust it only on a post with a `kind`: any author can set it.
    fn data(&self) -> Option<Json> {
        self.0.data.as_ref().map(Json::from)
    }

    /// Who sees it. To someone who has lost it, it is `ONLY_ME`.
    fn audience(&self) -> Audience {
        self.0.audience.into()
    }

    /// The community that it was posted in.
    async fn community(&self, ctx: &Context<'_>) -> Nullable<Community> {
        Community::load(ctx, self.0.community?).await
    }

    /// Who may comment.
    fn comment_policy(&self) -> CommentPolicy {
        self.0.comment_policy.into()
    }

    /// For moderators: what a suspension hides of it, or else the latest that a report or a removal kept.
    async fn evidence(&self, ctx: &Context<'_>) -> Nullable<Evidence> {
        Evidence::read(caller(ctx).post_evidence(self.0.id)).await
    }

    /// Whether `repost` would take it from the viewer.
    async fn viewer_can_repost(&self, ctx: &Context<'_>) -> Result<bool> {
        Box::pin(caller(ctx).can_repost(&self.0)).await
    }

    /// Whether `createComment` would take a comment under it from the viewer.
    async fn viewer_can_comment(&self, ctx: &Context<'_>) -> Result<bool> {
        Box::pin(caller(ctx).can_comment(&self.0)).await
    }

    /// The posting time, which never changes.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// When its author last edited it, if they have.
    fn edited_at(&self) -> Option<DateTime> {
        self.0.edits.map(|edits| DateTime(edits.last_at))
    }

    /// Earlier versions, newest first: the last nine, and the original, less those that its author deleted.
    async fn revisions(&self, ctx: &Context<'_>) -> Result<Vec<Revision>> {
        Ok(Revision::list(&Box::pin(caller(ctx).revisions(&self.0)).await?, Viewers::of(&self.0)))
    }

    /// On a repost, the original at the root of its chain.
    async fn src_post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Self::linked(ctx, self.0.source?).await
    }

    /// The repost that this one was made from, if it was not made from the original.
    async fn via_post(&self, ctx: &Context<'_>) -> Nullable<Post> {
        Self::linked(ctx, self.0.via?).await
    }

    /// What to put in the composer to repost this: "//@name:text" for a repost, "" for an original.
    async fn repost_prefill(&self, ctx: &Context<'_>) -> Result<String> {
        let Some(author) = self.author_id().filter(|_| self.0.source.is_some()) else {
            return Ok(String::new());
        };
        let author = caller(ctx).user(author).await?;
        Ok(author
            .map(|author| ["//@", &author.name, ":", &self.0.content].concat())
            .unwrap_or_default())
    }

    /// The topics in this post's own text, each once. None unless it is public.
    async fn topics(&self, ctx: &Context<'_>) -> Result<Vec<Topic>> {
        Box::pin(Topic::load_all(ctx, &self.0.topics())).await
    }

    /// The users whom this post's own text mentions, each once.
    async fn mentioned_users(&self, ctx: &Context<'_>) -> Result<Vec<User>> {
        let users = Box::pin(caller(ctx).users(&self.0.named())).await?;
        Ok(users.into_iter().flatten().map(User::from).collect())
    }

    /// The length of `likers`, before any viewer's filters.
    fn like_count(&self) -> i32 {
        int(self.0.counts.likes)
    }

    /// Whether the viewer likes this post.
    async fn viewer_has_liked(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(self.0.counts.likes > 0 && caller(ctx).own_reaction(&self.0).await?.is_some())
    }

    /// Its likes by emoji, the commonest first. Their counts add up to `likeCount`.
    async fn reactions(&self, ctx: &Context<'_>) -> Result<Vec<Reaction>> {
        if self.0.counts.likes == 0 || !self.0.is_live() {
            return Ok(Vec::new());
        }
        Box::pin(Reaction::list(ctx, self.0.tallies.reactions(self.0.counts.likes))).await
    }

    /// The emoji of the viewer's like.
    async fn viewer_reaction(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        if self.0.counts.likes == 0 {
            return Ok(None);
        }
        match caller(ctx).own_reaction(&self.0).await? {
            None => Ok(None),
            mark => Box::pin(Reaction::emoji_of(ctx, mark)).await,
        }
    }

    /// Null on a repost: its `srcPost` has it.
    async fn poll(&self, ctx: &Context<'_>) -> Result<Option<Poll<'_>>> {
        let Some(poll) = &self.0.poll else { return Ok(None) };
        Ok(Some(Poll(poll, caller(ctx).ballot(&self.0).await?)))
    }

    /// Whether the viewer has this post among their `bookmarks`.
    async fn viewer_has_bookmarked(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).has_bookmarked(&self.0).await
    }

    /// Who likes this post, latest first.
    async fn likers(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "Only those who reacted with this.")] emoji: Option<String>,
    ) -> Result<UserConnection> {
        Ok(Box::pin(caller(ctx).likers(
            &self.0,
            emoji.as_deref(),
            PageRequest::forward(first, after)?,
        ))
        .await?
        .into())
    }

    /// The length of `comments`, before any viewer's filters.
    fn comment_count(&self) -> i32 {
        int(self.0.counts.comments)
    }

    /// Every comment under this post, replies too, newest first.
    async fn comments(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
    ) -> Result<CommentConnection> {
        let request = PageRequest::new(first, after, last, before)?;
        Ok(Box::pin(caller(ctx).comments(&self.0, request)).await?.into())
    }

    /// The comments that are not replies. One that is gone or hidden is a tombstone while anything is under it.
    async fn threads(
        &self,
        ctx: &Context<'_>,
        #[graphql(default, desc = "Keep it the same for every page.")] order: CommentOrder,
        #[graphql(desc = "How many items to return: 20 by default, at most 100.")] first: Option<
            i32,
        >,
        #[graphql(desc = "Return the items that follow this cursor.")] after: Option<String>,
    ) -> Result<CommentConnection> {
        Ok(Box::pin(caller(ctx).threads(&self.0, order.into(), first, after)).await?.into())
    }

    /// Those whom the viewer follows who have reposted this post or, for a repost, its original: the latest first.
    async fn followed_reposters(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many: 20 by default, at most 100.")] first: Option<i32>,
    ) -> Result<Vec<User>> {
        let users =
            Box::pin(caller(ctx).followed_reposters(&self.0, PageRequest::limit(first)?)).await?;
        Ok(users.into_iter().map(User::from).collect())
    }

    /// How many of `reposts` are public, before any viewer's filters.
    fn repost_count(&self) -> i32 {
        int(self.0.counts.reposts)
    }

    /// Newest first: for an original, its whole tree of reposts; for a repost, those made directly from it.
    async fn reposts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
    ) -> Result<PostConnection> {
        let request = PageRequest::new(first, after, last, before)?;
        PostConnection::load(ctx, Sources::List(self.0.repost_list()), None, request).await
    }
}
