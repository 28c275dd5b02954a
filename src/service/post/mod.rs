//! Reading, writing and deleting single posts.

mod attachment;
pub mod edit;
mod errand;
mod external;
pub mod poll;
mod reaction;
mod schedule;
pub mod segment;

use futures_util::future::try_join;

use super::{Caller, input};
use crate::loader::Loaders;
use crate::model::RejectionCode::NotAllowed;
use crate::model::{
    Audience, Draft, PageRequest, Post, PostId, Reach, Result, Seen, Shared, Timestamp, TopicId,
};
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
        Ok(posts.into_iter().map(|post| sight.post(post?, reach)).collect())
    }

    /// A page brings its sources and authors with it, all at once, rather than as resolvers ask.
    async fn stored_posts(&self, ids: &[PostId]) -> Result<Vec<Option<Shared<Post>>>> {
        let Loaders { posts, users, .. } = self.loaders();
        let cached = posts.all_cached(ids);
        let is_warm = cached.is_some();
        let page = if let Some(page) = cached { page } else { posts.many(ids).await? };
        let (mut sources, mut authors) = (Vec::with_capacity(32), Vec::with_capacity(64));
        for post in page.iter().flatten() {
            sources.extend(post.source);
            authors.extend(post.author.into_iter().chain(post.source_author));
        }
        if !is_warm {
            Box::pin(try_join(posts.many(&sources), users.many(&authors))).await?;
        } else if ids.len() <= PageRequest::MAX_SIZE + 1 {
            posts.prefetch(&sources);
            users.prefetch(&authors);
        }
        Ok(page)
    }

    pub async fn can_repost(&self, post: &Seen<Post>) -> Result<bool> {
        let original = self.post(post.source.unwrap_or(post.id), Reach::Asked).await?;
        let sight = self.sight().await?;
        let is_open = |it: &Seen<Post>| it.is_live() && sight.is_open_to_all(it);
        Ok(self.viewer().is_some() && is_open(post) && original.as_ref().is_some_and(is_open))
    }

    pub async fn publish(
        &self,
        draft: Draft,
        publish_at: Option<Timestamp>,
        idempotency_key: Option<String>,
    ) -> Result<Published<Seen<Post>>> {
        self.signed_in()?;
        if draft.kind.is_some() && !self.is_vouched_for() {
            return Err(NotAllowed
                .on("kind", "only a service key with the scope `act` can set a post's kind"));
        }
        self.check_external_id(draft.external_id.as_deref())?;
        let needs_text = draft.parent.is_none()
            && draft.attachments.is_empty()
            && draft.data.is_none()
            && draft.poll.is_none();
        let check = if needs_text { input::required } else { input::optional };
        let content = check("content", &draft.content, self.policy().max_post_length)?;
        let kind = draft.kind.map(|kind| input::line("kind", &kind, MAX_KIND)).transpose()?;
        let draft = Draft {
            content,
            kind,
            poll: draft.poll.map(poll::checked).transpose()?,
            attachments: self.checked_attachments(draft.attachments).await?,
            ..draft
        };
        self.propose(draft, publish_at, idempotency_key).await
    }

    /// Returns the topics that the post was in.
    pub async fn restrict_post(&self, post: PostId, audience: Audience) -> Result<Vec<TopicId>> {
        self.write(RestrictPost { user: self.signed_in()?.user, post, audience }).await
    }

    /// Returns the topics that the post was in.
    pub async fn delete_post(&self, post: PostId) -> Result<Vec<TopicId>> {
        if self.delete_object(post).await? {
            return Ok(Vec::new());
        }
        let user = self.signed_in()?.user;
        if self.policy().closure.get().manages_profiles {
            let has_kind = self.post(post, Reach::Asked).await?.is_some_and(|it| it.kind.is_some());
            self.leave_to_the_app(has_kind, Some("postId"))?;
        }
        self.write(DeletePost { user, post }).await
    }
}
