//! Cuts a validated stage into steps, and writes them.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use tokio::sync::Mutex;

use super::pace::write_in_pieces;
use super::stage::StagedPost;
use super::step::Step;
use super::validate::Sources;
use super::{PostRecord, Stage, UserRecord};
use crate::model::{Error, Pair, Relation, Result, SortKey, Timestamp, User};
use crate::store::Corpus;
use crate::transfer::progress;
use crate::writer::{Batch, Command, Writer};

const USERS_PER_STEP: usize = 5_000;
const FOLLOWS_PER_STEP: usize = 20_000;
const POSTS_PER_STEP: usize = 2_000;
/// The database takes a writer that spends seconds on text for a frozen one.
const TEXT_PER_STEP: usize = 512 << 10;
/// Below this, building indexes afresh saves nothing.
const ROWS_WORTH_ONE_LOAD: u64 = 20_000;

/// Returns how long the search index took, if it was built apart.
pub(super) async fn write(
    stage: Stage,
    sources: Sources,
    is_in_use: bool,
    writer: &Writer,
) -> anyhow::Result<Option<Duration>> {
    let rows = (stage.users.len() + stage.follows.len() + stage.posts.len()) as u64;
    let steps = Arc::new(Mutex::new(Steps::new(stage, sources, progress("Writing", rows))?));
    if rows >= ROWS_WORTH_ONE_LOAD
        && let Some(indexing) = writer.run(FirstLoad(steps.clone())).await?
    {
        return Ok(Some(indexing));
    }
    let mut steps = steps.lock().await;
    if is_in_use {
        // These are indexed as they are written, and the index's eras should overlap little.
        steps.posts.sort_unstable_by_key(|post| (post.depth, post.created_at, post.id));
    }
    while let Some(step) = steps.next()? {
        if is_in_use {
            write_in_pieces(step, writer).await?;
        } else {
            writer.step(step).await?;
        }
    }
    Ok(None)
}

struct Steps {
    stage: Stage,
    /// The few that come before the follows and the posts, last first.
    opening: Vec<Step>,
    follows_done: usize,
    posts: Vec<StagedPost>,
    posts_done: usize,
    bar: ProgressBar,
}

impl Steps {
    fn new(mut stage: Stage, sources: Sources, bar: ProgressBar) -> std::io::Result<Self> {
        let users = users(&mut stage);
        let mut posts = take(&mut stage.posts);
        posts.sort_unstable_by_key(|post| (post.depth, post.id));
        let uid = users.iter().map(|user| user.id.0).max();
        let tid = posts.iter().map(|post| post.id).chain(sources.missing.keys().copied()).max();
        let clock = posts.iter().chain(&sources.found).map(|post| post.created_at.0).max();

        let mut opening = Vec::new();
        if uid.is_some() || clock.is_some() {
            opening.push(Step::Reserve {
                uid: uid.unwrap_or(0),
                tid: tid.map_or(0, i64::from),
                clock: clock.unwrap_or(0),
            });
        }
        opening.extend(users.chunks(USERS_PER_STEP).map(|users| Step::Users(users.to_vec())));
        opening.extend(stage.links.chunks(USERS_PER_STEP).map(|links| Step::Links(links.to_vec())));
        opening.extend(
            Vec::from_iter(sources.missing)
                .chunks(POSTS_PER_STEP)
                .map(|missing| Step::MissingSources(missing.to_vec())),
        );
        for found in sources.found.chunks(POSTS_PER_STEP) {
            opening.push(Step::FoundSources(
                found.iter().map(|post| stage.record(post)).collect::<Result<_, _>>()?,
            ));
        }
        opening.reverse();
        Ok(Self { stage, opening, follows_done: 0, posts, posts_done: 0, bar })
    }

    fn next(&mut self) -> Result<Option<Step>> {
        let step = match self.opening.pop().or_else(|| self.next_follows()) {
            Some(step) => Some(step),
            None => self.next_posts()?.map(Step::Posts),
        };
        self.bar.inc(step.as_ref().map_or(0, Step::rows));
        Ok(step)
    }

    fn next_follows(&mut self) -> Option<Step> {
        let follows = self.stage.follows[self.follows_done..].chunks(FOLLOWS_PER_STEP).next()?;
        self.follows_done += follows.len();
        Some(Step::Follows(follows.iter().map(|follow| (follow.user, follow.target)).collect()))
    }

    fn next_posts(&mut self) -> Result<Option<Vec<PostRecord>>> {
        let (mut records, mut bytes) = (Vec::new(), 0);
        while let Some(post) = self
            .posts
            .get(self.posts_done)
            .filter(|_| records.len() < POSTS_PER_STEP && bytes < TEXT_PER_STEP)
        {
            let record = self.stage.record(post).map_err(Error::internal)?;
            bytes += record.content.len();
            records.push(record);
            self.posts_done += 1;
        }
        Ok(Some(records).filter(|records| !records.is_empty()))
    }
}

/// A user whose age is not given is as old as their first post.
fn users(stage: &mut Stage) -> Vec<User> {
    let (now, mut first_posts) = (Timestamp::now(), HashMap::new());
    for post in &stage.posts {
        let first = first_posts.entry(post.author).or_insert(post.created_at);
        *first = post.created_at.min(*first);
    }
    let user = |(_, record): (_, UserRecord)| {
        let created_at = record.created_at.or(first_posts.get(&record.id).copied()).unwrap_or(now);
        let display_name =
            if record.display_name.is_empty() { record.name.clone() } else { record.display_name };
        User {
            display_name,
            is_twin: record.is_twin,
            bio: record.bio,
            external_id: record.external_id,
            avatar_url: record.avatar_url,
            ..User::new(record.id, &record.name, created_at)
        }
    };
    take(&mut stage.users).into_iter().map(user).collect()
}

/// Every step in one transaction, with the indexes built at the end. That is several times
/// quicker, and an empty database has no one to keep waiting.
struct FirstLoad(Arc<Mutex<Steps>>);

impl Command for FirstLoad {
    /// None if the database was not empty, and nothing was done.
    type Output = Option<Duration>;
    const IS_LONG: bool = true;

    async fn run(&self, batch: &mut Batch) -> Result<Option<Duration>> {
        if !batch.is_database_empty() {
            return Ok(None);
        }
        let mut steps = self.0.lock().await;
        batch.rewrite_history();
        let indexes = batch.write().await?.drop_bulk_indexes().await?;
        while let Some(step) = steps.next()? {
            match step {
                // There is nothing for them to clash with, and no index to look it up in.
                Step::Follows(follows) => {
                    for (user, target) in follows {
                        batch.import_edge(Pair::tie(Relation::Follow, user, target)).await?;
                    }
                }
                step => step.run(batch).await?,
            }
            batch.spill().await?;
        }
        steps.bar.set_message("Indexing");
        let transaction = batch.write().await?;
        transaction.create_indexes(&indexes.lists).await?;

        let started = Instant::now();
        // In order of time, so that the index's eras do not overlap.
        steps.posts.sort_unstable_by_key(|post| (post.created_at, post.id));
        steps.posts_done = 0;
        while let Some(posts) = steps.next_posts()? {
            let text =
                |post: PostRecord| (SortKey { time: post.created_at, id: post.id.0 }, post.content);
            transaction.index(Corpus::Posts, posts.into_iter().map(text).collect()).await?;
        }
        transaction.create_indexes(&indexes.search).await?;
        Ok(Some(started.elapsed()))
    }
}
