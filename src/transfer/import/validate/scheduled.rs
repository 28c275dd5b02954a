use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::{ROWS_PER_READ, Validation};
use crate::model::{PostState, Submission, SubmissionStatus};
use crate::transfer::import::merge;
use crate::transfer::import::report::{Fault, Table};

impl Validation<'_> {
    pub(super) async fn scheduled(&mut self) -> anyhow::Result<()> {
        let (mut rows, mut met) = (take(&mut self.stage.scheduled), HashSet::default());
        rows.retain(|(_, it)| {
            let (post, id) = (&it.0, it.0.body.external_id.clone());
            met.insert((
                post.author,
                id.ok_or_else(|| (post.created_at, post.body.content.clone())),
            ))
        });
        let mut counts = HashMap::default();
        for rows in rows.chunks(ROWS_PER_READ) {
            let stored = self
                .store
                .scheduled_by(&Vec::from_iter(rows.iter().map(|it| it.1.0.author)))
                .await?;
            for row @ (place, record) in rows {
                let (author, is_live, updates) =
                    (record.0.author, record.0.state == PostState::Live, self.updates);
                let waits = |it: &&Submission| {
                    it.author == author && it.status == SubmissionStatus::Scheduled
                };
                let count = counts
                    .entry(author)
                    .or_insert_with(|| stored.iter().filter(waits).count() as i64);
                let change = merge::scheduled(&stored, record).map(|it| it.1);
                let is_gone = self.gone_users.contains(&author);
                *count += i64::from(change.is_none() && is_live);
                let too_many = || {
                    Fault::new(
                        "publish_at",
                        format!(
                            "its author would have more than {} scheduled posts",
                            Submission::MAX_SCHEDULED
                        ),
                    )
                };
                if let Some(fault) = self
                    .unknown("uid", author)
                    .or((change.is_none() && *count > Submission::MAX_SCHEDULED).then(too_many))
                {
                    self.stage.refuse(*place, fault);
                    continue;
                }
                let tally = self.tally(Table::Scheduled);
                let (outcome, is_written) = match change {
                    None if is_gone || !is_live => (&mut tally.ruled_out, false),
                    None => (&mut tally.added, true),
                    Some(false) => (&mut tally.present, false),
                    Some(true) if !updates => (&mut tally.differing, false),
                    Some(true) if is_live => (&mut tally.updated, true),
                    Some(true) => (&mut tally.deleted, true),
                };
                *outcome += 1;
                self.stage.scheduled.extend(is_written.then(|| row.clone()));
            }
        }
        Ok(())
    }
}
