//! Follows, blocks and mutes.

use super::{Batch, Command, Needs};
use crate::model::RejectionCode::NotAllowed;
use crate::model::{Cause, Change, MAX_RELATIONS, NotificationKind, Relation, Result, Tie, UserId};
use crate::store::Notices;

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

    fn foresee(&self, needs: &mut Needs) {
        needs.users.push(self.tie.target);
        needs.ties.push(self.tie);
        if self.present && self.tie.relation == Relation::Follow {
            needs.ties.extend(blocks_between(self.tie.user, self.tie.target));
        }
    }

    async fn run(&self, batch: &mut Batch) -> Result<()> {
        let tie @ Tie { relation, user, target } = self.tie;
        batch.existing_user(target).await?;
        if !self.present {
            return batch.remove_tie(tie).await;
        }
        if user == target {
            return Err(NotAllowed.on("userId", format!("you cannot {} yourself", relation.verb())));
        }
        if batch.find_tie(tie).await?.is_some() {
            return Ok(());
        }
        if batch.count_ties(relation, user).await? >= MAX_RELATIONS {
            return Err(NotAllowed.on(
                "userId",
                format!("you can {} at most {MAX_RELATIONS} users", relation.verb()),
            ));
        }
        match relation {
            Relation::Follow => {
                batch.refuse_if_blocked(user, target, "userId").await?;
                batch
                    .notify(Cause::by(user, None), vec![(target, NotificationKind::Follow)])
                    .await?;
            }
            Relation::Block => {
                batch.remove_tie(Tie { relation: Relation::Follow, user, target }).await?;
                batch
                    .remove_tie(Tie { relation: Relation::Follow, user: target, target: user })
                    .await?;
            }
            Relation::Mute => {}
        }
        batch.add_tie(tie).await
    }
}

pub(super) fn blocks_between(a: UserId, b: UserId) -> [Tie; 2] {
    [(a, b), (b, a)].map(|(user, target)| Tie { relation: Relation::Block, user, target })
}

impl Batch {
    /// A block works both ways, and the refusal does not say whose it is.
    pub(super) async fn refuse_if_blocked(
        &mut self,
        a: UserId,
        b: UserId,
        field: &'static str,
    ) -> Result<()> {
        for block in blocks_between(a, b) {
            if a != b && self.find_tie(block).await?.is_some() {
                return Err(NotAllowed.on(field, "there is a block between you and this user"));
            }
        }
        Ok(())
    }

    async fn find_tie(&mut self, tie: Tie) -> Result<Option<i64>> {
        self.load_ties(&[tie]).await?;
        Ok(self.ties[&tie])
    }

    pub(super) async fn load_ties(&mut self, ties: &[Tie]) -> Result<()> {
        let unread: Vec<Tie> =
            ties.iter().copied().filter(|tie| !self.ties.contains_key(tie)).collect();
        let saved = self.saved().find_ties(&unread).await?;
        for tie in unread {
            let row = saved.iter().chain(&self.unsaved.ties).find(|(_, other)| *other == tie);
            self.ties.insert(tie, row.map(|&(id, _)| id));
        }
        Ok(())
    }

    async fn count_ties(&mut self, relation: Relation, user: UserId) -> Result<usize> {
        Ok(match relation {
            Relation::Follow => {
                self.user(user).await?.map_or(0, |user| user.counts.following as usize)
            }
            _ => self.read().await?.related(&[(relation, user)]).await?[&(relation, user)]
                .as_slice()
                .len(),
        })
    }

    /// The tie must not exist yet.
    pub async fn add_tie(&mut self, tie: Tie) -> Result<()> {
        let id = self.next_row_id();
        self.unsaved.ties.push((id, tie));
        self.ties.entry(tie).and_modify(|known| *known = Some(id));
        self.record_tie(id, tie, true).await
    }

    pub async fn remove_tie(&mut self, tie: Tie) -> Result<()> {
        match self.find_tie(tie).await? {
            Some(id) => self.remove_ties(&[(id, tie)]).await,
            None => Ok(()),
        }
    }

    /// Each must exist, and comes with its row id.
    pub(super) async fn remove_ties(&mut self, ties: &[(i64, Tie)]) -> Result<()> {
        self.load_users(
            &ties.iter().flat_map(|(_, tie)| [tie.user, tie.target]).collect::<Vec<_>>(),
        )
        .await?;
        self.write().await?.delete_ties(ties).await?;
        for (_, tie) in ties.iter().filter(|(_, tie)| tie.relation == Relation::Follow) {
            self.unnotify(Notices::Follow { user: tie.user, target: tie.target }).await?;
        }
        for &(id, tie) in ties {
            self.ties.entry(tie).and_modify(|known| *known = None);
            self.record_tie(id, tie, false).await?;
        }
        Ok(())
    }

    async fn record_tie(&mut self, id: i64, tie: Tie, present: bool) -> Result<()> {
        let Tie { relation, user, target } = tie;
        let position = self.log(Change::Edge(tie.edge(id), present));
        let counts = &mut self.edit_user(user).await?.counts;
        if relation != Relation::Follow {
            counts.hiding_changed = position;
            return Ok(());
        }
        let step = if present { 1 } else { -1 };
        counts.follows_changed = position;
        counts.following += step;
        self.edit_user(target).await?.counts.followers += step;
        Ok(())
    }
}
