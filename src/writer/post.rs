//! Writing, narrowing and deleting a post.

use super::receipt::{Request, receipt_key};
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    About, Audience, Cause, Draft, EventKind, NotificationKind, Post, PostId, PostState, Result,
    Seen, TopicId, UserId,
};

pub struct CreatePost {
    pub author: UserId,
    pub draft: Draft,
    pub idempotency_key: Option<String>,
}

impl Command for CreatePost {
    type Output = Seen<Post>;

    fn actor(&self) -> Option<UserId> {
        Some(self.author)
    }

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        let Self { author, ref draft, .. } = *self;
        needs.texts.push((author, None, &draft.content));
        needs.posts.extend(draft.parent.map(|parent| (author, parent)));
        needs.has_restricted_texts |= !draft.audience.is_public();
        needs.reposted.extend(draft.parent);
        needs.receipts.extend(self.idempotency_key.iter().map(|key| receipt_key(author, key)));
    }

    async fn run(&self, batch: &mut Batch) -> Result<Seen<Post>> {
        let draft = &self.draft;
        // A plain post's key goes on matching one that format 1 stored.
        let sort = match (draft.audience, &draft.kind, &draft.data) {
            (Audience::Public, None, None) => "post".to_owned(),
            options => serde_json::json!(options).to_string(),
        };
        let what = (sort, draft.parent, &draft.content, &draft.attachments);
        let request = Request::new(self.author, self.idempotency_key.as_deref(), &what)?;
        if let Some(id) = request.made_earlier(batch).await?.map(PostId) {
            return batch.known_post(self.author, id).await;
        }
        let parent = match draft.parent {
            Some(parent) => Some(repostable(batch, self.author, parent).await?),
            None => None,
        };

        batch.head().last_tid += 1;
        let mut post = Post::original(
            PostId(batch.head().last_tid),
            Some(self.author),
            batch.now(),
            &draft.content,
        );
        if let Some(parent) = &parent {
            post = post.reposting(parent);
        }
        post.audience = draft.audience;
        post.links =
            batch.link_own(self.author, &draft.content, draft.audience.is_public()).await?;
        post.attachments.clone_from(&draft.attachments);
        (post.kind, post.data) = (draft.kind.as_deref().map(Into::into), draft.data.clone());
        batch.add_post(post.clone()).await?;
        request.record(batch, post.id.0);
        batch.emit(
            EventKind::PostCreated,
            About::post(post.id, parent.as_ref().and_then(|it| it.author)),
        );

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
