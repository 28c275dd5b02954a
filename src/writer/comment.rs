use serde::Serialize;

use super::publish::Publishable;
use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{
    About, Cause, Change, Comment, CommentCounts, CommentDraft, CommentId, CommentPolicy, Error,
    EventKind, NotificationKind, Post, PostId, PostState, Proposal, Relation, Result, Seen, UserId,
};

impl Publishable for CommentDraft {
    type Made = CommentId;

    fn fingerprint(&self) -> impl Serialize {
        ("comment", self.post, self.parent, &self.content)
    }

    fn foresee<'a>(&'a self, author: UserId, needs: &mut Needs<'a>) {
        needs.texts.push((author, Some(self.post), &self.content));
        needs.posts.push((author, self.post));
        needs.comments.extend(self.parent.map(|parent| (author, parent)));
    }

    async fn proposal(&self, author: UserId, batch: &mut Batch) -> Result<Proposal> {
        place_of(self, author, batch).await.map(|_| Proposal::Comment(self.clone()))
    }

    async fn make(&self, author: UserId, batch: &mut Batch) -> Result<i64> {
        let (under, answered) = place_of(self, author, batch).await?;
        let (host, links) =
            (under.entry().author, batch.link_own(author, &self.content, false).await?);
        let mut reasons = Vec::from_iter(answered.map(|user| (user, NotificationKind::Reply)));
        reasons.push((host, NotificationKind::Comment));
        reasons.extend(
            links.iter().filter_map(|link| Some((link.addressee()?, NotificationKind::Mention))),
        );

        let (id, created_at, state) =
            (CommentId(batch.next_row_id()), batch.now(), PostState::Live);
        let (post, parent, content) = (self.post, self.parent, self.content.as_str().into());
        let comment = Comment {
            id,
            post,
            author,
            parent,
            content,
            links,
            created_at,
            state,
            counts: CommentCounts::default(),
        };
        if let Some(parent) = parent {
            batch.count_comment(parent, |counts| counts.replies += 1);
        }
        batch.edit_post(post).await?.counts.comments += 1;
        batch.log_comment(&comment, true);
        batch.ledgers.comments.set(id, comment);
        let about = About { comment: Some(id), ..About::post(post, Some(host)) };
        batch.emit_as(Some(author), EventKind::CommentCreated, about);
        batch
            .notify_of(
                &under,
                Cause { comment: Some(id), ..Cause::by(author, Some(post)) },
                reasons,
            )
            .await?;
        Ok(id.0)
    }

    async fn recall(id: i64, _: UserId, _: &mut Batch) -> Result<CommentId> {
        Ok(CommentId(id))
    }
}

/// The post, and whom the comment answers. It refuses one that may not go there.
async fn place_of(
    draft: &CommentDraft,
    author: UserId,
    batch: &mut Batch,
) -> Result<(Seen<Post>, Option<UserId>)> {
    let under = batch.live_post(author, draft.post).await?;
    let host = under.entry().author;
    batch.refuse_if_blocked(author, host, "postId").await?;
    let is_welcome = match under.comment_policy {
        _ if author == host => true,
        CommentPolicy::Everyone => true,
        CommentPolicy::Followed => batch.has_tie(Relation::Follow, host, author).await?,
        CommentPolicy::Nobody => false,
    };
    if !is_welcome {
        return Err(NotAllowed.on("postId", "its author has limited who can comment on this post"));
    }
    let Some(parent) = draft.parent else { return Ok((under, None)) };
    let found =
        batch.comment(parent).await?.filter(|parent| parent.is_live() && parent.post == draft.post);
    let answered = found
        .ok_or_else(|| NotFound.on("replyToId", format!("this post has no comment {parent}")))?
        .author;
    batch.refuse_if_blocked(author, answered, "replyToId").await?;
    Ok((under, Some(answered)))
}

/// Comments that were made stay.
pub struct SetCommentPolicy {
    pub user: UserId,
    pub post: PostId,
    pub policy: CommentPolicy,
}

impl Command for SetCommentPolicy {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.posts.push((self.user, self.post));
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let post = batch.live_post(self.user, self.post).await?;
        if post.author != Some(self.user) {
            return Err(NotAllowed.on("postId", "only its author can say who comments on a post"));
        }
        if post.comment_policy != self.policy {
            batch.edit_post(self.post).await?.comment_policy = self.policy;
            batch.log(Change::PostEdited(self.post));
            batch.emit(EventKind::PostEdited, About::post(self.post, post.author));
        }
        Ok(())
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
        let (comment, under) = batch.known_comment(self.user, self.comment).await?;
        if comment.author != self.user && under.author != Some(self.user) {
            return Err(
                NotAllowed.on("commentId", "only its author, or the post's, can delete a comment")
            );
        }
        if comment.is_live() {
            batch.remove_comments(&[comment], PostState::Deleted).await?;
        }
        Ok(under.id)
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
            // Its counts may have moved since the caller read it.
            let mut tombstone = self.ledgers.comments.get(comment.id).unwrap_or(comment).clone();
            tombstone.erase(state);
            self.ledgers.comments.set(comment.id, tombstone);
            self.loose_ends.removed_comments.push(comment.id);
            self.loose_ends.unanswered.extend(comment.parent);
        }
        Ok(())
    }

    /// It must have been loaded.
    pub fn count_comment(&mut self, id: CommentId, change: impl FnOnce(&mut CommentCounts)) {
        let Some(mut comment) = self.ledgers.comments.get(id).cloned() else { return };
        change(&mut comment.counts);
        self.log(Change::CommentCounted(id, comment.post, comment.counts));
        self.ledgers.comments.set(id, comment);
    }

    /// The comment that a `commentId` input names, which may be a tombstone, if the viewer sees its post.
    pub(super) async fn known_comment(
        &mut self,
        viewer: UserId,
        id: CommentId,
    ) -> Result<(Comment, Seen<Post>)> {
        let (comment, _) = self.comment_and_post(id).await?;
        let post = self.seen_post(viewer, comment.post).await?;
        Ok((comment, post.ok_or_else(|| no_such_comment(id))?))
    }

    fn log_comment(&mut self, comment: &Comment, present: bool) {
        for edge in comment.edges() {
            self.log(Change::Edge(edge, present));
        }
    }
}
