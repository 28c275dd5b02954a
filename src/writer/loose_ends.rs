//! What removals and edits leave to do in SQL. It is done once for the whole batch, after its commands.

use super::Batch;
use super::picture_use::Uses;
use crate::model::{CommentId, Post, PostId, Result};
use crate::store::Notices;

#[derive(Default)]
pub(super) struct LooseEnds {
    pub removed_comments: Vec<CommentId>,
    /// Each has lost a reply.
    pub unanswered: Vec<CommentId>,
    pub removed_posts: Vec<PostId>,
    /// As they were before they were removed, stopped being public, or left a topic.
    pub unlisted_posts: Vec<Post>,
    pub pictures: Uses,
}

impl Batch {
    pub(super) async fn tie_loose_ends(&mut self) -> Result<()> {
        let LooseEnds { removed_comments, unanswered, removed_posts, unlisted_posts, pictures } =
            std::mem::take(&mut self.loose_ends);
        self.load_comments(&unanswered).await?;
        for comment in unanswered {
            self.count_comment(comment, |counts| counts.replies -= 1);
        }
        if !removed_comments.is_empty() {
            self.unnotify(Notices::Comments(&removed_comments)).await?;
        }
        if !removed_posts.is_empty() {
            self.purge_posts(&removed_posts).await?;
        }
        let revised =
            unlisted_posts.iter().filter(|it| it.edits.is_some() && removed_posts.contains(&it.id));
        let revised = Vec::from_iter(revised.map(|post| post.id));
        if !revised.is_empty() {
            self.write().await?.delete_revisions(&revised).await?;
        }
        if !unlisted_posts.is_empty() {
            self.refresh_last_posts(&unlisted_posts).await?;
        }
        self.settle_pictures(pictures).await
    }
}
