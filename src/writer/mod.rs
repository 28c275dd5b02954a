//! The only way to write. Queued commands are gathered into one transaction, which locks the
//! head row first, so commit order, log order and sort order agree on any number of nodes.

pub mod account;
mod batch;
pub mod clock;
pub mod comment;
pub mod community;
pub mod credential;

mod effects;
pub mod erasure;
pub mod external;
pub mod follower;
pub mod group;
mod index;
pub mod installation;
pub mod key;
pub mod member;
pub mod moderation;
pub mod reader;

pub mod picture;
pub mod post;
pub mod profile;
pub mod publish;
pub mod relation;
pub mod set_edge;
pub mod sweep;
pub mod webhook;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::telemetry::step;
use metrics::{counter, gauge};
use tokio::sync::Notify;
use tokio::sync::mpsc::{self, error::TrySendError};

pub use batch::state::Batch;
pub use effects::names::Taker;
pub use effects::picture_use::no_such_picture;
pub use effects::receipt::CancelSend;

use crate::cache::NotificationQuota;
use crate::changelog::Log;
use crate::config::TopicStyle;
use crate::model::{Error, Result, UserId};
use crate::store::Database;
use batch::commit::Committer;
use batch::job::{self, Job};
use index::Index;

const QUEUE: usize = 4096;
const LONGEST_REST: Duration = Duration::from_millis(120);

/// One write. It is run several times, and only the last run counts, so it changes nothing but the
/// batch. It checks before it edits, so that a refusal leaves the batch as its neighbours had it.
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
    pub index: Arc<Index>,
    queue: mpsc::Sender<Box<dyn Job>>,
    committer: Arc<Committer>,
    work_left: Arc<Notify>,
}

impl Writer {
    pub fn start(
        database: Arc<Database>,
        log: Log,
        rules: Rules,
        quota: Arc<NotificationQuota>,
    ) -> Self {
        let (queue, jobs) = mpsc::channel(QUEUE);
        let work_left = Arc::new(Notify::new());
        let index = Arc::new(Index::new(database.clone()));
        let backlog = index.backlog.clone();
        let committer =
            Committer::start(database, log, rules, quota, work_left.clone(), backlog, jobs);
        Self { index, queue, committer, work_left }
    }

    /// Returns once the write is durable and this node's caches show it. The write finishes even
    /// if this future is dropped.
    pub async fn run<C: Command>(&self, command: C) -> Result<C::Output> {
        let span = step!("wait for the writer", tidings.command = std::any::type_name::<C>());
        let (job, outcome) = job::new(command, span);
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
        let (job, outcome) = job::new(Nothing, tracing::Span::none());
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
