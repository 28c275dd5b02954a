//! Reading, writing and deleting single posts.

use std::sync::Arc;

use super::{Caller, input};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{Audience, Draft, Post, PostId, Reach, Relation, Result, Seen, TopicId, UserId};
use crate::writer::post::{DeletePost, RestrictPost};
use crate::writer::publish::Published;

const MAX_KIND: usize = 64;

impl Caller {
    pub async fn post(&self, id: PostId, reach: Reach) -> Result<Option<Seen<Post>>> {
        let Some(post) = self.loaders().posts.one(id).await? else { return Ok(None) };
        Ok(self.sight().await?.post(post, reach))
    }

    /// In the order of `ids`.
    pub async fn posts(&self, ids: &[PostId], reach: Reach) -> Result<Vec<Option<Seen<Post>>>> {
        let (posts, sight) = (self.stored_posts(ids).await?, self.sight().await?);
        // Texts are rarely in the processor's cache. Touched together, they are fetched together.
        let lines = posts
            .iter()
            .flatten()
            .flat_map(|post| post.content.as_bytes().iter().step_by(64).take(4));
        std::hint::black_box(lines.fold(0, |all, byte| all | byte));
        Ok(posts.into_iter().map(|post| sight.post(post?, reach)).collect())
    }

    /// A page that is not cached brings its sources and authors with it,
    /// in one statement each, rather than in as many batches as resolvers happen to form.
    async fn stored_posts(&self, ids: &[PostId]) -> Result<Vec<Option<Arc<Post>>>> {
        let loaders = self.loaders();
        if let Some(posts) = loaders.posts.all_cached(ids) {
            return Ok(posts);
        }
        let posts = loaders.posts.many(ids).await?;
        let sources: Vec<PostId> = posts.iter().flatten().filter_map(|post| post.source).collect();
        let authors: Vec<UserId> = posts
            .iter()
            .flatten()
            .flat_map(|post| [post.author, post.source_author])
            .flatten()
            .collect();
        tokio::try_join!(loaders.posts.many(&sources), loaders.users.many(&authors))?;
        Ok(posts)
    }

    /// Whether it is live, and there is no block between its author and the viewer.
    pub(super) async fn can_answer(&self, post: &Seen<Post>) -> Result<bool> {
        let Some((viewer, author)) = self.viewer().zip(post.author).filter(|_| post.is_live())
        else {
            return Ok(false);
        };
        Ok(!self.sight().await?.blocked.contains(author)
            && !self.related(Relation::Block, author).await?.contains(viewer))
    }

    pub async fn can_repost(&self, post: &Seen<Post>) -> Result<bool> {
        let original = self.post(post.source.unwrap_or(post.id), Reach::Asked).await?;
        let Some(original) = original else { return Ok(false) };
        Ok(post.audience.max(original.audience).is_public()
            && self.can_answer(post).await?
            && self.can_answer(&original).await?)
    }

    pub async fn publish(
        &self,
        draft: Draft,
        idempotency_key: Option<String>,
    ) -> Result<Published<Seen<Post>>> {
        self.signed_in()?;
        if draft.kind.is_some() && self.key_id().is_none() {
            return Err(NotAllowed.on("kind", "only a service key can set a post's kind"));
        }
        let needs_text =
            draft.parent.is_none() && draft.attachments.is_empty() && draft.data.is_none();
        let check = if needs_text { input::required } else { input::optional };
        let content = check("content", &draft.content, self.policy().max_post_length)?;
        let kind = draft.kind.map(|kind| input::line("kind", &kind, MAX_KIND)).transpose()?;
        let draft = Draft {
            content,
            kind,
            attachments: self.checked_attachments(draft.attachments).await?,
            ..draft
        };
        self.propose(draft, idempotency_key).await
    }

    /// Returns the topics that the post was in.
    pub async fn restrict_post(&self, post: PostId, audience: Audience) -> Result<Vec<TopicId>> {
        self.write(RestrictPost { user: self.signed_in()?.user, post, audience }).await
    }

    /// Returns the topics that the post was in.
    pub async fn delete_post(&self, post: PostId) -> Result<Vec<TopicId>> {
        self.write(DeletePost { user: self.signed_in()?.user, post }).await
    }
}
