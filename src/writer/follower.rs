//! What a user decides about those who follow them, or ask to.

use super::{Batch, Command};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::Relation::{Follow, Request};
use crate::model::{
    Direction, EdgeKind, Limit, ListId, MAX_RELATIONS, Mark, NotificationKind, Pair, Result, Scan,
    Span, User, UserId,
};

const ACCEPTED_PER_STEP: usize = 256;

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
            return Err(NotAllowed.on("userId", cause).at_limit(Limit::Follows, MAX_RELATIONS));
        }
        batch.remove_edges(&[request]).await?;
        // The follow is no news to the one who accepted it.
        batch.add_edge_telling(follow, Mark::PLAIN, Some(NotificationKind::FollowAccepted)).await
    }
}

/// One step of accepting those who wait for a user who no longer approves followers.
#[derive(Clone)]
pub struct AcceptWaiting(pub UserId);

impl Command for AcceptWaiting {
    /// Whether there may be more.
    type Output = bool;
    const IS_CHORE: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<bool> {
        let user = self.0;
        if !batch.user(user).await?.is_some_and(|it| it.exists() && !it.is_asked_first()) {
            return Ok(false);
        }
        let oldest = Scan::new(Span::ALL, Direction::Newer, ACCEPTED_PER_STEP);
        let requests = [ListId::EdgesTo(EdgeKind::Tie(Request), user.0)];
        let askers = batch.saved().scan_merged(&requests, oldest).await?;
        let pairs = |relation| {
            Vec::from_iter(askers.iter().map(|it| Pair::tie(relation, it.far_end(), user)))
        };
        batch.prepare_edges(&[pairs(Follow), pairs(Request)].concat()).await?;
        batch.remove_edges(&pairs(Request)).await?;
        for follow in pairs(Follow) {
            let is_there = batch.user(follow.owner).await?.is_some_and(User::exists);
            if is_there && batch.has_room(Follow, follow.owner).await? {
                batch
                    .add_edge_telling(follow, Mark::PLAIN, Some(NotificationKind::FollowAccepted))
                    .await?;
            }
        }
        Ok(askers.len() == ACCEPTED_PER_STEP)
    }
}
