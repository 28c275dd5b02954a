//! Writing, narrowing and deleting a post.

pub mod edit;
pub mod errand;
pub mod object;
pub mod poll;
pub mod reaction;
pub mod schedule;

use serde::Serialize;

use crate::model::RejectionCode::{NotAllowed, NotFound, Taken};
use crate::model::{
    About, Audience, Cause, CommentPolicy, Draft, Error, EventKind, NotificationKind, Post, PostId,
    PostState, Proposal, Result, Seen, Standing, Timestamp, TopicId, UserId,
};
use crate::writer::publish::Publishable;
use crate::writer::{Batch, Command};

impl Publishable for Draft {
    type Made = Seen<Post>;

    fn fingerprint(&self) -> impl Serialize {
        // Stored keys hash this form. Under another, a retry would be refused though its post exists.
        let sort = match (self.audience, self.comment_policy, &self.kind, &self.data) {
            (Audience::Public, CommentPolicy::Everyone, None, None) => "post".to_owned(),
            options => serde_json::json!(options).to_string(),
        };
        let place = self.community.map(|it| format!(" in {it}")).unwrap_or_default();
        let poll =
            self.poll.as_ref().map(|it| serde_json::json!(it).to_string()).unwrap_or_default();
        let sort = sort + self.external_id.as_deref().unwrap_or_default() + &place + &poll;
        (sort, self.parent, &self.content, &self.attachments)
    }

    fn is_private(&self) -> bool {
        self.audience == Audience::OnlyMe
    }

    fn check_times(&self, start: Timestamp) -> Result<()> {
        self.poll.as_ref().map_or(Ok(()), |it| poll::check_duration(it, start))
    }

    async fn made_before(&self, author: UserId, batch: &mut Batch) -> Result<Option<i64>> {
        let Some(id) = &self.external_id else { return Ok(None) };
        let Some(post) = batch.post_known_as(id).await? else { return Ok(None) };
        if post.author != Some(author) {
            return Err(
                Taken.on("externalId", "someone else's post, or an object, has this external id")
            );
        }
        Ok(Some(post.id.0))
    }

    async fn proposal(&self, author: UserId, batch: &mut Batch) -> Result<Proposal> {
        admit(self, author, batch).await?;
        Ok(Proposal::Post(Self {
            audience: audience_of(self, author, batch).await?,
            ..self.clone()
        }))
    }

    async fn make(&self, author: UserId, batch: &mut Batch) -> Result<i64> {
        if let Some(id) = self.made_before(author, batch).await? {
            return Ok(id);
        }
        let parent = admit(self, author, batch).await?;
        let audience = audience_of(self, author, batch).await?;
        batch.head().last_tid += 1;
        let mut post = Post::original(
            PostId(batch.head().last_tid),
            Some(author),
            batch.list_time(),
            &self.content,
        );
        if let Some(parent) = &parent {
            post = post.reposting(parent);
        }
        (post.audience, post.comment_policy, post.community) =
            (audience, self.comment_policy, self.community);
        post.links = batch.link_own(author, &self.content, audience.is_public()).await?;
        post.external_id = self.external_id.as_deref().map(Into::into);
        post.attachments.clone_from(&self.attachments);
        post.poll = self.poll.clone().map(Box::new);
        (post.kind, post.data) = (self.kind.as_deref().map(Into::into), self.data.clone());
        batch.add_post(post.clone()).await?;
        let about = About::post(post.id, parent.as_ref().and_then(|it| it.author));
        batch.emit_as(
            Some(author),
            EventKind::PostCreated,
            About { community: self.community, ..about },
        );

        let reposted =
            parent.iter().flat_map(|parent| [parent.author, parent.source_author]).flatten();
        let mentioned = post.mentioned().into_iter().map(|user| (user, NotificationKind::Mention));
        let reasons =
            reposted.map(|user| (user, NotificationKind::Repost)).chain(mentioned).collect();
        batch.notify_of(&post, Cause::of_post(&post), reasons).await?;
        Ok(post.id.0)
    }

    async fn recall(id: i64, author: UserId, batch: &mut Batch) -> Result<Seen<Post>> {
        batch.known_post(author, PostId(id)).await
    }
}

/// What a private account posts is for its followers at most, unless it is for a community's members.
/// Either stays so.
async fn audience_of(draft: &Draft, author: UserId, batch: &mut Batch) -> Result<Audience> {
    let is_private = batch.existing_user(author).await?.is_private;
    let audience = match draft.community {
        Some(id) => {
            let community = batch.known_community(Some(author), id).await?;
            if batch.standing((author, id)).await?.and_then(Standing::role).is_none() {
                return Err(
                    NotAllowed.on("communityId", "only its members can post in a community")
                );
            }
            if community.is_private
                && matches!(draft.audience, Audience::Followers | Audience::Mutuals)
            {
                return Err(
                    NotAllowed.on("audience", "a post in a private community is for its MEMBERS")
                );
            }
            community.audience_for(draft.audience)
        }
        None if draft.audience == Audience::Members => return Err(only_in_a_community()),
        None => draft.audience,
    };
    Ok(audience.max(if is_private { Audience::Followers } else { Audience::Public }))
}

fn only_in_a_community() -> Error {
    NotAllowed.on("audience", "only a post in a community can be for its MEMBERS")
}

/// Refuses a draft that may not be published, and returns the post that it reposts.
async fn admit(draft: &Draft, user: UserId, batch: &mut Batch) -> Result<Option<Seen<Post>>> {
    batch.confirm_attachments(user, &draft.attachments).await?;
    if draft.poll.as_ref().is_some_and(|it| it.ends_at <= batch.now()) {
        return Err(NotAllowed.on("poll.endsAt", "its poll ended before it could be published"));
    }
    let Some(id) = draft.parent else { return Ok(None) };
    let parent = batch.live_post(user, id).await?;
    if let Some(source) = parent.source {
        let source = batch.seen_post(user, source).await?.filter(|source| source.is_live());
        let gone = "the original of this repost is gone or hidden, so it cannot be reposted";
        let source = source.ok_or_else(|| NotFound.on("postId", gone))?;
        if !batch.is_open_to_all(&source).await? {
            let narrowed = "the original of this repost is not public, so it cannot be reposted";
            return Err(NotAllowed.on("postId", narrowed));
        }
    }
    if !batch.is_open_to_all(&parent).await? {
        return Err(NotAllowed
            .on("postId", "only a public post of an account that is not private can be reposted"));
    }
    Ok(Some(parent))
}

pub struct DeletePost {
    pub user: UserId,
    pub post: PostId,
}

impl Command for DeletePost {
    /// The topics that the post was in.
    type Output = Vec<TopicId>;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Vec<TopicId>> {
        let post = batch.known_post(self.user, self.post).await?;
        if post.author != Some(self.user) {
            return Err(NotAllowed.on("postId", "only its author can delete a post"));
        }
        let topics = post.topics();
        batch.remove_posts(&[self.post], PostState::Deleted).await?;
        Ok(topics)
    }
}

/// Doing it twice changes nothing.
pub struct RestrictPost {
    pub user: UserId,
    pub post: PostId,
    pub audience: Audience,
}

impl Command for RestrictPost {
    /// The topics that the post was in.
    type Output = Vec<TopicId>;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<Vec<TopicId>> {
        let post = batch.own_post(self.user, self.post, "change who sees a post").await?;
        if self.audience == Audience::Members && post.community.is_none() {
            return Err(only_in_a_community());
        }
        if !self.audience.is_within(post.audience) {
            return Err(NotAllowed.on("audience", "an audience can only be narrowed"));
        }
        if self.audience > post.audience {
            batch.narrow_post(&post, self.audience).await?;
        }
        Ok(post.topics())
    }
}
