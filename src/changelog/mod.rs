//! Follows the change log, applies it to the caches, and publishes how far it has come.
//!
//! Every node learns of every write this way, its own included, so there is one path to get right.

mod apply;
mod follower;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::task::AbortHandle;

use crate::cache::Caches;
use crate::model::{Change, Error, LogBatch, Mark, Position, Result};
use crate::store::Database;
use follower::Follower;

type Waiter = oneshot::Sender<Result<Mark>>;

/// What has just been applied to the caches.
#[derive(Clone)]
pub enum News {
    Batch(Arc<LogBatch>),
    /// This node fell behind the start of the log.
    Pruned,
    /// The database went back to an earlier state.
    Rewound,
}

/// For a task that has work to do after some changes.
pub struct Watch(broadcast::Receiver<News>);

impl Watch {
    /// Returns once such a change may have come, or after `patience`.
    pub async fn wait_for(&mut self, patience: Duration, is_wanted: fn(&Change) -> bool) {
        let next = async {
            while let Ok(News::Batch(batch)) = self.0.recv().await {
                if batch.changes.iter().any(|it| is_wanted(it) || *it == Change::Reset) {
                    return;
                }
            }
        };
        tokio::time::timeout(patience, next).await.ok();
        // The work that follows covers what has come since.
        self.0 = self.0.resubscribe();
    }
}

struct Status {
    mark: Mark,
    /// Why the last read of the log failed, if it did.
    failure: Option<Error>,
    /// When the log was last read to its end.
    caught_up: Instant,
}

#[derive(Clone)]
pub struct Log {
    status: Arc<RwLock<Status>>,
    waiters: mpsc::UnboundedSender<Waiter>,
    news: broadcast::Sender<News>,
    shared: bool,
    follower: AbortHandle,
}

impl Log {
    /// Follows from the present head or, to judge what a shared tier holds, from the log's start.
    pub async fn follow(database: Arc<Database>, caches: Arc<Caches>) -> Result<Self> {
        let mut mark = Mark::from(&database.log.head().await?);
        if caches.history.is_some() {
            let oldest = database.log.log_from(Position(i64::MIN), 1).await?.pop();
            mark = oldest.map_or(mark, |oldest| oldest.mark(mark.history));
        }
        database.require(mark.position, mark.nonce);
        let status =
            Arc::new(RwLock::new(Status { mark, failure: None, caught_up: Instant::now() }));
        let (waiters, waiting) = mpsc::unbounded_channel();
        let shared = database.is_shared();
        let news = broadcast::Sender::new(1024);
        let follower = tokio::spawn(
            Follower { database, caches, status: status.clone(), news: news.clone() }.run(waiting),
        );
        let log = Self { status, waiters, news, shared, follower: follower.abort_handle() };
        log.catch_up().await?;
        Ok(log)
    }

    pub fn subscribe(&self) -> broadcast::Receiver<News> {
        self.news.subscribe()
    }

    pub fn watch(&self) -> Watch {
        Watch(self.subscribe())
    }

    pub fn stop(&self) {
        self.follower.abort();
    }

    pub fn mark(&self) -> Mark {
        self.status.read().mark
    }

    /// How far behind the database the caches may be.
    pub fn lag(&self) -> Duration {
        self.status.read().caught_up.elapsed()
    }

    /// A mark that covers every write acknowledged so far, by any node. It fails at once while
    /// the database is away.
    pub async fn current_mark(&self) -> Result<Mark> {
        if let Some(failure) = &self.status.read().failure {
            return Err(failure.clone());
        }
        if self.shared { self.catch_up().await } else { Ok(self.mark()) }
    }

    /// Waits for a read of the log that begins after this call. Concurrent callers share one.
    pub async fn catch_up(&self) -> Result<Mark> {
        let (waiter, mark) = oneshot::channel();
        self.waiters.send(waiter).ok();
        mark.await.unwrap_or(Err(Error::Unavailable("the server is shutting down", None)))
    }
}
