use super::{Caller, filtered_page, input};
use crate::model::{
    Comment, CommentId, EdgeKind, Page, PageRequest, Post, PostId, Reach, Result, Seen,
};
use crate::writer::comment::{CreateComment, DeleteComment};

impl Caller {
    pub async fn comment(&self, id: CommentId, reach: Reach) -> Result<Option<Seen<Comment>>> {
        let Some(comment) = self.loaders().comments.one(id).await? else { return Ok(None) };
        let Some(post) = self.loaders().posts.one(comment.post).await? else { return Ok(None) };
        Ok(self.sight().await?.comment(comment, &post, reach))
    }

    /// Replies too.
    pub async fn comments(
        &self,
        post: &Seen<Post>,
        request: PageRequest,
    ) -> Result<Page<Seen<Comment>>> {
        self.comment_page(Some(post), (EdgeKind::Comment, post.id.0), request).await
    }

    pub async fn replies(
        &self,
        to: &Seen<Comment>,
        request: PageRequest,
    ) -> Result<Page<Seen<Comment>>> {
        let post = self.post(to.post, Reach::Asked).await?;
        self.comment_page(post.as_ref(), (EdgeKind::Reply, to.id.0), request).await
    }

    async fn comment_page(
        &self,
        post: Option<&Seen<Post>>,
        (kind, target): (EdgeKind, i64),
        request: PageRequest,
    ) -> Result<Page<Seen<Comment>>> {
        let Some(post) = post.filter(|post| post.is_live() && post.counts.comments > 0) else {
            return Ok(Page::new(&request, Vec::new(), false));
        };
        let (feed, sight) = (&self.seen_edges(kind, target).await?, &self.sight().await?);
        filtered_page(request, |scan| async move {
            let entries = self.scan(feed, scan).await?;
            let ids: Vec<CommentId> = entries.iter().map(|entry| CommentId(entry.key.id)).collect();
            let comments = self.loaders().comments.many(&ids).await?.into_iter();
            let seen = comments.map(|comment| sight.comment(comment?, post, Reach::Listed));
            Ok(entries.iter().map(|entry| entry.key).zip(seen).collect())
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
