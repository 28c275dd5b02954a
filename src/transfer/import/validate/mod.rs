//! Checks the stage against itself and the database. It takes out what is bad, repeated or
//! already stored, so that what remains is what there is to write.

mod external;
mod follows;
mod posts;
mod users;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Stage;
use super::report::{Fault, Summary};
use super::stage::StagedPost;
use crate::model::{PostId, Timestamp, UserId};
use crate::store::Store;

const ROWS_PER_READ: usize = 4096;

#[derive(Default)]
pub(super) struct Plan {
    pub summary: Summary,
    pub sources: Sources,
}

#[derive(Default)]
pub(super) struct Sources {
    /// Those that are nowhere to be found, each with the time of its first repost.
    pub missing: BTreeMap<PostId, Timestamp>,
    /// Those that an earlier import missed, and this one has.
    pub found: Vec<StagedPost>,
}

pub(super) async fn validate(
    stage: &mut Stage,
    store: &Store,
    create_missing_users: bool,
) -> anyhow::Result<Plan> {
    let mut check = Validation {
        stage,
        store,
        plan: Plan::default(),
        new_users: HashMap::default(),
        stored_users: HashSet::default(),
    };
    check.external_ids().await?;
    check.users().await?;
    check.referred_users(create_missing_users).await?;
    check.follows().await?;
    check.posts().await?;
    check.order_reposts();
    check.find_missing_sources().await?;
    let Validation { stage, mut plan, .. } = check;
    plan.summary.users.added = stage.users.len();
    plan.summary.follows.added = stage.follows.len();
    plan.summary.posts.added = stage.posts.len() + plan.sources.found.len();
    plan.summary.missing_sources = plan.sources.missing.len();
    Ok(plan)
}

struct Validation<'a> {
    stage: &'a mut Stage,
    store: &'a Store,
    plan: Plan,
    /// Each with its index on the stage.
    new_users: HashMap<UserId, usize>,
    stored_users: HashSet<UserId>,
}

impl Validation<'_> {
    fn exists(&self, user: UserId) -> bool {
        self.new_users.contains_key(&user) || self.stored_users.contains(&user)
    }

    fn unknown(&self, column: &str, user: UserId) -> Option<Fault> {
        (!self.exists(user)).then(|| {
            let (column, user) = self.stage.as_written(column, user);
            Fault::new(
                &column,
                format!("there is no user {user}; add them, or use --create-missing-users"),
            )
        })
    }
}
