//! Group commit.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::telemetry::{self, step};
use futures_util::FutureExt;
use metrics::counter;
use tokio::sync::mpsc::Receiver;
use tokio::sync::{Mutex, MutexGuard, Notify};
use tokio::task::yield_now;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use super::job::Job;
use super::rows::Rows;
use super::seal::Sealed;
use crate::cache::NotificationQuota;
use crate::changelog::Log;
use crate::model::{Error, LogBatch, Result};
use crate::store::{Database, Transaction, is_lost};
use crate::writer::index::backlog::Backlog;
use crate::writer::{Batch, Rules};

const MAX_BATCH: usize = 256;
const LONGEST_GATHERING: Duration = Duration::from_millis(8);
/// Less than any request takes.
const IDLE_TURN: Duration = Duration::from_micros(15);
/// A network that swallows packets must not stop the writer for good.
const PATIENCE: Duration = Duration::from_mins(1);
/// How long to keep asking whether a commit landed, after its reply was lost.
const INQUIRY: Duration = Duration::from_secs(8);

type Jobs = Vec<Box<dyn Job>>;
type Queue<'a> = MutexGuard<'a, Receiver<Box<dyn Job>>>;

/// Two tasks take turns to commit. While one has the head row, the other answers for the last batch
/// and begins the next, so the row is not left idle for those round trips.
pub struct Committer {
    database: Arc<Database>,
    log: Log,
    rules: Rules,
    quota: Arc<NotificationQuota>,
    work_left: Arc<Notify>,
    backlog: Arc<Backlog>,
    queue: Mutex<Receiver<Box<dyn Job>>>,
    /// Held from asking for the head row until the commit is sent. A node that froze while it had
    /// the row and was next in line for it too would hold the others up twice.
    /// It keeps the rows that the last batch left, with that batch's nonce.
    turn: Mutex<(i64, Box<Rows>)>,
}

impl Committer {
    pub fn start(
        database: Arc<Database>,
        log: Log,
        rules: Rules,
        quota: Arc<NotificationQuota>,
        work_left: Arc<Notify>,
        backlog: Arc<Backlog>,
        queue: Receiver<Box<dyn Job>>,
    ) -> Arc<Self> {
        let (queue, turn) = (queue.into(), Mutex::default());
        let committer = Self { database, log, rules, quota, work_left, backlog, queue, turn };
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
            self.backlog.wait_for_room().await;
            gather(&queue).await;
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
        let transaction =
            AssertUnwindSafe(Box::pin(self.transact(jobs, queue))).catch_unwind().await;
        let committed = transaction.unwrap_or_else(|_| Err(Error::internal("a write panicked")))?;
        counter!("tidings_write_batches_total").increment(1);
        counter!("tidings_writes_total").increment(jobs.len() as u64);
        // The write stands even if this fails; requests are then refused until the log is read.
        self.log.catch_up_with(committed).await.ok();
        Ok(())
    }

    /// Returns its entry in the log, if it made one, after the nonce of the entry before.
    async fn transact(
        &self,
        jobs: &mut Jobs,
        queue: Option<Queue<'_>>,
    ) -> Result<Option<(i64, LogBatch)>> {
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
        let (mut batch, (nonce, rows)) = (batch?, std::mem::take(&mut *turn));
        if nonce == batch.head.nonce {
            batch.rows = rows;
        }
        let patience = if jobs.iter().any(|job| job.is_long()) { Duration::MAX } else { PATIENCE };
        let span = telemetry::first_traced(jobs.iter().map(|job| job.span()));
        let Some(sealed) =
            self.within(patience, self.stage(batch, jobs).instrument(span.clone())).await?
        else {
            return Ok(None);
        };
        let Sealed { transaction, entry, follows, rows, unindexed, erased } = sealed;
        *turn = (entry.nonce, rows);
        let kind = if jobs.iter().all(|job| job.is_chore()) { "chores" } else { "requests" };
        counter!("tidings_write_statements_total", "batch" => kind)
            .increment(transaction.statements());
        // Once the commit is on its way, the next batch may wait for the row in the database.
        let commit = self
            .within(patience, transaction.commit().instrument(span.in_scope(|| step!("COMMIT"))));
        drop(span);
        if let (Err(error), ()) = tokio::join!(biased; commit, async { drop(turn) }) {
            match timeout(INQUIRY, self.inquire(&entry)).await {
                Ok(Some(true)) => {}
                Ok(Some(false)) => return Err(error),
                Ok(None) | Err(_) => return Err(Error::OutcomeUnknown(Some(Arc::new(error)))),
            }
        }
        self.backlog.add(unindexed);
        // A log outlives a database that is lost, so `tidings erasures repeat` reads these.
        erased.iter().for_each(|erasure| tracing::info!(target: "erasures", "{erasure}"));
        Ok(Some((follows, entry)))
    }

    /// A transaction that was begun early may have been ended while it waited.
    async fn win_head(&self, early: Option<Transaction>) -> Result<Batch> {
        if let Some(transaction) = early {
            match Batch::begin(transaction, self.rules, self.quota.clone()).await {
                Err(error) if is_lost(&error) => {}
                outcome => return outcome,
            }
        }
        Batch::begin(self.database.begin_write().await?, self.rules, self.quota.clone()).await
    }

    async fn within<T>(
        &self,
        patience: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let work = self.database.unless_moved(timeout(patience, Box::pin(work)));
        work.await.and_then(Result::ok).unwrap_or(Err(Error::NO_ANSWER))
    }

    async fn stage(&self, batch: Batch, jobs: &mut Jobs) -> Result<Option<Sealed>> {
        let mut batch = batch.run(jobs).await?;
        batch.run_deferred().await?;
        if batch.leaves_work {
            // The step that this prompts is queued behind the commit.
            self.work_left.notify_one();
        }
        batch.seal().await
    }

    /// Whether the batch that would have made this entry was committed, if the log still tells.
    async fn inquire(&self, entry: &LogBatch) -> Option<bool> {
        loop {
            let logged = async {
                // Winning the lock proves that the doubtful transaction has ended, one way or the other.
                let transaction = self.database.begin_write().await?;
                transaction.lock_head().await?;
                let batch = transaction.log_from(entry.last, 1).await?.pop();
                let landed = batch.is_some_and(|batch| batch.nonce == entry.nonce);
                let is_certain = landed || transaction.log_start().await? < entry.last;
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

/// On a busy node it lets the requests that have arrived run first, so that their writes share the
/// batch. An idle node has nothing else to run, and does not wait.
async fn gather(queue: &Queue<'_>) {
    let started = Instant::now();
    while queue.len() < MAX_BATCH && started.elapsed() < LONGEST_GATHERING {
        let turn = Instant::now();
        yield_now().await;
        if turn.elapsed() < IDLE_TURN {
            return;
        }
    }
}

fn reply(jobs: Jobs, outcome: &Result<()>) {
    jobs.into_iter().for_each(|job| job.reply(outcome.clone()));
}
