//! Group commit.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use metrics::counter;
use tokio::sync::Notify;
use tokio::sync::mpsc::Receiver;
use tokio::time::{sleep, timeout};

use super::job::Job;
use super::{Batch, Needs};
use crate::changelog::Log;
use crate::model::{Error, Mark, Result};
use crate::store::{Database, Transaction};

const MAX_BATCH: usize = 256;
/// A network that swallows packets must not stop the writer for good.
const PATIENCE: Duration = Duration::from_mins(1);
/// How long to keep asking whether a commit landed, after its reply was lost.
const INQUIRY: Duration = Duration::from_secs(8);

pub(super) struct Committer {
    pub database: Arc<Database>,
    pub log: Log,
    pub work_left: Arc<Notify>,
}

impl Committer {
    pub async fn run(self, mut queue: Receiver<Box<dyn Job>>) {
        let mut jobs = Vec::new();
        while queue.recv_many(&mut jobs, MAX_BATCH).await > 0 {
            let outcome = self.attempt(&mut jobs).await;
            let blames_one =
                !matches!(outcome, Ok(()) | Err(Error::Unavailable(..) | Error::OutcomeUnknown(_)));
            let retry_singly = blames_one && jobs.len() > 1;
            for mut job in jobs.drain(..) {
                let outcome = if retry_singly {
                    self.attempt(std::slice::from_mut(&mut job)).await
                } else {
                    outcome.clone()
                };
                job.reply(outcome);
            }
        }
    }

    async fn attempt(&self, jobs: &mut [Box<dyn Job>]) -> Result<()> {
        let transaction = AssertUnwindSafe(self.transact(jobs)).catch_unwind().await;
        transaction.unwrap_or_else(|_| Err(Error::internal("a write panicked")))?;
        counter!("tidings_write_batches_total").increment(1);
        counter!("tidings_writes_total").increment(jobs.len() as u64);
        // The write stands even if this fails; requests are then refused until the log is read.
        self.log.catch_up().await.ok();
        Ok(())
    }

    async fn transact(&self, jobs: &mut [Box<dyn Job>]) -> Result<()> {
        let patience = if jobs.iter().any(|job| job.is_long()) { Duration::MAX } else { PATIENCE };
        let silent = |_| Error::NO_ANSWER;
        let Some((transaction, mark)) =
            timeout(patience, self.stage(jobs)).await.map_err(silent)??
        else {
            return Ok(());
        };
        let Err(error) = timeout(patience, transaction.commit()).await.map_err(silent).flatten()
        else {
            return Ok(());
        };
        match timeout(INQUIRY, self.inquire(mark)).await {
            Ok(Some(true)) => Ok(()),
            Ok(Some(false)) => Err(error),
            Ok(None) | Err(_) => Err(Error::OutcomeUnknown(Some(Arc::new(error)))),
        }
    }

    async fn stage(&self, jobs: &mut [Box<dyn Job>]) -> Result<Option<(Transaction, Mark)>> {
        let mut batch = Batch::begin(&self.database).await?;
        let mut needs = Needs::default();
        jobs.iter().for_each(|job| job.foresee(&mut needs));
        batch.prefetch(needs).await?;
        for job in jobs {
            let edits = batch.edits();
            match job.run(&mut batch).await {
                Err(error) if !error.is_refusal() || batch.edits() != edits => return Err(error),
                _ => {}
            }
        }
        if batch.leaves_work {
            // The step that this prompts is queued behind the commit.
            self.work_left.notify_one();
        }
        batch.seal().await
    }

    /// Whether the batch that would have ended at `mark` was committed, if the log still tells.
    async fn inquire(&self, mark: Mark) -> Option<bool> {
        loop {
            let logged = async {
                // Winning the lock proves that the doubtful transaction has ended, one way or the other.
                let transaction = self.database.begin_write().await?;
                transaction.lock_head().await?;
                let batch = transaction.log_from(mark.position, 1).await?.pop();
                let landed = batch.is_some_and(|batch| batch.nonce == mark.nonce);
                let is_certain = landed || transaction.log_start().await? < mark.position;
                Ok(is_certain.then_some(landed))
            };
            match logged.await {
                Ok::<_, Error>(answer) => return answer,
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }
}
