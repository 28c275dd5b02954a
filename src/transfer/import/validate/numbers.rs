//! Gives numbers to the posts, comments and topics that the files know by something else.

use crate::config::DEFAULT_LIKE;
use std::sync::Arc;

use foldhash::HashMap;

use super::{ROWS_PER_READ, Validation};
use crate::model::{EdgeKind, ExternalKey, Id, Target, TopicId, quote};
use crate::store::Store;
use crate::text;
use crate::transfer::import::external::{ExternalIds, is_stand_in};
use crate::transfer::import::report::{Fault, Place};
use crate::transfer::import::stage::{Staged, StagedTie};

/// Servers go on giving out numbers while an import is checked, so it leaves them room.
pub(super) const ROOM: i64 = 100_000;
/// Comments share theirs with every like.
pub(super) const ROOM_FOR_ROWS: i64 = 100 * ROOM;

/// Counting from 1 never reaches an app's numbers that are larger than this.
const MAX_AVOIDED: i64 = 1 << 40;

/// The last number that an import must leave alone.
pub(super) fn beyond(last: i64, room: i64) -> i64 {
    if last > 0 { last + room } else { 0 }
}

impl Validation<'_> {
    pub(super) async fn number_posts(&mut self) -> anyhow::Result<()> {
        let (stage, last) = (&mut *self.stage, self.head.last_tid);
        if last > 0 {
            look_up(self.store, &mut stage.post_ids, ExternalKey::Post).await?;
        }
        let clashes = number(&mut stage.posts, &mut stage.post_ids, beyond(last, ROOM), true);
        clashes
            .into_iter()
            .for_each(|(place, cause)| stage.refuse(place, Fault::new("post_external_id", cause)));
        stage.comments.iter_mut().for_each(|it| it.post = stage.post_ids.number(it.post));
        retarget(&mut stage.ties, Target::Post, &stage.post_ids);
        Ok(())
    }

    pub(super) async fn number_comments(&mut self) -> anyhow::Result<()> {
        let (stage, last) = (&mut *self.stage, self.head.last_row_id);
        if last > 0 {
            look_up(self.store, &mut stage.comment_ids, ExternalKey::Comment).await?;
        }
        let clashes =
            number(&mut stage.comments, &mut stage.comment_ids, beyond(last, ROOM_FOR_ROWS), false);
        clashes.into_iter().for_each(|(place, cause)| {
            stage.refuse(place, Fault::new("comment_external_id", cause))
        });
        retarget(&mut stage.ties, Target::Comment, &stage.comment_ids);
        Ok(())
    }

    pub(super) async fn number_emoji(&mut self) -> anyhow::Result<()> {
        if self.stage.emoji.0.is_empty() {
            return Ok(());
        }
        let stored = self.store.emoji().await?;
        let mut all = stored.clone();
        if all.0.is_empty() {
            all.add(DEFAULT_LIKE);
        }
        let marks = Vec::from_iter(self.stage.emoji.0.iter().map(|it| all.add(it)));
        for StagedTie { tie, .. } in
            self.stage.ties.iter_mut().filter(|it| it.tie.pair.kind == EdgeKind::Like)
        {
            tie.mark = tie.mark.map(|it| marks[it.0 as usize]);
        }
        if all != stored {
            self.plan.emoji = all;
        }
        Ok(())
    }

    pub(super) async fn number_topics(&mut self) -> anyhow::Result<()> {
        let titles =
            Vec::from_iter(self.stage.titles.all().map(|(it, title)| (it, title.to_owned())));
        let stored = self
            .store
            .topics_titled(&Vec::from_iter(titles.iter().map(|it| text::key(&it.1))))
            .await?;
        let mut numbers =
            HashMap::from_iter(stored.into_iter().map(|(key, topic)| (key, topic.id)));
        let mut next = beyond(self.head.last_kid, ROOM);
        for (stand_in, title) in titles {
            let &mut topic = numbers.entry(text::key(&title)).or_insert_with(|| {
                next += 1;
                self.plan.topics.push((TopicId(next), title));
                TopicId(next)
            });
            self.stage.titles.settle(stand_in, topic);
        }
        retarget(&mut self.stage.ties, Target::Topic, &self.stage.titles);
        Ok(())
    }
}

pub(super) async fn look_up(
    store: &Store,
    ids: &mut ExternalIds,
    key: fn(Arc<str>) -> ExternalKey,
) -> anyhow::Result<()> {
    for skipped in (0..ids.all().count()).step_by(ROWS_PER_READ) {
        let stand_ins = (1..=ROWS_PER_READ).map(|at| -((skipped + at) as i64));
        let keys: HashMap<_, _> =
            stand_ins.filter_map(|it| Some((key(ids.text(it)?.into()), it))).collect();
        for (key, number) in store.externals(&Vec::from_iter(keys.keys().cloned())).await? {
            ids.settle(keys[&key], number);
        }
    }
    Ok(())
}

fn retarget(ties: &mut [StagedTie], target: Target, ids: &ExternalIds) {
    let pairs = ties.iter_mut().map(|it| &mut it.tie.pair).filter(|it| is_stand_in(it.target));
    pairs
        .filter(|it| it.kind.rules().target == target)
        .for_each(|it| it.target = ids.number(it.target));
}

/// Numbers the rows that are new in order of time, each after its parent. A parent that has no row is
/// numbered too if it `may_be_missing`. Takes out those whose number and external id disagree.
fn number<I: Id>(
    rows: &mut Vec<Staged<I>>,
    ids: &mut ExternalIds,
    last: i64,
    may_be_missing: bool,
) -> Vec<(Place, String)> {
    let mut clashes = Vec::new();
    rows.retain(|row| {
        let (own, holder): (i64, i64) = (row.id.into(), ids.number(row.alias.into()));
        if is_stand_in(own) || row.alias == 0 || holder == own {
            return true;
        }
        match is_stand_in(holder) {
            true => ids.settle(row.alias, own),
            false => clashes.push((
                row.place,
                format!("number {holder} has {}", quote(ids.text(row.alias).unwrap_or_default())),
            )),
        }
        is_stand_in(holder)
    });
    if ids.all().next().is_none() {
        return clashes;
    }
    let named = rows.iter().flat_map(|it| [Some(it.id), it.parent]).flatten();
    // Above the app's own numbers too, so that one sent in the place of ours names nothing.
    let theirs = ids.all().filter_map(|it| it.1.parse().ok()).filter(|&it| it < MAX_AVOIDED);
    let mut last = named.map(Into::into).chain(theirs).fold(last, i64::max);
    let mut order = Vec::from_iter(
        rows.iter().map(|it| (it.created_at, it.place, it.id.into(), it.parent.map(Into::into))),
    );
    order.sort_unstable();
    let mut parents: HashMap<i64, Option<i64>> = order
        .iter()
        .filter(|it| !may_be_missing || it.3.is_some())
        .map(|it| (it.2, it.3))
        .collect();
    for (_, _, id, _) in order {
        // Each is taken out as it is passed, so a circle ends.
        let (mut path, mut next) = (Vec::new(), Some(id));
        while let Some(id) = next.filter(|&it| is_stand_in(ids.number(it))) {
            let parent = parents.remove(&id);
            path.extend((parent.is_some() || may_be_missing).then_some(id));
            next = parent.flatten();
        }
        for id in path.into_iter().rev() {
            if is_stand_in(ids.number(id)) {
                last += 1;
                ids.settle(id, last);
            }
        }
    }
    for row in rows.iter_mut() {
        if may_be_missing && let Some(parent) = row.parent.filter(|&it| is_stand_in(ids.number(it)))
        {
            last += 1;
            ids.settle(parent, last);
        }
        (row.id, row.parent) = (ids.number(row.id), row.parent.map(|it| ids.number(it)));
    }
    clashes
}
