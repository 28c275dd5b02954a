//! The one task that reads the log.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use super::apply::apply;
use super::{News, Status, Waiter};
use crate::cache::Caches;
use crate::model::{Change, Error, LogBatch, Mark, Result};
use crate::store::Database;

/// How long the log goes unread when nobody is waiting for it.
const POLL: Duration = Duration::from_millis(25);
const READ_TIMEOUT: Duration = Duration::from_secs(2);
const BATCHES_PER_READ: u64 = 128;

pub(super) struct Follower {
    pub database: Arc<Database>,
    pub caches: Arc<Caches>,
    pub status: Arc<RwLock<Status>>,
    pub news: tokio::sync::broadcast::Sender<News>,
}

impl Follower {
    pub async fn run(self, mut waiting: UnboundedReceiver<Waiter>) {
        let mut waiters = Vec::new();
        while timeout(POLL, waiting.recv_many(&mut waiters, usize::MAX)).await != Ok(0) {
            let outcome = self.read_to_end().await;
            self.report(outcome.as_ref().err());
            for waiter in waiters.drain(..) {
                waiter.send(outcome.clone()).ok();
            }
        }
    }

    async fn read_to_end(&self) -> Result<Mark> {
        let too_slow = || Error::Unavailable("the database does not answer; retry later", None);
        while !timeout(READ_TIMEOUT, self.read()).await.map_err(|_| too_slow())?? {}
        Ok(self.status.read().mark)
    }

    /// Returns whether it reached the end.
    async fn read(&self) -> Result<bool> {
        let mark = self.status.read().mark;
        let batches = self.database.log.log_from(mark.position, BATCHES_PER_READ).await?;
        let at_end = (batches.len() as u64) < BATCHES_PER_READ;
        let mut batches = batches.into_iter();
        if !batches
            .next()
            .is_some_and(|last| last.last == mark.position && last.nonce == mark.nonce)
        {
            self.start_over(mark).await?;
            return Ok(true);
        }
        batches.for_each(|batch| self.advance(batch));
        Ok(at_end)
    }

    fn advance(&self, batch: LogBatch) {
        let mut history = self.status.read().mark.history;
        for (position, _, change) in batch.events() {
            apply(&self.caches, change);
            if *change == Change::Reset {
                history = position;
            }
        }
        self.status.write().mark =
            Mark { position: batch.last, nonce: batch.nonce, newest: batch.newest, history };
        self.news.send(News::Batch(Arc::new(batch))).ok();
    }

    /// The batch that this node applied last is gone, so nothing cached can be trusted.
    async fn start_over(&self, lost: Mark) -> Result<()> {
        let pruned = self.database.log.log_start().await? > lost.position;
        let mark = Mark::from(&self.database.log.head().await?);
        self.caches.clear();
        self.status.write().mark = mark;
        self.news.send(if pruned { News::Pruned } else { News::Rewound }).ok();
        if pruned {
            tracing::warn!(
                "this node fell behind the start of the change log; its caches were dropped"
            );
        } else {
            tracing::warn!("the database went back to an earlier state; the caches were dropped");
        }
        Ok(())
    }

    fn report(&self, failure: Option<&Error>) {
        let before = std::mem::replace(&mut self.status.write().failure, failure.cloned());
        match (before, failure) {
            (None, Some(failure)) => {
                tracing::error!(error = failure.detail(), "cannot read the change log")
            }
            (Some(_), None) => tracing::info!("the change log can be read again"),
            _ => {}
        }
    }
}
