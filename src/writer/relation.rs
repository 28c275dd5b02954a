//! Follows, blocks and mutes.

use super::{Batch, Command, Needs};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{EdgeKind, MAX_RELATIONS, Pair, Relation, Result, UserId};
use crate::store::Tally;

/// Makes or ends a tie. Doing either twice changes nothing.
pub struct Relate {
    pub relation: Relation,
    pub user: UserId,
    pub target: UserId,
    pub present: bool,
}

impl Command for Relate {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.user)
    }

    fn foresee(&self, needs: &mut Needs) {
        let Self { relation, user, target, present } = *self;
        needs.changed_edges.push(Pair::tie(relation, user, target));
        match relation {
            Relation::Follow if present => needs.ties_between(Relation::Block, user, target),
            Relation::Block if present => needs.changed_edges.extend(ended_by_block(user, target)),
            _ => {}
        }
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let Self { relation, user, target, present } = *self;
        let pair = Pair::tie(relation, user, target);
        batch.existing_user(target).await?;
        if !present {
            return batch.remove_edges(&[pair]).await;
        }
        if user == target {
            return Err(NotAllowed.on("userId", format!("you cannot {} yourself", relation.verb())));
        }
        if batch.has_tie(relation, user, target).await? {
            return Ok(());
        }
        batch.refuse_if_full(relation, user).await?;
        match relation {
            Relation::Follow => batch.refuse_if_blocked(user, target, "userId").await?,
            Relation::Block => batch.remove_edges(&ended_by_block(user, target)).await?,
            Relation::Mute => {}
        }
        batch.add_edge(pair).await
    }
}

fn ended_by_block(a: UserId, b: UserId) -> Vec<Pair> {
    Pair::both_ways(Relation::Follow, a, b).into()
}

impl Batch {
    /// A block works both ways, and the refusal does not say whose it is.
    pub(super) async fn refuse_if_blocked(
        &mut self,
        a: UserId,
        b: UserId,
        field: &'static str,
    ) -> Result<()> {
        for (user, target) in [(a, b), (b, a)] {
            if a != b && self.has_tie(Relation::Block, user, target).await? {
                return Err(NotAllowed.on(field, "there is a block between you and this user"));
            }
        }
        Ok(())
    }

    async fn refuse_if_full(&mut self, relation: Relation, user: UserId) -> Result<()> {
        if self.has_room(relation, user).await? {
            return Ok(());
        }
        let verb = relation.verb();
        Err(NotAllowed.on("userId", format!("you can {verb} at most {MAX_RELATIONS} users")))
    }

    async fn has_room(&mut self, relation: Relation, user: UserId) -> Result<bool> {
        let count = if relation == Relation::Follow {
            self.user(user).await?.map(|user| user.counts.following)
        } else {
            let ties = Tally::EdgesFrom(EdgeKind::Tie(relation));
            self.read().await?.tally(ties, &(user.0..=user.0)).await?.remove(&user.0)
        };
        Ok(count.unwrap_or(0) < MAX_RELATIONS as i64)
    }
}
