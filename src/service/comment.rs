use super::{Caller, Feed, filtered_page, input};
use crate::model::{
    Comment, CommentDraft, CommentId, CommentPolicy, Cursor, EdgeKind, ListId, Page, PageRequest,
    Post, PostId, Reach, Result, Seen, ThreadOrder,
};
use crate::writer::comment::{DeleteComment, SetCommentPolicy};
use crate::writer::publish::Published;

/// Marks the cursors that hold a count of likes, which would mean another place in another order.
const BY_LIKES: &str = "l";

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
        self.comment_page(Some(post), ListId::EdgesTo(EdgeKind::Comment, post.id.0), request).await
    }

    /// The comments that answer no other.
    pub async fn threads(
        &self,
        post: &Seen<Post>,
        order: ThreadOrder,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Page<Seen<Comment>>> {
        let after = match order {
            ThreadOrder::MostLiked => {
                Cursor::split_note(after, |note| (note == BY_LIKES).then_some(()))?.0
            }
            _ => after,
        };
        let request = PageRequest::forward(first, after)?;
        let by_id = ListId::EdgesTo(EdgeKind::Thread, post.id.0);
        match order {
            ThreadOrder::Newest => self.comment_page(Some(post), by_id, request).await,
            ThreadOrder::Oldest => {
                Ok(self.comment_page(Some(post), by_id, request.reversed()).await?.reversed())
            }
            ThreadOrder::MostLiked => {
                let mut page =
                    self.comment_page(Some(post), ListId::BestThreads(post.id), request).await?;
                page.notes = vec![BY_LIKES.into(); page.items.len()];
                Ok(page)
            }
        }
    }

    pub async fn replies(
        &self,
        to: &Seen<Comment>,
        request: PageRequest,
    ) -> Result<Page<Seen<Comment>>> {
        let post = self.post(to.post, Reach::Asked).await?;
        self.comment_page(post.as_ref(), ListId::EdgesTo(EdgeKind::Reply, to.id.0), request).await
    }

    async fn comment_page(
        &self,
        post: Option<&Seen<Post>>,
        list: ListId,
        request: PageRequest,
    ) -> Result<Page<Seen<Comment>>> {
        let Some(post) = post.filter(|post| post.is_live() && post.counts.comments > 0) else {
            return Ok(Page::new(&request, Vec::new(), false));
        };
        let sight = &self.sight().await?;
        let feed = &Feed::seen_with(sight.clone(), list);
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
        draft: CommentDraft,
        idempotency_key: Option<String>,
    ) -> Result<Published<CommentId>> {
        self.signed_in()?;
        let content = input::required("content", &draft.content, self.policy().max_post_length)?;
        self.propose(CommentDraft { content, ..draft }, idempotency_key).await
    }

    pub async fn can_comment(&self, post: &Seen<Post>) -> Result<bool> {
        let is_welcome = match (post.comment_policy, post.author) {
            (_, author) if author == self.viewer() => true,
            (CommentPolicy::Followed, Some(author)) => self.follows_viewer(author).await?,
            (policy, _) => policy == CommentPolicy::Everyone,
        };
        Ok(is_welcome && self.can_answer(post).await?)
    }

    pub async fn set_comment_policy(&self, post: PostId, policy: CommentPolicy) -> Result<()> {
        self.write(SetCommentPolicy { user: self.signed_in()?.user, post, policy }).await
    }

    /// Returns the post that it was under.
    pub async fn delete_comment(&self, comment: CommentId) -> Result<PostId> {
        self.write(DeleteComment { user: self.signed_in()?.user, comment }).await
    }
}
