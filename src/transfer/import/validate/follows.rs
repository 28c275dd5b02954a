use std::mem::take;

use foldhash::HashMap;

use super::{ROWS_PER_READ, Validation};
use crate::model::{MAX_RELATIONS, Relation};
use crate::transfer::import::report::Fault;

impl Validation<'_> {
    pub(super) async fn follows(&mut self) -> anyhow::Result<()> {
        let mut follows = take(&mut self.stage.follows);
        follows.sort_unstable_by_key(|follow| (follow.user, follow.target, follow.place));
        follows.dedup_by_key(|follow| (follow.user, follow.target));
        // Written in the files' order for each user, since `following` lists the latest first.
        follows.sort_unstable_by_key(|follow| (follow.user, follow.place, follow.target));
        let (mut kept, mut counts) = (0, HashMap::default());
        for start in (0..follows.len()).step_by(ROWS_PER_READ) {
            let chunk = start..follows.len().min(start + ROWS_PER_READ);
            let followers =
                follows[chunk.clone()].chunk_by(|a, b| a.user == b.user).map(|same| same[0].user);
            let stored = followers
                .filter(|user| self.stored_users.contains(user))
                .map(|user| (Relation::Follow, user));
            let stored = self.store.related(&stored.collect::<Vec<_>>()).await?;
            for index in chunk {
                let follow = follows[index];
                let already = stored.get(&(Relation::Follow, follow.user));
                let count = counts
                    .entry(follow.user)
                    .or_insert_with(|| already.map_or(0, |set| set.as_slice().len()));
                if let Some(fault) = self
                    .unknown("uid", follow.user)
                    .or_else(|| self.unknown("follow_uid", follow.target))
                {
                    self.stage.refuse(follow.place, fault);
                } else if follow.user == follow.target {
                    // The row named them by number, and by external id.
                    self.stage
                        .refuse(follow.place, Fault::new("uid", "no one can follow themselves"));
                } else if already.is_some_and(|set| set.contains(follow.target)) {
                    self.plan.summary.follows.present += 1;
                } else if *count >= MAX_RELATIONS {
                    let cause = format!(
                        "user {} would follow more than {MAX_RELATIONS} others",
                        follow.user
                    );
                    self.stage.refuse(follow.place, Fault::new("follow_uid", cause));
                } else {
                    *count += 1;
                    follows[kept] = follow;
                    kept += 1;
                }
            }
        }
        follows.truncate(kept);
        self.stage.follows = follows;
        Ok(())
    }
}
