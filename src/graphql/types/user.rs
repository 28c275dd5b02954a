use std::borrow::Cow;

use async_graphql::Object;

use super::{
    Barrier, CommunityConnection, DateTime, Evidence, Global, Json, MutedWord, NewPosts,
    NotificationConnection, NotificationGroupConnection, NotificationKind, NotificationPreference,
    Number, Post, PostConnection, PostCount, PostFilter, RecommendationConnection,
    SubmissionConnection, SubmissionStatus, TokenConnection, TopicConnection, Unread, User,
    UserConnection, UserList, int,
};
use crate::graphql::{Context, Nullable, caller, restricted};
use crate::model::{ListId, PageRequest, Relation, Result, Role, Roster, UserId, UserStatus};
use crate::service::{Sources, Viewers};

impl User {
    pub async fn load(ctx: &Context<'_>, id: UserId) -> Nullable<Self> {
        Some(caller(ctx).user(id).await.transpose()?.map(Self))
    }

    pub async fn viewer(ctx: &Context<'_>) -> Nullable<Self> {
        Self::load(ctx, caller(ctx).viewer()?).await
    }

    /// What a suspended user wrote of themselves is hidden along with their posts.
    fn is_shown(&self) -> bool {
        self.0.status == UserStatus::Active
    }

    fn mention_list(&self) -> Sources {
        Sources::List(ListId::Mentions(self.0.id))
    }
}

/// An account. Its lists show each viewer what they may see. Those of follows, likes and topics are
/// empty across a block, and to all but the followers of a private account.
#[Object(crate = "crate::engine::bridge::keeping")]
impl User {
    /// Global and opaque.
    pub fn id(&self) -> Global<UserId> {
        Global(self.0.id)
    }

    /// The row number.
    fn uid(&self) -> Number {
        Number(self.0.id.0)
    }

    /// The app's own id for this user, if it has given one. It is public.
    fn external_id(&self) -> Option<&str> {
        self.0.external_id.as_deref()
    }

    /// What follows `@` in a mention. It is unique whatever its case or width.
    fn name(&self) -> &str {
        &self.0.name
    }

    /// The name to show, which is `name` until it is changed.
    fn display_name(&self) -> &str {
        if self.is_shown() { &self.0.display_name } else { &self.0.name }
    }

    /// What the user says of themselves; plain text.
    fn bio(&self) -> &str {
        if self.is_shown() { &self.0.bio } else { "" }
    }

    /// An http or https address: an upload's, or an outside one, which the server never fetches.
    async fn avatar_url(&self, ctx: &Context<'_>) -> Nullable<Cow<'_, str>> {
        let stored = self.0.avatar_url.as_deref().filter(|_| self.is_shown())?;
        Some(caller(ctx).address(stored, Viewers::Anyone).await)
    }

    /// The app's own data, which only its back end can set. It is public.
    fn data(&self) -> Option<Json> {
        self.0.data.as_ref().filter(|_| self.is_shown()).map(Json::from)
    }

    /// Whether this user may moderate the site, erase users and change the word list.
    fn is_admin(&self) -> bool {
        self.0.is_admin()
    }

    /// Whether this user may moderate the site, as an admin may too.
    fn is_moderator(&self) -> bool {
        self.0.role.allows(Role::Moderator, None)
    }

    /// Those that this user is in, the latest joined first. A private one shows only to its members.
    async fn communities(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Result<CommunityConnection> {
        let request = PageRequest::forward(first, after)?;
        Ok(Box::pin(caller(ctx).communities_of(&self.0, Roster::Members, request)).await?.into())
    }

    /// Private: the communities that have invited this user, the latest first.
    async fn community_invitations(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<CommunityConnection> {
        restricted(async {
            caller(ctx)
                .communities_of(&self.0, Roster::Invitations, PageRequest::forward(first, after)?)
                .await
        })
        .await
    }

    /// While it is true, the user cannot sign in, and their posts and profile are hidden.
    fn is_suspended(&self) -> bool {
        !self.is_shown()
    }

    /// For moderators: when a suspension ends by itself, if it does.
    async fn suspended_until(&self, ctx: &Context<'_>) -> Nullable<DateTime> {
        Box::pin(caller(ctx).moderator())
            .await
            .map(|_| self.0.suspended_until.map(DateTime))
            .transpose()
    }

    /// For moderators: the profile that a suspension hides.
    async fn evidence(&self, ctx: &Context<'_>) -> Nullable<Evidence> {
        Evidence::read(caller(ctx).hidden_profile(&self.0)).await
    }

    /// For moderators: a suspended user's posts, newest first, as tombstones that have `evidence`.
    async fn hidden_posts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<PostConnection> {
        restricted(async {
            Ok(PostConnection::new(
                ctx,
                caller(ctx).hidden_posts(self.0.id, PageRequest::forward(first, after)?).await?,
            ))
        })
        .await
    }

    /// Private: what this user has waiting for review, rejected, scheduled or failed, the last written first.
    async fn submissions(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "Only those that stand so.")] status: Option<SubmissionStatus>,
    ) -> Nullable<SubmissionConnection> {
        restricted(async {
            caller(ctx)
                .own_submissions(
                    self.0.id,
                    status.map(Into::into),
                    PageRequest::forward(first, after)?,
                )
                .await
        })
        .await
    }

    /// When the account was made.
    fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// The time of the newest public post, if there is one.
    fn last_post_at(&self) -> Option<DateTime> {
        self.0.counts.last_posts.public.map(|key| DateTime(key.time))
    }

    /// The length of `posts` for this viewer.
    async fn viewer_post_count(&self, ctx: &Context<'_>) -> Result<PostCount> {
        PostCount::load(ctx, ListId::Authored(self.0.id), self.0.counts.posts).await
    }

    /// Why `posts` is empty for this viewer whatever the user has posted, if it is.
    async fn posts_hidden_by(&self, ctx: &Context<'_>) -> Nullable<Barrier> {
        Some(caller(ctx).barrier_to(self.0.id).await.transpose()?.map(Barrier::from))
    }

    /// Posts and reposts whose audience is `PUBLIC`, whoever is looking. `viewerPostCount` agrees with `posts`.
    fn post_count(&self) -> i32 {
        int(self.0.counts.posts)
    }

    /// How many users this one follows.
    fn following_count(&self) -> i32 {
        int(self.0.counts.following)
    }

    /// How many users follow this one.
    fn follower_count(&self) -> i32 {
        int(self.0.counts.followers)
    }

    /// Whether the viewer follows this user.
    async fn viewer_follows(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).viewer_relates(Relation::Follow, self.0.id).await
    }

    /// Whether `followUser` only asks to follow this user. It hides nothing by itself.
    fn approves_followers(&self) -> bool {
        self.0.is_asked_first()
    }

    /// Whether only followers see this user's posts, follows, likes and topics.
    fn is_private(&self) -> bool {
        self.0.is_private
    }

    /// Whether the viewer has asked to follow this user, and waits for an answer.
    async fn viewer_requested_follow(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).viewer_relates(Relation::Request, self.0.id).await
    }

    /// Whether this user follows the viewer.
    async fn follows_viewer(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).follows_viewer(self.0.id).await
    }

    /// Whether the viewer blocks this user.
    async fn viewer_blocks(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).viewer_relates(Relation::Block, self.0.id).await
    }

    /// Whether the viewer mutes this user.
    async fn viewer_mutes(&self, ctx: &Context<'_>) -> Result<bool> {
        caller(ctx).viewer_relates(Relation::Mute, self.0.id).await
    }

    /// Private: who is asking to follow this user, latest first, even if they are muted.
    async fn follow_requests(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<UserConnection> {
        restricted(async {
            caller(ctx).follow_requests(self.0.id, PageRequest::forward(first, after)?).await
        })
        .await
    }

    /// Private: the length of `followRequests`, up to 999.
    async fn follow_request_count(&self, ctx: &Context<'_>) -> Nullable<i32> {
        restricted(async { Ok(int(caller(ctx).count_follow_requests(self.0.id).await?.count)) })
            .await
    }

    /// Private: whom this user blocks, latest first.
    async fn blocked_users(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<UserConnection> {
        restricted(async {
            caller(ctx)
                .targets(Relation::Block, self.0.id, PageRequest::forward(first, after)?)
                .await
        })
        .await
    }

    /// Private: whom this user mutes, latest first.
    async fn muted_users(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<UserConnection> {
        restricted(async {
            caller(ctx)
                .targets(Relation::Mute, self.0.id, PageRequest::forward(first, after)?)
                .await
        })
        .await
    }

    /// Private: the tokens that still work, latest first.
    async fn tokens(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<TokenConnection> {
        restricted(async {
            caller(ctx).tokens(self.0.id, PageRequest::forward(first, after)?).await
        })
        .await
    }

    /// Whom this user follows, latest first.
    async fn following(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Result<UserConnection> {
        Ok(Box::pin(caller(ctx).targets(
            Relation::Follow,
            self.0.id,
            PageRequest::forward(first, after)?,
        ))
        .await?
        .into())
    }

    /// Who follows this user, latest first.
    async fn followers(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Result<UserConnection> {
        Ok(Box::pin(caller(ctx).followers(self.0.id, PageRequest::forward(first, after)?))
            .await?
            .into())
    }

    /// This user's own posts, newest first.
    async fn posts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<PostConnection> {
        let request = PageRequest::new(first, after, last, before)?;
        PostConnection::load(ctx, Sources::List(ListId::Authored(self.0.id)), filter, request).await
    }

    /// The home timeline: the posts of this user, and of the people and topics that they follow,
    /// newest first and each once.
    async fn timeline(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<PostConnection> {
        PostConnection::load(
            ctx,
            Sources::Home(self.0.id),
            filter,
            PageRequest::new(first, after, last, before)?,
        )
        .await
    }

    /// Private: up to 200 recent posts that this user has a reason to see, ranked. A cursor keeps to the ranking of its first page.
    async fn for_you(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return: 20 by default, at most 100.")] first: Option<
            i32,
        >,
        #[graphql(desc = "Return the items that follow this cursor.")] after: Option<String>,
    ) -> Nullable<RecommendationConnection> {
        restricted(caller(ctx).for_you(self.0.id, first, after)).await
    }

    /// Private: the words that this user mutes, the latest first.
    async fn muted_words(&self, ctx: &Context<'_>) -> Nullable<Vec<MutedWord>> {
        restricted(async {
            Ok(Vec::from_iter(
                caller(ctx).muted_words(&self.0).await?.into_iter().map(MutedWord::from),
            ))
        })
        .await
    }

    /// Private: whom this user hears from, for every kind of notification.
    fn notification_preferences(&self, ctx: &Context<'_>) -> Nullable<Vec<NotificationPreference>> {
        Some(caller(ctx).notify_preferences(&self.0).map(NotificationPreference::list))
    }

    /// The posts that mention this user, newest first. For the user themselves it follows their preference for `MENTION`.
    async fn mentions(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Result<PostConnection> {
        PostConnection::load(
            ctx,
            self.mention_list(),
            filter,
            PageRequest::new(first, after, last, before)?,
        )
        .await
    }

    /// The posts that this user likes, the latest like first.
    async fn liked_posts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Result<PostConnection> {
        let request = PageRequest::forward(first, after)?;
        Ok(PostConnection::new(ctx, Box::pin(caller(ctx).liked_posts(self.0.id, request)).await?))
    }

    /// Private: mentions, reposts, comments, likes, follows, follow requests and moderators' notices, newest first.
    async fn notifications(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items to return, going newer: 20 by default, at most 100.")]
        last: Option<i32>,
        #[graphql(desc = "Return the newer items next to this cursor or `syncCursor`.")]
        before: Option<String>,
        #[graphql(desc = "Leaves only these kinds.")] kinds: Option<Vec<NotificationKind>>,
    ) -> Nullable<NotificationConnection> {
        restricted(async {
            let kinds = kinds.map(|kinds| kinds.into_iter().map(Into::into).collect());
            caller(ctx)
                .notifications(self.0.id, kinds, PageRequest::new(first, after, last, before)?)
                .await
        })
        .await
    }

    /// Private: the same notifications gathered into groups, by the latest of each. Where groups are
    /// very large, a page may be short and still have a next.
    async fn notification_groups(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<NotificationGroupConnection> {
        restricted(caller(ctx).notification_groups(self.0.id, first, after)).await
    }

    /// Private: the posts that this user has saved, the latest saved first.
    async fn bookmarks(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Nullable<PostConnection> {
        restricted(async {
            let request = PageRequest::forward(first, after)?;
            Ok(PostConnection::new(ctx, caller(ctx).bookmarks(self.0.id, request).await?))
        })
        .await
    }

    /// Up to five of this user's own posts, the latest pinned first.
    async fn pinned_posts(&self, ctx: &Context<'_>) -> Result<Vec<Post>> {
        Ok(Box::pin(caller(ctx).pinned_posts(self.0.id))
            .await?
            .into_iter()
            .map(Post::from)
            .collect())
    }

    /// The topics in this user's home timeline, the latest followed first.
    async fn followed_topics(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items to return, going older: 20 by default, at most 100.")]
        first: Option<i32>,
        #[graphql(desc = "Return items older than this cursor.")] after: Option<String>,
    ) -> Result<TopicConnection> {
        Ok(Box::pin(caller(ctx).followed_topics(self.0.id, PageRequest::forward(first, after)?))
            .await?
            .into())
    }

    /// Private: this user's lists of people, oldest first.
    async fn lists(&self, ctx: &Context<'_>) -> Nullable<Vec<UserList>> {
        restricted(async {
            Ok(Vec::from_iter(
                caller(ctx).groups(self.0.id).await?.iter().cloned().map(UserList::from),
            ))
        })
        .await
    }

    /// Private: how much of each list is unread.
    fn unread(&self, ctx: &Context<'_>) -> Nullable<Unread> {
        Some(caller(ctx).must_be(self.0.id).map(|()| Unread(self.0.id)))
    }

    /// How many posts `timeline` has gained.
    async fn new_timeline_posts(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A `syncCursor` or a post's cursor.")] since: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Nullable<NewPosts> {
        NewPosts::load(ctx, Sources::Home(self.0.id), filter, since).await
    }

    /// How many posts `mentions` has gained.
    async fn new_mentions(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A `syncCursor` or a post's cursor.")] since: Option<String>,
        #[graphql(desc = "Which posts to leave out.")] filter: Option<PostFilter>,
    ) -> Nullable<NewPosts> {
        NewPosts::load(ctx, self.mention_list(), filter, since).await
    }
}
