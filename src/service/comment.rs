use futures_util::future::try_join_all;

use super::{Caller, input};
use crate::model::{
    Comment, CommentDraft, CommentId, CommentPolicy, Post, PostId, Reach, Result, Seen, UserId,
};
use crate::writer::comment::{DeleteComment, SetCommentPolicy};
use crate::writer::publish::Published;

impl Caller {
    pub async fn comment(&self, id: CommentId, reach: Reach) -> Result<Option<Seen<Comment>>> {
        let Some(comment) = self.loaders().comments.one(id).await? else { return Ok(None) };
        let Some(post) = self.loaders().posts.one(comment.post).await? else { return Ok(None) };
        Ok(self.sight().await?.comment(comment, &post, reach))
    }

    /// For an event, in the order of `ids`. As `post_now`, it waits to hear who has lost their posts.
    pub async fn comments_now(&self, ids: &[CommentId]) -> Result<Vec<Option<Seen<Comment>>>> {
        self.advance();
        let posts = Vec::from_iter(self.places_of(ids).await?.into_iter().map(|it| it.0));
        let (posts, sight) = (self.loaders().posts.many(&posts).await?, self.sight().await?);
        if !posts.iter().flatten().all(|it| sight.is_open_to_all(it)) {
            self.services.log.current_watermark().await?;
            self.advance();
        }
        try_join_all(Vec::from_iter(ids.iter().map(|&id| self.comment(id, Reach::Linked)))).await
    }

    /// The post and the author of each that exists, whoever may see it. Only for listening.
    pub async fn places_of(&self, ids: &[CommentId]) -> Result<Vec<(PostId, UserId)>> {
        let comments = self.loaders().comments.many(ids).await?;
        Ok(comments.iter().flatten().map(|it| (it.post, it.author)).collect())
    }

    pub async fn create_comment(
        &self,
        draft: CommentDraft,
        idempotency_key: Option<String>,
    ) -> Result<Published<CommentId>> {
        self.signed_in()?;
        self.check_external_id(draft.external_id.as_deref())?;
        let check = if draft.data.is_none() { input::required } else { input::optional };
        let content = check("content", &draft.content, self.policy().max_post_length)?;
        self.propose(CommentDraft { content, ..draft }, None, idempotency_key).await
    }

    pub async fn can_comment(&self, post: &Seen<Post>) -> Result<bool> {
        let is_welcome = match (post.comment_policy, post.author) {
            (_, author) if author == self.viewer() => true,
            (CommentPolicy::Followed, Some(author)) => self.follows_viewer(author).await?,
            (policy, _) => policy == CommentPolicy::Everyone,
        };
        let memberships = &self.sight().await?.memberships;
        let is_let_in = post.community.is_none_or(|it| memberships.may_write_in(it, post.audience));
        Ok(is_welcome && is_let_in && post.is_live() && self.viewer().is_some())
    }

    pub async fn set_comment_policy(&self, post: PostId, policy: CommentPolicy) -> Result<()> {
        self.write(SetCommentPolicy { user: self.signed_in()?.user, post, policy }).await
    }

    /// Returns the post that it was under, if it has been found.
    pub async fn delete_comment(&self, comment: CommentId) -> Result<Option<PostId>> {
        self.write(DeleteComment { user: self.signed_in()?.user, comment }).await
    }
}
