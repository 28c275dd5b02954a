use std::sync::Arc;

use super::{Caller, filtered_page, input};
use crate::model::{Comment, CommentId, EdgeKind, Page, PageRequest, PostId, PostState, Result};
use crate::writer::comment::{CreateComment, DeleteComment};

impl Caller {
    /// None once its post is gone. A barred author's is a tombstone, as their posts are.
    pub async fn comment(&self, id: CommentId) -> Result<Option<Arc<Comment>>> {
        let Some(mut comment) = self.loaders().comments.one(id).await? else { return Ok(None) };
        if comment.is_live() && self.barred().await?.contains(comment.author) {
            Arc::make_mut(&mut comment).erase(PostState::Removed);
        }
        Ok(self.is_available(comment.post).await?.then_some(comment))
    }

    /// Replies too.
    pub async fn comments(&self, post: PostId, request: PageRequest) -> Result<Page<Arc<Comment>>> {
        self.comment_page(post, (EdgeKind::Comment, post.0), request).await
    }

    pub async fn replies(&self, to: &Comment, request: PageRequest) -> Result<Page<Arc<Comment>>> {
        self.comment_page(to.post, (EdgeKind::Reply, to.id.0), request).await
    }

    async fn comment_page(
        &self,
        post: PostId,
        (kind, target): (EdgeKind, i64),
        request: PageRequest,
    ) -> Result<Page<Arc<Comment>>> {
        if !self.post(post).await?.is_some_and(|post| post.is_live() && post.counts.comments > 0) {
            return Ok(Page::new(&request, Vec::new(), false));
        }
        let feed = &self.seen_edges(kind, target).await?;
        filtered_page(request, |scan| async move {
            let entries = self.scan(feed, scan).await?;
            let ids: Vec<CommentId> = entries.iter().map(|entry| CommentId(entry.key.id)).collect();
            let comments = entries.iter().zip(self.loaders().comments.many(&ids).await?);
            Ok(comments
                .map(|(entry, comment)| (entry.key, comment.filter(|it| it.is_live())))
                .collect())
        })
        .await
    }

    pub async fn create_comment(
        &self,
        post: PostId,
        parent: Option<CommentId>,
        content: &str,
        idempotency_key: Option<String>,
    ) -> Result<CommentId> {
        let author = self.signed_in()?.user;
        let content = input::required("content", content, self.policy().max_post_length)?;
        input::idempotency_key(idempotency_key.as_deref())?;
        self.write(CreateComment { author, post, parent, content, idempotency_key }).await
    }

    /// Returns the post that it was under.
    pub async fn delete_comment(&self, comment: CommentId) -> Result<PostId> {
        self.write(DeleteComment { user: self.signed_in()?.user, comment }).await
    }
}
