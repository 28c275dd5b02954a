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
use crate::model::{Change, Error, LogBatch, Position, Result, Watermark};
use crate::store::Database;
use follower::{Follower, POLL};

/// A server on SQLite never answers from a read of the log that began longer ago than this, and a
/// command waits as long after its writes. So the server has seen them when the command ends.
const LONGEST_LAG: Duration = POLL.saturating_mul(3);

struct Waiter {
    reply: oneshot::Sender<Result<Watermark>>,
    /// An entry that this node has committed, after the nonce of the one before. It is all that the
    /// waiter needs applied.
    own: Option<Box<(i64, LogBatch)>>,
}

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
    pub async fn wait_for(&mut self, patience: Duration, is_wanted: impl Fn(&Change) -> bool) {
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
    watermark: Watermark,
    /// Why the last read of the log failed, if it did.
    failure: Option<Error>,
    /// When the last read that reached the end of the log began.
    caught_up: Instant,
}

#[derive(Clone)]
pub struct Log {
    status: Arc<RwLock<Status>>,
    waiters: mpsc::UnboundedSender<Waiter>,
    news: broadcast::Sender<News>,
    shared: bool,
    /// Where the log ended when this process began to follow it.
    first: Position,
    follower: AbortHandle,
}

impl Log {
    /// Follows from the present head or, to judge what a shared tier holds, from the log's start.
    pub async fn follow(database: Arc<Database>, caches: Arc<Caches>) -> Result<Self> {
        let mut watermark = Watermark::from(&database.log.head().await?);
        if caches.history.is_some() {
            let oldest = database.log.log_from(Position(i64::MIN), 1).await?.pop();
            watermark = oldest.map_or(watermark, |oldest| oldest.watermark(watermark.history));
        }
        database.require(watermark.position, watermark.nonce);
        let status =
            Arc::new(RwLock::new(Status { watermark, failure: None, caught_up: Instant::now() }));
        let (waiters, waiting) = mpsc::unbounded_channel();
        let shared = database.is_shared();
        let news = broadcast::Sender::new(1024);
        let follower = tokio::spawn(
            Follower { database, caches, status: status.clone(), news: news.clone() }.run(waiting),
        );
        let (first, follower) = (watermark.position, follower.abort_handle());
        let log = Self { status, waiters, news, shared, first, follower };
        log.catch_up().await?;
        Ok(log)
    }

    pub fn subscribe(&self) -> broadcast::Receiver<News> {
        self.news.subscribe()
    }

    pub fn watch(&self) -> Watch {
        Watch(self.subscribe())
    }

    /// Returns once every server is sure to see what this process has written.
    pub async fn stop(&self) {
        self.follower.abort();
        if !self.shared && self.watermark().position != self.first {
            tokio::time::sleep(LONGEST_LAG).await;
        }
    }

    pub fn watermark(&self) -> Watermark {
        self.status.read().watermark
    }

    /// How far behind the database the caches may be.
    pub fn lag(&self) -> Duration {
        self.status.read().caught_up.elapsed()
    }

    /// A watermark that covers every write acknowledged so far, by any node. It fails at once while
    /// the database is away.
    pub async fn current_watermark(&self) -> Result<Watermark> {
        match &*self.status.read() {
            Status { failure: Some(failure), .. } => return Err(failure.clone()),
            Status { watermark, caught_up, .. }
                if !self.shared && caught_up.elapsed() < LONGEST_LAG =>
            {
                return Ok(*watermark);
            }
            _ => {}
        }
        self.catch_up().await
    }

    /// Returns once every later request is sure to see what SQL has shown so far. On a database
    /// server, each of those reads the log itself.
    pub async fn acknowledge_reads(&self) -> Result<()> {
        if self.shared { Ok(()) } else { self.catch_up().await.map(drop) }
    }

    /// Waits for a read of the log that begins after this call. Concurrent callers share one.
    pub async fn catch_up(&self) -> Result<Watermark> {
        self.catch_up_with(None).await
    }

    /// For a writer. On SQLite its own entry is applied without being read back. Another database may
    /// have lost it in a failover, and is read for each request anyway.
    pub async fn catch_up_with(&self, own: Option<(i64, LogBatch)>) -> Result<Watermark> {
        let (reply, watermark) = oneshot::channel();
        self.waiters.send(Waiter { reply, own: own.filter(|_| !self.shared).map(Box::new) }).ok();
        watermark.await.unwrap_or(Err(Error::Unavailable("the server is shutting down", None)))
    }
}
