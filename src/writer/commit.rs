//! Group commit.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use metrics::counter;
use tokio::sync::mpsc::Receiver;
use tokio::sync::{Mutex, MutexGuard, Notify};
use tokio::time::{sleep, timeout};

use super::job::Job;
use super::{Batch, Needs, Rules};
use crate::cache::Nudges;
use crate::changelog::Log;
use crate::model::{Error, Mark, Result};
use crate::store::{Database, OpenEras, Transaction, is_lost};

const MAX_BATCH: usize = 256;
/// A network that swallows packets must not stop the writer for good.
const PATIENCE: Duration = Duration::from_mins(1);
/// How long to keep asking whether a commit landed, after its reply was lost.
const INQUIRY: Duration = Duration::from_secs(8);

type Jobs = Vec<Box<dyn Job>>;
type Queue<'a> = MutexGuard<'a, Receiver<Box<dyn Job>>>;

/// Two tasks take turns at it. While one has the head row, the other answers for the last batch
/// and begins the next, so the row is not left idle for those round trips.
pub(super) struct Committer {
    database: Arc<Database>,
    log: Log,
    rules: Rules,
    nudges: Arc<Nudges>,
    work_left: Arc<Notify>,
    queue: Mutex<Receiver<Box<dyn Job>>>,
    /// Held from asking for the head row until the commit is sent. A node that froze while it had
    /// the row and was next in line for it too would hold the others up twice.
    /// It keeps the open eras as of the last batch, with that batch's nonce.
    turn: Mutex<(i64, OpenEras)>,
}

impl Committer {
    pub fn start(
        database: Arc<Database>,
        log: Log,
        rules: Rules,
        nudges: Arc<Nudges>,
        work_left: Arc<Notify>,
        queue: Receiver<Box<dyn Job>>,
    ) -> Arc<Self> {
        let (queue, turn) = (queue.into(), Mutex::default());
        let committer = Self { database, log, rules, nudges, work_left, queue, turn };
        let committer = Arc::new(committer);
        tokio::spawn(committer.clone().run());
        tokio::spawn(committer.clone().run());
        committer
    }

    pub async fn run_alone(self: Arc<Self>, job: Box<dyn Job>) {
        let mut alone = vec![job];
        let outcome = self.attempt(&mut alone, None).await;
        reply(alone, &outcome);
    }

    async fn run(self: Arc<Self>) {
        loop {
            let mut queue = self.queue.lock().await;
            let Some(first) = queue.recv().await else { return };
            let mut jobs = vec![first];
            let outcome = self.attempt(&mut jobs, Some(queue)).await;
            let blames_one =
                !matches!(outcome, Ok(()) | Err(Error::Unavailable(..) | Error::OutcomeUnknown(_)));
            if blames_one && jobs.len() > 1 {
                for job in jobs {
                    self.clone().run_alone(job).await;
                }
            } else {
                reply(jobs, &outcome);
            }
        }
    }

    /// Adds what is waiting in `queue` to the `jobs`.
    async fn attempt(&self, jobs: &mut Jobs, queue: Option<Queue<'_>>) -> Result<()> {
        let transaction = AssertUnwindSafe(self.transact(jobs, queue)).catch_unwind().await;
        transaction.unwrap_or_else(|_| Err(Error::internal("a write panicked")))?;
        counter!("tidings_write_batches_total").increment(1);
        counter!("tidings_writes_total").increment(jobs.len() as u64);
        // The write stands even if this fails; requests are then refused until the log is read.
        self.log.catch_up().await.ok();
        Ok(())
    }

    async fn transact(&self, jobs: &mut Jobs, queue: Option<Queue<'_>>) -> Result<()> {
        // SQLite's transactions lock as they begin, and there is a connection for only one.
        let begins_early = self.database.is_shared() && queue.is_some();
        let early = async {
            begins_early.then_some(())?;
            self.within(PATIENCE, self.database.begin_write()).await.ok()
        };
        let (early, mut turn) = tokio::join!(early, self.turn.lock());
        let batch = self.within(PATIENCE, self.win_head(early)).await;
        // Only now, so that what arrived during the wait goes along, or hears of the failure.
        if let Some(mut queue) = queue {
            jobs.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(MAX_BATCH - 1));
        }
        let (batch, (nonce, eras)) = (batch?, std::mem::take(&mut *turn));
        batch.inherit(nonce, eras);
        let patience = if jobs.iter().any(|job| job.is_long()) { Duration::MAX } else { PATIENCE };
        let Some((transaction, mark)) = self.within(patience, self.stage(batch, jobs)).await?
        else {
            return Ok(());
        };
        *turn = (mark.nonce, transaction.take_open_eras());
        let kind = if jobs.iter().all(|job| job.is_chore()) { "chores" } else { "requests" };
        counter!("tidings_write_statements_total", "batch" => kind)
            .increment(transaction.statements());
        // Once the commit is on its way, the next batch may wait for the row in the database.
        let commit = self.within(patience, transaction.commit());
        let (Err(error), ()) = tokio::join!(biased; commit, async { drop(turn) }) else {
            return Ok(());
        };
        match timeout(INQUIRY, self.inquire(mark)).await {
            Ok(Some(true)) => Ok(()),
            Ok(Some(false)) => Err(error),
            Ok(None) | Err(_) => Err(Error::OutcomeUnknown(Some(Arc::new(error)))),
        }
    }

    /// A transaction that was begun early may have been ended while it waited.
    async fn win_head(&self, early: Option<Transaction>) -> Result<Batch> {
        if let Some(transaction) = early {
            match Batch::begin(transaction, self.rules, self.nudges.clone()).await {
                Err(error) if is_lost(&error) => {}
                outcome => return outcome,
            }
        }
        Batch::begin(self.database.begin_write().await?, self.rules, self.nudges.clone()).await
    }

    async fn within<T>(
        &self,
        patience: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let work = self.database.unless_moved(timeout(patience, Box::pin(work)));
        work.await.and_then(Result::ok).unwrap_or(Err(Error::NO_ANSWER))
    }

    async fn stage(
        &self,
        mut batch: Batch,
        jobs: &mut Jobs,
    ) -> Result<Option<(Transaction, Mark)>> {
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
        batch.tie_loose_ends().await?;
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
                // This waits for a synchronous standby, which may not have the batch yet.
                transaction.commit().await?;
                Ok(is_certain.then_some(landed))
            };
            match self.within(INQUIRY, logged).await {
                Ok(answer) => return answer,
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }
}

fn reply(jobs: Jobs, outcome: &Result<()>) {
    jobs.into_iter().for_each(|job| job.reply(outcome.clone()));
}
