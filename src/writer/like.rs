use super::{Batch, Command, Needs};
use crate::model::{Cause, Change, NotificationKind, PostId, Result, UserId};
use crate::store::{Like, Notices};

/// Doing either twice changes nothing.
pub struct SetLike {
    pub user: UserId,
    pub post: PostId,
    pub present: bool,
}

impl Command for SetLike {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.posts.push((self.user, self.post));
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { user, post, present } = *self;
        batch.known_post(user, post).await?;
        let existing =
            match batch.unsaved.likes.iter().find(|like| (like.user, like.post) == (user, post)) {
                Some(like) => Some(like.id),
                None => batch.saved().liked(&[(user, post)]).await?.remove(&(user, post)),
            };
        match (existing, present) {
            (Some(id), false) => batch.remove_likes(&[Like { id, user, post }]).await,
            (None, true) => {
                let author = batch.live_post(user, post).await?.entry().author;
                batch.refuse_if_blocked(user, author, "postId").await?;
                let like = Like { id: batch.next_row_id(), user, post };
                batch.unsaved.likes.push(like);
                batch.edit_post(post).await?.counts.likes += 1;
                batch.log(Change::Edge(like.edge(), true));
                batch
                    .notify(Cause::by(user, Some(post)), vec![(author, NotificationKind::Like)])
                    .await
            }
            _ => Ok(()),
        }
    }
}

impl Batch {
    /// Each must exist.
    pub(super) async fn remove_likes(&mut self, likes: &[Like]) -> Result<()> {
        self.load_posts(&likes.iter().map(|like| like.post).collect::<Vec<_>>()).await?;
        self.write().await?.delete_likes(likes).await?;
        let mut notices = Vec::new();
        for &like @ Like { user, post, .. } in likes {
            let liked = self.edit_post(post).await?;
            liked.counts.likes -= 1;
            notices.push(Notices::Like { user, author: liked.entry().author, post });
            self.log(Change::Edge(like.edge(), false));
        }
        for notice in notices {
            self.unnotify(notice).await?;
        }
        Ok(())
    }
}
