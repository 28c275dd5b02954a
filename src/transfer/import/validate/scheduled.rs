use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::{ROWS_PER_READ, Validation};
use crate::model::{ExternalKey, PostState, Submission, SubmissionStatus};
use crate::transfer::import::merge;
use crate::transfer::import::record::{PostBody, PostRecord, ScheduledRecord};
use crate::transfer::import::report::{Fault, Place, Table};
use crate::transfer::import::stage::StagedPost;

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
        rows.extend(self.published_after_all().await?);
        let mut counts = HashMap::default();
        for rows in rows.chunks(ROWS_PER_READ) {
            let stored = self
                .store
                .scheduled_by(&Vec::from_iter(rows.iter().map(|it| it.1.0.author)))
                .await?;
            let key = |it: &ScheduledRecord| {
                Some(ExternalKey::Post(it.0.body.external_id.as_deref()?.into()))
            };
            let published = self
                .store
                .externals(&Vec::from_iter(rows.iter().filter_map(|it| key(&it.1))))
                .await?;
            let published = HashSet::from_iter(published.into_iter().map(|it| it.0));
            for row @ (place, record) in rows {
                if record.0.state == PostState::Live
                    && key(record).is_some_and(|it| published.contains(&it))
                {
                    self.stage.refuse(*place, Fault::new("publish_at", "this post has been published here; to take it back, give it `deleted_at`"));
                    continue;
                }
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

    /// For each scheduled post that a row now gives as published, a record that calls it off.
    async fn published_after_all(&self) -> anyhow::Result<Vec<(Place, ScheduledRecord)>> {
        let waiting = self.store.next_scheduled(i32::MAX as u64).await?;
        let waiting = HashMap::from_iter(
            waiting.iter().filter_map(|it| Some((it.draft()?.external_id.as_deref()?, it))),
        );
        let called_off = |post: &StagedPost| {
            let (id, submission) = waiting.get_key_value(self.stage.post_ids.text(post.alias)?)?;
            let body = PostBody { external_id: Some(id.to_string()), ..PostBody::default() };
            let record =
                PostRecord::new(post.id, submission.author, None, submission.publish_at?, body);
            Some((post.place, ScheduledRecord(PostRecord { state: PostState::Deleted, ..record })))
        };
        Ok(self.stage.posts.iter().filter_map(called_off).collect())
    }
}
