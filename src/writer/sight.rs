//! The rule of sight, asked under the head lock.

use std::sync::Arc;

use super::Batch;
use crate::model::RejectionCode::NotFound;
use crate::model::{
    Cause, Error, NotificationKind, Pair, Post, PostId, Reach, Relation, Result, Seen, Sight,
    UserId,
};

pub(super) fn no_such_post(id: PostId) -> Error {
    NotFound.on("postId", format!("there is no post {id}"))
}

impl Batch {
    /// As much of the viewer's sight as bears on this post, asked for by its id.
    async fn sight_of(&mut self, viewer: UserId, post: &Post) -> Result<Sight> {
        let author = post.entry().author;

        let is_barred = self.user(author).await?.is_some_and(|user| user.status.is_barred());
        let follows = !post.audience.is_public()
            && viewer != author
            && self.has_tie(Relation::Follow, viewer, author).await?;
        let is_mutual = follows && self.has_tie(Relation::Follow, author, viewer).await?;
        Ok(Sight::towards(author, viewer, [follows, is_mutual], is_barred))
    }

    /// Notifies those who may see the post that the cause is in or under.
    pub(super) async fn notify_of(
        &mut self,
        post: &Post,
        cause: Cause,
        mut reasons: Vec<(UserId, NotificationKind)>,
    ) -> Result<()> {
        let told = self.those_who_know(post, reasons.iter().map(|it| it.0).collect()).await?;
        reasons.retain(|(user, _)| told.contains(user));
        self.notify(cause, reasons).await
    }

    pub(super) async fn those_who_know(
        &mut self,
        post: &Post,
        users: Vec<UserId>,
    ) -> Result<Vec<UserId>> {
        if post.audience.is_public() {
            return Ok(users);
        }
        let (author, mut knowing) = (post.entry().author, Vec::new());
        let others = users.iter().filter(|&&user| user != author);
        let ties = others.flat_map(|&user| Pair::both_ways(Relation::Follow, user, author));
        self.load_edges(&Vec::from_iter(ties)).await?;
        for user in users {
            if self.sight_of(user, post).await?.knows(post) {
                knowing.push(user);
            }
        }
        Ok(knowing)
    }

    pub(super) async fn seen_post(
        &mut self,
        viewer: UserId,
        id: PostId,
    ) -> Result<Option<Seen<Post>>> {
        let Some(post) = self.post(id).await?.cloned() else { return Ok(None) };
        Ok(self.sight_of(viewer, &post).await?.post(Arc::new(post), Reach::Asked))
    }

    /// The post that a `postId` input names, which may be a tombstone.
    pub(super) async fn known_post(&mut self, viewer: UserId, id: PostId) -> Result<Seen<Post>> {
        self.seen_post(viewer, id).await?.ok_or_else(|| no_such_post(id))
    }

    /// The same, if it can still be acted on.
    pub(super) async fn live_post(&mut self, viewer: UserId, id: PostId) -> Result<Seen<Post>> {
        let post = self.known_post(viewer, id).await?;
        if !post.is_live() {
            return Err(NotFound.on("postId", format!("post {id} has been deleted or hidden")));
        }
        Ok(post)
    }
}
