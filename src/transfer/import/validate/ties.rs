use std::cmp::Reverse;
use std::mem::take;

use foldhash::HashMap;

use super::{ROWS_PER_READ, Validation};
use crate::model::{EdgeKind, ListId, MAX_RELATIONS, Mark, Pair, PostId, Relation, Target};
use crate::transfer::import::merge::{self, Verdict};
use crate::transfer::import::record::Tie;
use crate::transfer::import::report::{Fault, Table};
use crate::transfer::import::stage::StagedTie;

const BLOCK: EdgeKind = EdgeKind::Tie(Relation::Block);

impl Validation<'_> {
    pub(super) async fn ties(&mut self) -> anyhow::Result<()> {
        let mut ties = take(&mut self.stage.ties);
        // Blocks come first, since they rule follows out. An app may keep a row for each time that
        // a tie was made, so one that stands goes before those that ended, and the latest first.
        let ends = |Tie { pair, .. }: Tie| {
            (pair.kind != BLOCK, Table::of(pair.kind), pair.target, pair.owner)
        };
        ties.sort_unstable_by_key(|it| {
            (ends(it.tie), it.tie.is_ended, it.tie.pair.kind, Reverse(it.tie.at), it.place)
        });
        ties.dedup_by(|StagedTie { tie: later, .. }, StagedTie { tie: kept, .. }| {
            let is_same = ends(*later) == ends(*kept);
            if is_same && later.pair.kind == EdgeKind::Vote && later.is_ended == kept.is_ended {
                kept.mark = kept.mark.zip(later.mark).map(|(a, b)| Mark(a.0 | b.0));
            } else if is_same && (later.at, later.is_ended) == (kept.at, kept.is_ended) {
                // With no time to go by, the later row has the later emoji.
                kept.mark = later.mark.or(kept.mark);
            }
            is_same
        });
        let (mut kept, mut blocks, mut counts) = (0, HashMap::default(), HashMap::default());
        let first_other = ties.partition_point(|it| it.tie.pair.kind == BLOCK);
        let starts = (0..first_other)
            .step_by(ROWS_PER_READ)
            .map(|it| it..first_other.min(it + ROWS_PER_READ));
        let total = ties.len();
        for chunk in starts.chain(
            (first_other..total).step_by(ROWS_PER_READ).map(|it| it..total.min(it + ROWS_PER_READ)),
        ) {
            let rows = Vec::from_iter(ties[chunk.clone()].iter().map(|it| it.tie));
            let verdicts = self.judge(&rows, &blocks, &mut counts).await?;
            self.look_up_polls(&rows)?;
            for (index, verdict) in chunk.zip(verdicts) {
                let staged @ StagedTie { tie, place } = ties[index];
                match self.admit_tie(staged, verdict, &mut counts) {
                    Err(fault) => self.stage.refuse(place, fault),
                    Ok(false) => {}
                    Ok(true) => {
                        blocks
                            .extend((tie.pair.kind == BLOCK).then_some((tie.pair, !tie.is_ended)));
                        ties[kept] = staged;
                        kept += 1;
                    }
                }
            }
        }
        ties.truncate(kept);
        // Lists give the latest first, so each table is written in order of time, or else as its file was.
        ties.sort_unstable_by_key(|StagedTie { tie, place }| {
            (!tie.is_ended, tie.pair.kind != BLOCK, Table::of(tie.pair.kind), tie.at, *place)
        });
        self.stage.ties = ties;
        Ok(())
    }

    /// Also looks up what they lead to, and how many their owners have.
    async fn judge(
        &mut self,
        ties: &[Tie],
        blocks: &HashMap<Pair, bool>,
        counts: &mut HashMap<ListId, i64>,
    ) -> anyhow::Result<Vec<Verdict>> {
        if self.head.last_uid == 0 {
            let is_blocked = |pair| merge::blocks_of(pair).iter().any(|it| blocks.contains_key(it));
            let verdict = |tie: &Tie| match tie.is_ended {
                true => Verdict::Present,
                false if is_blocked(tie.pair) => Verdict::Blocked,
                false => Verdict::Add,
            };
            return Ok(ties.iter().map(verdict).collect());
        }
        self.look_up_posts(ties.iter().filter_map(|it| it.pair.post())).await?;
        self.look_up_comments(ties.iter().filter_map(|it| it.pair.leads_to(Target::Comment)))
            .await?;
        let limited = ties.iter().filter(|it| {
            limit(it.pair.kind).is_some() && self.stored_users.contains(&it.pair.owner)
        });
        let mut lists =
            Vec::from_iter(limited.map(|it| ListId::EdgesFrom(it.pair.kind, it.pair.owner)));
        lists.retain(|it| !counts.contains_key(it));
        counts.extend(lists.iter().map(|&it| (it, 0)));
        counts.extend(self.store.edge_counts(&lists).await?);
        Ok(merge::ties(self.store, ties, blocks).await?)
    }

    /// Those of the staged posts that these vote on.
    fn look_up_polls(&mut self, ties: &[Tie]) -> anyhow::Result<()> {
        for id in
            ties.iter().filter(|it| it.pair.kind == EdgeKind::Vote).filter_map(|it| it.pair.post())
        {
            if !self.polls.contains_key(&id)
                && let Ok(at) = self.stage.posts.binary_search_by_key(&id, |it| it.id)
            {
                let poll = self.stage.post(&{ self.stage.posts[at] })?.body.poll;
                self.polls.extend(poll.map(|it| (id, it.into())));
            }
        }
        Ok(())
    }

    fn check_vote(&self, post: PostId, choices: Mark) -> Result<(), Fault> {
        let cause = match self.polls.get(&post) {
            Some(poll) if poll.allows(choices) => return Ok(()),
            Some(poll) => format!(
                "a voter can choose at most {} of this poll's options, from 1 to {}",
                poll.max_choices,
                poll.options.len()
            ),
            None => "this post has no poll".into(),
        };
        Err(Fault::new("choices", cause))
    }

    /// Whether it is to be written.
    fn admit_tie(
        &mut self,
        StagedTie { tie: Tie { pair, is_ended, mark, .. }, place }: StagedTie,
        verdict: Verdict,
        counts: &mut HashMap<ListId, i64>,
    ) -> Result<bool, Fault> {
        self.unknown("uid", pair.owner).map_or(Ok(()), Err)?;
        let (table, mut column) = (Table::of(pair.kind), "tid".to_owned());
        let is_target_there = match (pair.kind, pair.kind.rules().target) {
            (EdgeKind::Tie(relation), _) => {
                let (verb, target) = (
                    if table == Table::Follows { "follow" } else { relation.verb() },
                    pair.target.into(),
                );
                self.unknown(&format!("{verb}_uid"), target).map_or(Ok(()), Err)?;
                let user;
                (column, user) = self.stage.as_written(&format!("{verb}_uid"), target);
                if target == pair.owner {
                    return Err(Fault::new(
                        &column,
                        format!("user {user} cannot {verb} themselves"),
                    ));
                }
                !self.gone_users.contains(&target)
            }
            // What has ended may have lost its target too.
            (_, Target::Post) => self
                .is_live(pair.target.into())
                .or_else(|it| if is_ended { Ok(false) } else { Err(it) })?,
            (_, Target::Comment) => self.known_comment(pair.target.into())?.1,
            _ => true,
        };
        let (is_possible, updates) =
            (is_target_there && !self.gone_users.contains(&pair.owner), self.updates);
        if pair.kind == EdgeKind::Vote && verdict == Verdict::Add && is_possible {
            self.check_vote(pair.target.into(), mark.unwrap_or_default())?;
        }
        if let Some(limit) = limit(pair.kind).filter(|_| verdict == Verdict::Add && is_possible) {
            let count = counts.entry(ListId::EdgesFrom(pair.kind, pair.owner)).or_default();
            if *count >= limit {
                let (_, user) = self.stage.as_written("uid", pair.owner);
                return Err(Fault::new(
                    &column,
                    format!("user {user} would have more than {limit} of these"),
                ));
            }
            *count += 1;
        }
        let tally = self.tally(table);
        match verdict {
            Verdict::Present if is_ended => {}
            Verdict::Present => tally.present += 1,
            _ if !is_possible => tally.ruled_out += 1,
            Verdict::Add => tally.added += 1,
            Verdict::Remove if updates => tally.deleted += 1,
            Verdict::Demote | Verdict::Remark if updates => tally.updated += 1,
            Verdict::Remove | Verdict::Demote | Verdict::Remark => tally.differing += 1,
            Verdict::Outdated if table == Table::Votes => {
                tally.outdated += 1;
                self.stage.note(
                    place,
                    Fault::new("choices", "this user has voted otherwise, and a vote is final"),
                );
            }
            Verdict::Outdated => self.note_outdated(table, place, &column),
            Verdict::Blocked => tally.ruled_out += 1,
        }
        let is_change = matches!(verdict, Verdict::Remove | Verdict::Demote | Verdict::Remark);
        Ok(is_possible && (verdict == Verdict::Add || is_change && updates))
    }
}

fn limit(kind: EdgeKind) -> Option<i64> {
    matches!(kind, EdgeKind::Tie(_))
        .then_some(MAX_RELATIONS as i64)
        .or(kind.rules().limit.map(|it| it.0))
}
