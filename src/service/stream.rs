//! What a stream needs in order to resume.

use super::{Caller, Feed};
use crate::model::{Mark, Position, Post, PostId, Reach, Relation, Result, Seen};

impl Caller {
    /// Moves to the node's present mark.
    pub fn advance(&self) -> Mark {
        *self.sight.lock() = None;
        let mut mark = self.mark.lock();
        *mark = self.services.log.mark();
        *mark
    }

    /// Moves past everything that has been committed, and so past whatever a cache fill has read.
    pub async fn catch_up(&self) -> Result<Mark> {
        self.services.log.catch_up().await?;
        Ok(self.advance())
    }

    /// False for a position that a restore from backup has undone.
    pub async fn is_in_history(&self, position: Position) -> Result<bool> {
        if position >= self.mark().position {
            return Ok(position == self.mark().position);
        }
        let batch = self.store().log_from(position, 1).await?.pop();
        Ok(batch.is_some_and(|batch| batch.first <= position)
            || position < self.store().log_start().await?)
    }

    /// When the viewer last did something that changes this feed's history.
    pub async fn sources_changed(&self, feed: &Feed) -> Result<Position> {
        let Some(viewer) = self.viewer() else { return Ok(Position::default()) };
        let counts = self.user(viewer).await?.map(|user| user.counts).unwrap_or_default();
        let follows = if feed.depends_on(Relation::Follow) {
            counts.follows_changed
        } else {
            Position::default()
        };
        Ok(follows.max(counts.hiding_changed))
    }

    /// The tombstones of the posts that left the feed's lists, in the order that they left.
    pub async fn removals(
        &self,
        feed: &Feed,
        after: Position,
        up_to: Position,
        limit: usize,
    ) -> Result<Vec<(Position, Seen<Post>)>> {
        let removals = self.store().removals(&feed.lists(), after, up_to, limit).await?;
        let posts = self
            .posts(&removals.iter().map(|&(_, post)| post).collect::<Vec<PostId>>(), Reach::Asked)
            .await?;
        Ok(removals
            .into_iter()
            .zip(posts)
            .filter_map(|((position, _), post)| Some((position, post?)))
            .collect())
    }
}
