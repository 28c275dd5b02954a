//! Writing, narrowing and deleting a post.

use super::receipt::{Request, receipt_key};
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    Attachment, Audience, Cause, NotificationKind, Post, PostId, PostState, Result, Seen, TopicId,
    UserId,
};

pub struct CreatePost {
    pub author: UserId,
    pub content: String,
    /// The post to repost.
    pub parent: Option<PostId>,
    pub attachments: Vec<Attachment>,
    pub audience: Audience,
    pub idempotency_key: Option<String>,
}

impl Command for CreatePost {
    type Output = Seen<Post>;

    fn actor(&self) -> Option<UserId> {
        Some(self.author)
    }

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.texts.push((self.author, None, &self.content));
        needs.posts.extend(self.parent.map(|parent| (self.author, parent)));
        needs.has_restricted_texts |= !self.audience.is_public();
        needs.reposted.extend(self.parent);
        needs.receipts.extend(self.idempotency_key.iter().map(|key| receipt_key(self.author, key)));
    }

    async fn run(&self, batch: &mut Batch) -> Result<Seen<Post>> {
        // A public post's key goes on matching one that was stored before there were audiences.
        let kind = match self.audience {
            Audience::Public => "post".to_owned(),
            audience => format!("post for {}", audience as i16),
        };
        let what = (kind, self.parent, &self.content, &self.attachments);
        let request = Request::new(self.author, self.idempotency_key.as_deref(), &what)?;
        if let Some(id) = request.made_earlier(batch).await?.map(PostId) {
            return batch.known_post(self.author, id).await;
        }
        let parent = match self.parent {
            Some(parent) => Some(repostable(batch, self.author, parent).await?),
            None => None,
        };

        batch.head().last_tid += 1;
        let mut post = Post::original(
            PostId(batch.head().last_tid),
            Some(self.author),
            batch.now(),
            &self.content,
        );
        if let Some(parent) = &parent {
            post = post.reposting(parent);
        }
        post.audience = self.audience;
        post.links = batch.link_own(self.author, &self.content, self.audience.is_public()).await?;
        post.attachments.clone_from(&self.attachments);
        batch.add_post(post.clone()).await?;
        request.record(batch, post.id.0);

        let reposted =
            parent.iter().flat_map(|parent| [parent.author, parent.source_author]).flatten();
        let mentioned = post.mentioned().into_iter().map(|user| (user, NotificationKind::Mention));
        let reasons =
            reposted.map(|user| (user, NotificationKind::Repost)).chain(mentioned).collect();
        let cause =
            Cause { source_author: post.source_author, ..Cause::by(self.author, Some(post.id)) };
        batch.notify_of(&post, cause, reasons).await?;
        batch.known_post(self.author, post.id).await
    }
}

async fn repostable(batch: &mut Batch, user: UserId, id: PostId) -> Result<Seen<Post>> {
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
    Ok(parent)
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
