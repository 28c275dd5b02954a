//! What a stream needs in order to resume.

use super::{Caller, Feed, Sources};
use crate::model::{
    Entry, Mark, Position, Post, PostId, Reach, Relation, Removal, Result, Seen, SortKey,
};

impl Caller {
    /// Moves to the node's present mark.
    pub fn advance(&self) -> Mark {
        let mark = self.services.log.mark();
        if std::mem::replace(&mut *self.mark.lock(), mark) != mark {
            *self.sight.lock() = None;
        }
        mark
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
        let members = match feed.sources {
            Sources::Group(id) => self.own_group(id).await?.members_changed,
            _ => Position::default(),
        };
        Ok(follows.max(counts.hiding_changed).max(members))
    }

    /// The first `limit` or more times that the viewer lost a post of the feed's, or that one shifted.
    pub async fn removals(
        &self,
        feed: &Feed,
        mut after: Position,
        up_to: Position,
        limit: usize,
    ) -> Result<Vec<(Removal, SortKey)>> {
        let (lists, mut lost) = (feed.lists(), Vec::new());
        while lost.len() < limit {
            let removals = self.store().removals(&lists, after, up_to, limit).await?;
            let ids: Vec<PostId> = removals.iter().map(|removal| removal.post).collect();
            let posts = self.loaders().posts.many(&ids).await?;
            lost.extend(removals.iter().zip(posts).filter_map(|(removal, post)| {
                let now = post?.entry();
                let entry = Entry {
                    audience: removal.audience,
                    facets: removal.facets.unwrap_or(now.facets),
                    ..now
                };
                let matters = match removal.shift {
                    Some(shift) => feed.is_shaken_by(entry, shift),
                    None => feed.loses(entry, removal.kept_for),
                };
                matters.then_some((*removal, entry.key))
            }));
            lost.dedup_by_key(|(removal, _)| removal.position);
            let Some(last) = removals.get(limit - 1) else { break };
            after = last.position;
        }
        Ok(lost)
    }

    /// For an event, which may go out long after its cause. A post that is not public waits to hear
    /// of every write so far, so that no node sends it to someone who has been told they lost it.
    pub async fn post_now(&self, id: PostId, reach: Reach) -> Result<Option<Seen<Post>>> {
        self.advance();
        let post = self.post(id, reach).await?;
        if !post.as_ref().is_some_and(|post| post.is_live() && !post.audience.is_public()) {
            return Ok(post);
        }
        self.services.log.current_mark().await?;
        self.advance();
        self.post(id, reach).await
    }
}
