use super::receipt::{Request, receipt_key};
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    About, Cause, Change, Comment, CommentId, Error, EventKind, NotificationKind, Post, PostId,
    PostState, Result, UserId,
};

pub struct CreateComment {
    pub author: UserId,
    pub post: PostId,
    pub parent: Option<CommentId>,
    pub content: String,
    pub idempotency_key: Option<String>,
}

impl Command for CreateComment {
    type Output = CommentId;

    fn actor(&self) -> Option<UserId> {
        Some(self.author)
    }

    fn foresee<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.texts.push((self.author, Some(self.post), &self.content));
        needs.posts.push((self.author, self.post));
        needs.comments.extend(self.parent.map(|parent| (self.author, parent)));
        needs.receipts.extend(self.idempotency_key.iter().map(|key| receipt_key(self.author, key)));
    }

    async fn run(&self, batch: &mut Batch) -> Result<CommentId> {
        let request = Request::new(
            self.author,
            self.idempotency_key.as_deref(),
            &("comment", self.post, self.parent, &self.content),
        )?;
        if let Some(id) = request.made_earlier(batch).await? {
            return Ok(CommentId(id));
        }
        let under = batch.live_post(self.author, self.post).await?;
        let host = under.entry().author;
        batch.refuse_if_blocked(self.author, host, "postId").await?;
        let mut reasons = Vec::new();
        if let Some(parent) = self.parent {
            let found = batch
                .comment(parent)
                .await?
                .filter(|parent| parent.is_live() && parent.post == self.post);
            let answered = found
                .ok_or_else(|| {
                    NotFound.on("replyToId", format!("this post has no comment {parent}"))
                })?
                .author;
            batch.refuse_if_blocked(self.author, answered, "replyToId").await?;
            reasons.push((answered, NotificationKind::Reply));
        }
        reasons.push((host, NotificationKind::Comment));

        let links = batch.link_own(self.author, &self.content, false).await?;
        reasons.extend(
            links.iter().filter_map(|link| Some((link.addressee()?, NotificationKind::Mention))),
        );
        let id = CommentId(batch.next_row_id());
        let (post, author, parent, content) =
            (self.post, self.author, self.parent, self.content.as_str().into());
        let comment = Comment {
            id,
            post,
            author,
            parent,
            content,
            links,
            created_at: batch.now(),
            state: PostState::Live,
        };
        batch.edit_post(post).await?.counts.comments += 1;
        batch.log_comment(&comment, true);
        batch.ledgers.comments.set(id, comment);
        request.record(batch, id.0);
        batch.emit(
            EventKind::CommentCreated,
            About { comment: Some(id), ..About::post(post, Some(host)) },
        );
        batch
            .notify_of(
                &under,
                Cause { comment: Some(id), ..Cause::by(author, Some(post)) },
                reasons,
            )
            .await?;
        Ok(id)
    }
}

pub struct DeleteComment {
    pub user: UserId,
    pub comment: CommentId,
}

impl Command for DeleteComment {
    /// The post that it was under.
    type Output = PostId;

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.comments.push((self.user, self.comment));
    }

    async fn run(&self, batch: &mut Batch) -> Result<PostId> {
        let (comment, _) = batch.comment_and_post(self.comment).await?;
        let post = comment.post;
        let under = batch.seen_post(self.user, post).await?;
        let under = under.ok_or_else(|| no_such_comment(self.comment))?;
        if comment.author != self.user && under.author != Some(self.user) {
            return Err(
                NotAllowed.on("commentId", "only its author, or the post's, can delete a comment")
            );
        }
        if comment.is_live() {
            batch.remove_comments(&[comment], PostState::Deleted).await?;
        }
        Ok(post)
    }
}

pub(super) fn no_such_comment(id: CommentId) -> Error {
    NotFound.on("commentId", format!("there is no comment {id}"))
}

impl Batch {
    /// The comment that a `commentId` input names, with its post, whoever may see that.
    pub(super) async fn comment_and_post(&mut self, id: CommentId) -> Result<(Comment, Post)> {
        let comment = self.comment(id).await?.ok_or_else(|| no_such_comment(id))?;
        let post = self.post(comment.post).await?.filter(|post| post.is_live());
        Ok((comment, post.ok_or_else(|| no_such_comment(id))?.clone()))
    }

    async fn comment(&mut self, id: CommentId) -> Result<Option<Comment>> {
        self.load_comments(&[id]).await?;
        Ok(self.ledgers.comments.get(id).cloned())
    }

    /// Leaves a tombstone of each, so that its replies survive. Each must be live.
    pub(super) async fn remove_comments(
        &mut self,
        comments: &[Comment],
        state: PostState,
    ) -> Result<()> {
        self.load_posts(&comments.iter().map(|comment| comment.post).collect::<Vec<_>>()).await?;
        for comment in comments {
            if let Some(counts) = self.live_counts(comment.post).await? {
                counts.comments -= 1;
            }
            self.log_comment(comment, false);
            let about = About::post(comment.post, Some(comment.author));
            self.emit(EventKind::CommentRemoved, About { comment: Some(comment.id), ..about });
            let mut tombstone = comment.clone();
            tombstone.erase(state);
            self.ledgers.comments.set(comment.id, tombstone);
            self.loose_ends.removed_comments.push(comment.id);
        }
        Ok(())
    }

    fn log_comment(&mut self, comment: &Comment, present: bool) {
        for edge in comment.edges() {
            self.log(Change::Edge(edge, present));
        }
    }
}
