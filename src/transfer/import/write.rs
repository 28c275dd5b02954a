//! Cuts a validated stage into steps, and writes them.

use std::collections::VecDeque;
use std::io;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use indicatif::ProgressBar;
use tokio::sync::Mutex;

use super::pace::write_in_pieces;
use super::pictures::Uploader;
use super::stage::StagedPost;
use super::step::{Reserve, Step};
use super::validate::Plan;
use super::{PostRecord, Stage, UserRecord, merge};
use crate::model::{EdgeKind, Emoji, Error, PostState, Result, Timestamp, User, UserStatus};
use crate::transfer::progress;
use crate::writer::erasure::Purge;
use crate::writer::{Batch, Command};

const USERS_PER_STEP: usize = 5_000;
const TIES_PER_STEP: usize = 20_000;
/// The database takes a writer that spends seconds on text for a frozen one.
const TEXTS_PER_STEP: usize = 2_000;
const TEXT_PER_STEP: usize = 512 << 10;
/// Below this, building indexes afresh saves nothing.
const ROWS_WORTH_ONE_LOAD: usize = 20_000;

/// Returns how long the search index took, if it was built apart.
pub(super) async fn write(
    stage: Stage,
    plan: Plan,
    updates: bool,
    uploader: Uploader<'_>,
) -> anyhow::Result<Option<Duration>> {
    let (writer, head) = (uploader.writer, uploader.store.head().await?);
    let (is_in_use, has_files) = (head.last_uid > 0 || head.last_tid > 0, stage.has_files);
    let steps = Steps::new(stage, plan, updates);
    let is_worth_one_load =
        steps.parts.iter().map(|it| it.1.len()).sum::<usize>() >= ROWS_WORTH_ONE_LOAD;
    let steps = Arc::new(Mutex::new(steps));
    // A picture's row is committed before its files are written, which one transaction cannot do.
    if is_worth_one_load && !is_in_use && !has_files && writer.run(FirstLoad(steps.clone())).await?
    {
        drop(steps);
        let started = Instant::now();
        return Ok(writer.index.catch_up(true).await.map(|()| Some(started.elapsed()))?);
    }
    let mut steps = steps.lock().await;
    while let Some(mut step) = steps.next()? {
        uploader.complete(&mut step).await?;
        if is_in_use {
            write_in_pieces(step, writer).await?;
            // A server's searches read all that the index lacks.
            writer.index.catch_up(false).await?;
        } else {
            writer.step(step).await?;
        }
    }
    if updates {
        writer.repeat(Purge).await?;
    }
    Ok(writer.index.catch_up(true).await.map(|()| None)?)
}

/// In the order in which they are written. What closes an account comes before its posts.
#[derive(Clone, Copy)]
enum Part {
    Users,
    Links,
    UserChanges,
    Topics,
    Communities,
    Members,
    MissingSources,
    FoundSources,
    PostChanges,
    Posts,
    CommentChanges,
    Comments,
    Scheduled,
    Emoji,
    Ties,
}

struct Steps {
    stage: Stage,
    plan: Plan,
    updates: bool,
    reserve: Option<Reserve>,
    users: Vec<User>,
    /// What is left of each.
    parts: VecDeque<(Part, Range<usize>)>,
    /// For a first load, each staged post's likes and comments.
    counts: Vec<[u32; 2]>,
    bar: ProgressBar,
}

impl Steps {
    fn new(mut stage: Stage, mut plan: Plan, updates: bool) -> Self {
        let with_avatars = stage.users.iter().map(|it| &it.1).filter(|it| it.avatar_file.is_some());
        plan.changed_users.extend(with_avatars.cloned());
        // Only the checks needed these.
        (stage.user_ids, stage.known_as) = Default::default();
        let users = users(&mut stage);
        stage.posts.sort_unstable_by_key(|post| (post.depth, post.id));
        let highest = |ids: &mut dyn Iterator<Item = i64>| ids.max().unwrap_or(0);
        let reserve = Reserve {
            uid: highest(&mut users.iter().map(|user| user.id.0)),
            tid: highest(
                &mut stage
                    .posts
                    .iter()
                    .map(|it| it.id.0)
                    .chain(plan.missing_sources.keys().map(|it| it.0)),
            ),
            kid: highest(&mut plan.topics.iter().map(|it| it.0.0)),
            row_id: highest(
                &mut stage
                    .comments
                    .iter()
                    .map(|it| it.id.0)
                    .chain(stage.communities.iter().map(|it| it.1.id.0)),
            ),
            clock: highest(
                &mut stage.posts.iter().chain(&plan.found_sources).map(|it| it.created_at.0),
            ),
        };
        let parts = [
            (Part::Users, users.len()),
            (Part::Links, plan.links.len()),
            (Part::UserChanges, plan.changed_users.len()),
            (Part::Topics, plan.topics.len()),
            (Part::Communities, stage.communities.len()),
            (Part::Members, stage.members.len()),
            (Part::MissingSources, plan.missing_sources.len()),
            (Part::FoundSources, plan.found_sources.len()),
            (Part::PostChanges, plan.changed_posts.len()),
            (Part::Posts, stage.posts.len()),
            (Part::CommentChanges, plan.changed_comments.len()),
            (Part::Comments, stage.comments.len()),
            (Part::Scheduled, stage.scheduled.len()),
            (Part::Emoji, plan.emoji.0.len()),
            (Part::Ties, stage.ties.len()),
        ];
        let bar = progress("Writing", parts.iter().map(|it| it.1 as u64).sum());
        let (parts, reserve) = (
            parts.map(|(part, rows)| (part, 0..rows)).into(),
            Some(reserve).filter(|it| *it != Reserve::default()),
        );
        Self { stage, plan, updates, reserve, users, parts, counts: Vec::new(), bar }
    }

    /// So that each post is written once.
    fn count_ahead(&mut self) {
        let Stage { posts, comments, ties, .. } = &self.stage;
        let gone = HashSet::from_iter(self.users.iter().filter(|it| !it.exists()).map(|it| it.id));
        let mut by_id = Vec::from_iter(0..posts.len() as u32);
        by_id.sort_unstable_by_key(|&at| posts[at as usize].id);
        let likes = ties
            .iter()
            .map(|it| it.tie.pair)
            .filter(|it| it.kind == EdgeKind::Like)
            .map(|it| (it.target.into(), 0));
        let comments =
            comments.iter().filter(|it| it.state == PostState::Live && !gone.contains(&it.author));
        self.counts = vec![[0; 2]; posts.len()];
        for (post, count) in likes.chain(comments.map(|it| (it.post, 1))) {
            if let Ok(found) = by_id.binary_search_by_key(&post, |&at| posts[at as usize].id) {
                self.counts[by_id[found] as usize][count] += 1;
            }
        }
    }

    fn next(&mut self) -> io::Result<Option<Step>> {
        if let Some(reserve) = self.reserve.take() {
            return Ok(Some(Step::Reserve(reserve)));
        }
        self.parts.retain(|it| !it.1.is_empty());
        if !matches!(self.parts.front(), Some((Part::Users, _))) {
            self.users = Vec::new();
        }
        let Some((part, left)) = self.parts.front_mut() else { return Ok(None) };
        let (stage, plan, before) = (&mut self.stage, &mut self.plan, left.start);
        let mut some = |most: usize| {
            let end = left.end.min(left.start + most);
            std::mem::replace(&mut left.start, end)..end
        };
        let mut post =
            |staged: StagedPost| stage.post(&staged).map(|it| (it.body.content.len(), it));
        let step = match part {
            Part::Users => {
                Step::Users(some(USERS_PER_STEP).map(|at| self.users[at].clone()).collect())
            }
            Part::Links => {
                Step::Links(some(USERS_PER_STEP).map(|at| plan.links[at].clone()).collect())
            }
            Part::UserChanges => Step::UserChanges(
                some(USERS_PER_STEP).map(|at| plan.changed_users[at].clone()).collect(),
                self.updates,
            ),
            Part::Topics => {
                Step::Topics(some(USERS_PER_STEP).map(|at| plan.topics[at].clone()).collect())
            }
            Part::Communities => Step::Communities(
                some(TEXTS_PER_STEP).map(|at| stage.communities[at].1.clone()).collect(),
                self.updates,
            ),
            Part::Members => Step::Members(
                some(USERS_PER_STEP).map(|at| stage.members[at].1).collect(),
                self.updates,
            ),
            Part::MissingSources => Step::MissingSources(
                some(TEXTS_PER_STEP).filter_map(|_| plan.missing_sources.pop_first()).collect(),
            ),
            Part::FoundSources => {
                Step::FoundSources(texts(left, |at| post(plan.found_sources[at]))?)
            }
            Part::PostChanges => {
                Step::PostChanges(texts(left, |at| post(plan.changed_posts[at]))?, self.updates)
            }
            Part::Posts => Step::Posts(texts(left, |at| {
                let mut record: PostRecord = stage.post(&{ stage.posts[at] })?;
                [record.counts.likes, record.counts.comments] =
                    self.counts.get(at).copied().unwrap_or_default().map(i64::from);
                Ok((record.body.content.len(), record))
            })?),
            Part::CommentChanges | Part::Comments => {
                let is_change = matches!(part, Part::CommentChanges);
                let records = texts(left, |at| {
                    let staged =
                        if is_change { plan.changed_comments[at] } else { stage.comments[at] };
                    stage.comment(&staged).map(|it| (it.body.content.len(), it))
                })?;
                if is_change { Step::CommentChanges(records) } else { Step::Comments(records) }
            }
            Part::Scheduled => Step::Scheduled(
                some(TEXTS_PER_STEP).map(|at| stage.scheduled[at].1.clone()).collect(),
            ),
            Part::Emoji => Step::Emoji(Emoji(plan.emoji.0[..some(USERS_PER_STEP).end].into())),
            Part::Ties => Step::Ties(some(TIES_PER_STEP).map(|at| stage.ties[at].tie).collect()),
        };
        self.bar.inc((left.start - before) as u64);
        Ok(Some(step))
    }
}

/// As many as one step takes. `read` gives each with the length of its text.
fn texts<T>(
    left: &mut Range<usize>,
    mut read: impl FnMut(usize) -> io::Result<(usize, T)>,
) -> io::Result<Vec<T>> {
    let (mut records, mut bytes) = (Vec::new(), 0);
    while records.len() < TEXTS_PER_STEP
        && bytes < TEXT_PER_STEP
        && let Some(at) = left.next()
    {
        let (length, record) = read(at)?;
        bytes += length;
        records.push(record);
    }
    Ok(records)
}

/// A user whose age is not given is as old as their first post.
fn users(stage: &mut Stage) -> Vec<User> {
    let (now, mut first_posts) = (Timestamp::now(), HashMap::default());
    for post in &stage.posts {
        let first = first_posts.entry(post.author).or_insert(post.created_at);
        *first = post.created_at.min(*first);
    }
    let user = |(_, record): (_, UserRecord)| {
        let external_id = record.external_id.clone();
        if let Some(deleted_at) = record.deleted_at {
            return User {
                external_id,
                status: UserStatus::Closed,
                ..User::new(record.id, "", deleted_at)
            };
        }
        let created_at = record.created_at.or(first_posts.get(&record.id).copied()).unwrap_or(now);
        let mut user = User {
            external_id,
            is_twin: record.is_twin,
            is_private: record.is_private == Some(true),
            approves_followers: record.approves_followers == Some(true),
            ..User::new(record.id, &record.name, created_at)
        };
        merge::describe(&mut user, &record);
        merge::suspend(&mut user, &record);
        user
    };
    take(&mut stage.users).into_iter().map(user).collect()
}

/// Every step in one transaction, with the indexes built at the end. That is several times
/// quicker, and an empty database has no one to keep waiting.
struct FirstLoad(Arc<Mutex<Steps>>);

impl Command for FirstLoad {
    /// False if the database was not empty, and nothing was done.
    type Output = bool;
    const IS_LONG: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<bool> {
        if !batch.is_database_empty() {
            return Ok(false);
        }
        let mut steps = self.0.lock().await;
        batch.rewrite_history();
        let indexes = batch.write().await?.drop_bulk_indexes().await?;
        steps.count_ahead();
        while let Some(step) = steps.next().map_err(Error::internal)? {
            step.write(batch, true).await?;
            batch.spill().await?;
        }
        // Saving every user takes the memory that this frees.
        steps.stage = Stage::new().map_err(Error::internal)?;
        steps.bar.set_message("Indexing");
        batch.write().await?.create_indexes(&indexes).await.map(|()| true)
    }
}
