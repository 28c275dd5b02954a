//! Likes, and any other plain edge to a post.

use super::{Batch, Command, Needs};
use crate::model::{EdgeKind, Pair, PostId, Result, UserId};

/// Doing either twice changes nothing.
pub struct SetPostEdge {
    pub kind: EdgeKind,
    pub user: UserId,
    pub post: PostId,
    pub present: bool,
}

impl SetPostEdge {
    fn pair(&self) -> Pair {
        Pair { kind: self.kind, owner: self.user, target: self.post.0 }
    }
}

impl Command for SetPostEdge {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.posts.push((self.user, self.post));
        needs.changed_edges.push(self.pair());
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { user, post, present, .. } = *self;
        batch.known_post(user, post).await?;
        if !present {
            return batch.remove_edges(&[self.pair()]).await;
        }
        if batch.find_edge(self.pair()).await?.is_some() {
            return Ok(());
        }
        let author = batch.live_post(user, post).await?.entry().author;
        batch.refuse_if_blocked(user, author, "postId").await?;
        batch.add_edge(self.pair()).await
    }
}
