//! What a user decides about those who follow them, or ask to.

use super::{Batch, Command, Needs};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::Relation::{Follow, Request};
use crate::model::{MAX_RELATIONS, NotificationKind, Pair, Result, UserId};

/// Accepts a request, or ends a follow or a request. Doing either twice changes nothing.
pub struct SetFollower {
    pub user: UserId,
    pub follower: UserId,
    pub present: bool,
}

impl SetFollower {
    fn pairs(&self) -> [Pair; 2] {
        [Follow, Request].map(|relation| Pair::tie(relation, self.follower, self.user))
    }
}

impl Command for SetFollower {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    fn foresee(&self, needs: &mut Needs) {
        needs.changed_edges.extend(self.pairs());
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { user, follower, present } = *self;
        let [follow, request] = self.pairs();
        batch.existing_user(follower).await?;
        if !present {
            return batch.remove_edges(&[follow, request]).await;
        }
        if batch.has_tie(Follow, follower, user).await? {
            return Ok(());
        }
        if !batch.has_tie(Request, follower, user).await? {
            return Err(
                NotFound.on("userId", format!("user {follower} is not asking to follow you"))
            );
        }
        if !batch.has_room(Follow, follower).await? {
            let cause = format!(
                "user {follower} already follows {MAX_RELATIONS} users, which is the limit"
            );
            return Err(NotAllowed.on("userId", cause));
        }
        batch.remove_edges(&[request]).await?;
        // The follow is no news to the one who accepted it.
        batch.add_edge_telling(follow, Some(NotificationKind::FollowAccepted)).await
    }
}
