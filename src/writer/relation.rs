//! Following and unfollowing.

use super::{Batch, Command};
use crate::model::RejectionCode::{NotAllowed, NotFound};
use crate::model::{Change, Error, MAX_RELATIONS, Relation, Result, UserId};
use crate::store::Tie;

/// Makes or ends a tie. Doing either twice changes nothing.
pub struct Relate {
    pub tie: Tie,
    pub present: bool,
}

impl Command for Relate {
    type Output = ();

    fn actor(&self) -> Option<UserId> {
        Some(self.tie.user)
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let tie = self.tie;
        batch.user(tie.target).await?.ok_or_else(|| no_such_user(tie.target))?;
        if !self.present {
            return batch.remove_tie(tie).await;
        }
        if tie.user == tie.target {
            return Err(NotAllowed.on("userId", "you cannot follow yourself"));
        }
        if batch.is_tied(tie).await? {
            return Ok(());
        }
        if batch
            .user(tie.user)
            .await?
            .is_some_and(|user| user.counts.following >= MAX_RELATIONS as i64)
        {
            return Err(
                NotAllowed.on("userId", format!("you can follow at most {MAX_RELATIONS} users"))
            );
        }
        batch.add_tie(tie).await
    }
}

pub(super) fn no_such_user(id: UserId) -> Error {
    NotFound.on("userId", format!("there is no user {id}"))
}

impl Batch {
    pub(super) async fn is_tied(&mut self, tie: Tie) -> Result<bool> {
        Ok(self.unsaved.ties.iter().any(|&(_, unsaved)| unsaved == tie)
            || self.saved().is_tied(tie).await?)
    }

    /// The tie must not exist yet.
    pub async fn add_tie(&mut self, tie: Tie) -> Result<()> {
        let id = self.next_row_id();
        self.unsaved.ties.push((id, tie));
        self.record_tie(tie, true).await
    }

    pub(super) async fn remove_tie(&mut self, tie: Tie) -> Result<()> {
        if self.is_tied(tie).await? {
            self.write().await?.delete_tie(tie).await?;
            self.record_tie(tie, false).await?;
        }
        Ok(())
    }

    async fn record_tie(
        &mut self,
        Tie { relation, user, target }: Tie,
        present: bool,
    ) -> Result<()> {
        let position = self.log(Change::Related { relation, user, target, present });
        let step = if present { 1 } else { -1 };
        let counts = &mut self.edit_user(user).await?.counts;
        counts.sources_changed = position;
        if relation == Relation::Follow {
            counts.following += step;
            self.edit_user(target).await?.counts.followers += step;
        }
        Ok(())
    }
}
