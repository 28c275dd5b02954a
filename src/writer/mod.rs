//! The only way to write. Queued commands are gathered into one transaction, which locks the
//! head row first, so commit order, log order and sort order agree on any number of nodes.

pub mod account;
mod action;
mod batch;
pub mod comment;
mod commit;
pub mod credential;
mod edge;
mod edit;
pub mod erasure;
mod event;
pub mod external;
pub mod follower;
pub mod group;
mod job;
pub mod key;
mod ledger;
mod ledgers;
mod link;
mod listing;
mod loose_ends;
pub mod marker;
pub mod moderation;
mod names;
mod needs;
mod notification;
pub mod picture;
mod picture_use;
pub mod post;
pub mod profile;
pub mod publish;
mod purge;
mod receipt;
pub mod relation;
pub mod report;
pub mod review;
mod search;
pub mod set_edge;
mod sight;
pub mod suspension;
pub mod sweep;
mod tracked;
pub mod webhook;
pub mod word;

use std::sync::Arc;
use std::time::{Duration, Instant};

use metrics::{counter, gauge};
use tokio::sync::Notify;
use tokio::sync::mpsc::{self, error::TrySendError};

pub use batch::Batch;
pub use picture_use::no_such_picture;

use crate::cache::Nudges;
use crate::changelog::Log;
use crate::config::TopicStyle;
use crate::model::{Error, Result, UserId};
use crate::store::Database;
use commit::Committer;
use job::Job;
use needs::Needs;

const QUEUE: usize = 4096;
const LONGEST_REST: Duration = Duration::from_millis(120);

/// One write. It may be run again after a rollback. It checks before it edits, so that a refusal
/// leaves the batch as its neighbours had it.
pub trait Command: Send + Sync + 'static {
    type Output: Send + 'static;

    /// Whether it may hold its transaction for as long as it likes.
    const IS_LONG: bool = false;
    /// Whether it is the server's own work, which has a batch to itself.
    const IS_CHORE: bool = false;

    /// The user on whose behalf this runs, who must still be allowed to write.
    fn actor(&self) -> Option<UserId> {
        None
    }

    /// Says what `run` will read, so that the whole batch can read it in one go.
    fn foresee<'a>(&'a self, _: &mut Needs<'a>) {}

    fn run(&self, batch: &mut Batch) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// The settings that commands go by.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub topic_style: TopicStyle,
    /// The most that one user can cause another who does not follow them, in an hour.
    pub stranger_notifications: u32,
}

#[derive(Clone)]
pub struct Writer {
    queue: mpsc::Sender<Box<dyn Job>>,
    committer: Arc<Committer>,
    work_left: Arc<Notify>,
}

impl Writer {
    pub fn start(database: Arc<Database>, log: Log, rules: Rules, nudges: Arc<Nudges>) -> Self {
        let (queue, jobs) = mpsc::channel(QUEUE);
        let work_left = Arc::new(Notify::new());
        let committer = Committer::start(database, log, rules, nudges, work_left.clone(), jobs);
        Self { queue, committer, work_left }
    }

    /// Returns once the write is durable and this node's caches show it. The write finishes even
    /// if this future is dropped.
    pub async fn run<C: Command>(&self, command: C) -> Result<C::Output> {
        let (job, outcome) = job::new(command);
        if C::IS_CHORE {
            tokio::spawn(self.committer.clone().run_alone(job));
        } else {
            self.enqueue(job)?;
        }
        outcome.await.unwrap_or(Err(Error::OutcomeUnknown(None)))
    }

    fn enqueue(&self, job: Box<dyn Job>) -> Result<()> {
        self.queue.try_send(job).map_err(|refusal| match refusal {
            TrySendError::Full(_) => {
                Error::Unavailable("too many writes are waiting; retry later", None)
            }
            TrySendError::Closed(_) => Error::Unavailable("the server is shutting down", None),
        })?;
        counter!("tidings_writes_queued_total").increment(1);
        Ok(())
    }

    /// Runs one step of a long task, and says how long it took. It then rests for as long, since
    /// SQLite does not queue its writers, and another process could otherwise wait out the task.
    pub async fn step<C: Command>(&self, command: C) -> Result<(C::Output, Duration)> {
        let started = Instant::now();
        let output = self.run(command).await?;
        let took = started.elapsed();
        tracing::debug!(command = std::any::type_name::<C>(), ?took, "took a step");
        tokio::time::sleep(took.min(LONGEST_REST)).await;
        Ok((output, took))
    }

    /// Runs a command until it says that nothing is left, letting other writes in between.
    pub async fn repeat(&self, command: impl Command<Output = bool> + Clone) -> Result<()> {
        while self.step(command.clone()).await?.0 {}
        Ok(())
    }

    /// Finishes deletions whenever a batch leaves one unfinished. With one such loop to a node,
    /// there is one step at a time however many deletions there are.
    pub async fn keep_purging(&self) {
        loop {
            self.work_left.notified().await;
            gauge!("tidings_erasing").set(1);
            match self.repeat(erasure::Purge).await {
                Ok(()) => gauge!("tidings_erasing").set(0),
                Err(error) => tracing::warn!(
                    error = error.detail(),
                    "a deletion was interrupted, and will be resumed"
                ),
            }
        }
    }

    /// Has `keep_purging` look for deletions that were begun elsewhere, or interrupted.
    pub fn resume_purging(&self) {
        self.work_left.notify_one();
    }

    /// Waits for every write that is queued now.
    pub async fn drain(&self) {
        let (job, outcome) = job::new(Nothing);
        if self.queue.send(job).await.is_ok() {
            outcome.await.ok();
        }
    }
}

struct Nothing;

impl Command for Nothing {
    type Output = ();

    async fn run(&self, _: &mut Batch) -> Result<()> {
        Ok(())
    }
}
