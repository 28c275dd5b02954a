//! Writing, narrowing and deleting a post.

use serde::Serialize;

use super::publish::Publishable;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    About, Attachment, Audience, Cause, CommentPolicy, Draft, EventKind, NotificationKind, Post,
    PostId, PostState, Proposal, Result, Seen, TopicId, UserId,
};

impl Publishable for Draft {
    type Made = Seen<Post>;

    fn fingerprint(&self) -> impl Serialize {
        // A plain post's goes on matching one that format 1 stored.
        let sort = match (self.audience, self.comment_policy, &self.kind, &self.data) {
            (Audience::Public, CommentPolicy::Everyone, None, None) => "post".to_owned(),
            options => serde_json::json!(options).to_string(),
        };
        (sort, self.parent, &self.content, &self.attachments)
    }

    fn is_private(&self) -> bool {
        self.audience == Audience::OnlyMe
    }

    fn foresee<'a>(&'a self, author: UserId, needs: &mut Needs<'a>) {
        needs.texts.push((author, None, &self.content));
        needs.posts.extend(self.parent.map(|parent| (author, parent)));
        needs.has_restricted_texts |= !self.audience.is_public();
        needs.reposted.extend(self.parent);
        needs.pictures.extend(Attachment::pictures(&self.attachments));
    }

    async fn proposal(&self, author: UserId, batch: &mut Batch) -> Result<Proposal> {
        admit(self, author, batch).await.map(|_| Proposal::Post(self.clone()))
    }

    async fn make(&self, author: UserId, batch: &mut Batch) -> Result<i64> {
        let parent = admit(self, author, batch).await?;
        batch.head().last_tid += 1;
        let mut post =
            Post::original(PostId(batch.head().last_tid), Some(author), batch.now(), &self.content);
        if let Some(parent) = &parent {
            post = post.reposting(parent);
        }
        (post.audience, post.comment_policy) = (self.audience, self.comment_policy);
        post.links = batch.link_own(author, &self.content, self.audience.is_public()).await?;
        post.attachments.clone_from(&self.attachments);
        (post.kind, post.data) = (self.kind.as_deref().map(Into::into), self.data.clone());
        batch.add_post(post.clone()).await?;
        let about = About::post(post.id, parent.as_ref().and_then(|it| it.author));
        batch.emit_as(Some(author), EventKind::PostCreated, about);

        let reposted =
            parent.iter().flat_map(|parent| [parent.author, parent.source_author]).flatten();
        let mentioned = post.mentioned().into_iter().map(|user| (user, NotificationKind::Mention));
        let reasons =
            reposted.map(|user| (user, NotificationKind::Repost)).chain(mentioned).collect();
        let cause = Cause { source_author: post.source_author, ..Cause::by(author, Some(post.id)) };
        batch.notify_of(&post, cause, reasons).await?;
        Ok(post.id.0)
    }

    async fn recall(id: i64, author: UserId, batch: &mut Batch) -> Result<Seen<Post>> {
        batch.known_post(author, PostId(id)).await
    }
}

/// Refuses a draft that may not be published, and returns the post that it reposts.
async fn admit(draft: &Draft, user: UserId, batch: &mut Batch) -> Result<Option<Seen<Post>>> {
    batch.confirm_pictures(user, &Attachment::pictures(&draft.attachments), "attachments").await?;
    let Some(id) = draft.parent else { return Ok(None) };
    let parent = batch.live_post(user, id).await?;
    for author in [parent.author, parent.source_author].into_iter().flatten() {
        batch.refuse_if_blocked(user, author, "postId").await?;
    }
    if let Some(source) = parent.source {
        let source = batch.seen_post(user, source).await?.filter(|source| source.is_live());
        let gone = "the original of this repost is gone, so it cannot be reposted";
        if !source.ok_or_else(|| NotFound.on("postId", gone))?.audience.is_public() {
            let narrowed = "the original of this repost is not public, so it cannot be reposted";
            return Err(NotAllowed.on("postId", narrowed));
        }
    }
    if !parent.audience.is_public() {
        return Err(NotAllowed.on("postId", "only a public post can be reposted"));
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

    fn foresee(&self, needs: &mut Needs) {
        needs.posts.push((self.user, self.post));
        needs.unlisted_posts.push(self.post);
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

    fn foresee(&self, needs: &mut Needs) {
        needs.posts.push((self.user, self.post));
        needs.unlisted_posts.push(self.post);
    }

    async fn run(&self, batch: &mut Batch) -> Result<Vec<TopicId>> {
        let post = batch.live_post(self.user, self.post).await?;
        if post.author != Some(self.user) {
            return Err(NotAllowed.on("postId", "only its author can change who sees a post"));
        }
        if self.audience < post.audience {
            return Err(NotAllowed.on("audience", "an audience can only be narrowed"));
        }
        if self.audience > post.audience {
            batch.narrow_post(&post, self.audience).await?;
        }
        Ok(post.topics())
    }
}
