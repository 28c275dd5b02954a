//! What removals leave to do in SQL. It is done once for the whole batch, after its commands.

use super::Batch;
use crate::model::{CommentId, Post, PostId, Result};
use crate::store::Notices;

#[derive(Default)]
pub(super) struct LooseEnds {
    pub removed_comments: Vec<CommentId>,
    pub removed_posts: Vec<PostId>,
    /// As they were before they were removed, or stopped being public.
    pub unlisted_posts: Vec<Post>,
}

impl Batch {
    pub(super) async fn tie_loose_ends(&mut self) -> Result<()> {
        let LooseEnds { removed_comments, removed_posts, unlisted_posts } =
            std::mem::take(&mut self.loose_ends);
        if !removed_comments.is_empty() {
            self.unnotify(Notices::Comments(&removed_comments)).await?;
        }
        if !removed_posts.is_empty() {
            self.purge_posts(&removed_posts).await?;
        }
        if !unlisted_posts.is_empty() {
            self.refresh_last_posts(&unlisted_posts).await?;
        }
        Ok(())
    }
}
