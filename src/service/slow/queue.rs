//! Where slow reads take turns: searches, long skips, rankings, downloads, and the parsing of
//! large queries.
//!
//! The queue has connections of its own, so cache fills never queue behind it. A caller has one
//! place in its queue however much they ask for, and after a turn that kept others waiting they
//! sit out for as long, so callers share its time.

use std::net::IpAddr;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crate::telemetry::{self, step};
use foldhash::HashMap;
use metrics::counter;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use crate::model::{Error, Result, UserId};
use crate::store::SlowConnection;

const PATIENCE: Duration = Duration::from_secs(5);
/// Without a limit, one caller's waiting requests could take all of `--max-requests`.
const MAX_WAITING: usize = 32;

/// Whom work is charged to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Payer {
    User(UserId),
    Address(IpAddr),
}

type Place = tokio::sync::Mutex<()>;
type Idle = Arc<Mutex<Vec<Arc<SlowConnection>>>>;

pub struct SlowQueue {
    /// A permit for every idle connection.
    turns: Arc<Semaphore>,
    idle: Idle,
    /// Every waiting request holds a clone, so the strong count is their number.
    waiters: Arc<()>,
    places: Mutex<HashMap<Payer, Weak<Place>>>,
}

/// Dropping it gives the connection back.
struct Turn {
    connection: Arc<SlowConnection>,
    idle: Idle,
    _permit: OwnedSemaphorePermit,
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.idle.lock().push(self.connection.clone());
    }
}

impl SlowQueue {
    pub fn new(connections: Vec<Arc<SlowConnection>>) -> Self {
        let turns = Arc::new(Semaphore::new(connections.len()));
        Self {
            turns,
            idle: Arc::new(connections.into()),
            waiters: Arc::default(),
            places: Mutex::default(),
        }
    }

    /// Work with no payer is for everyone. If this future is dropped, the statements of `work` are
    /// stopped, and it keeps its turn until they have.
    pub async fn run<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        payer: Option<Payer>,
        work: impl FnOnce(Arc<SlowConnection>) -> F,
    ) -> Result<T> {
        let place = payer.map(|it| self.place(it)).unwrap_or_default();
        if Arc::strong_count(&place) > MAX_WAITING {
            counter!("tidings_slow_reads_refused_total").increment(1);
            let what = "of your searches and other slow reads are waiting";
            return Err(Error::RateLimited(what, Duration::from_secs(1)));
        }
        let place = place.lock_owned().await;
        let Ok(Some(turn)) =
            timeout(PATIENCE, self.turn()).instrument(step!("wait for a slow read")).await
        else {
            counter!("tidings_slow_reads_refused_total").increment(1);
            return Err(Error::OVERLOADED);
        };
        counter!("tidings_slow_reads_total").increment(1);
        let (turns, (mut reply, outcome)) = (self.turns.clone(), oneshot::channel());
        let mut work = Box::pin(work(turn.connection.clone()).instrument(telemetry::current()));
        tokio::spawn(async move {
            let started = Instant::now();
            tokio::select! {
                outcome = &mut work => drop(reply.send(outcome)),
                () = reply.closed() => turn.connection.stop(work).await,
            }
            drop(turn);
            if turns.available_permits() == 0 {
                sleep(started.elapsed()).await;
            }
            drop(place);
        });
        outcome.await.map_err(Error::internal)?
    }

    /// How many callers are waiting for a connection.
    pub fn waiting(&self) -> usize {
        Arc::strong_count(&self.waiters) - 1
    }

    async fn turn(&self) -> Option<Turn> {
        let _waiting = self.waiters.clone();
        let permit = self.turns.clone().acquire_owned().await.ok()?;
        let connection = self.idle.lock().pop()?;
        Some(Turn { connection, idle: self.idle.clone(), _permit: permit })
    }

    fn place(&self, payer: Payer) -> Arc<Place> {
        let mut places = self.places.lock();
        if places.len() == places.capacity() {
            places.retain(|_, place| place.strong_count() > 0);
        }
        let known = places.entry(payer).or_default();
        let place = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&place);
        place
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use futures_util::poll;
    use tempfile::TempDir;

    use super::*;
    use crate::store::{Access, Database};

    const RUDE: Option<Payer> = Some(Payer::User(UserId(1)));
    const POLITE: Option<Payer> = Some(Payer::User(UserId(2)));

    async fn queue_of_one(folder: &TempDir) -> SlowQueue {
        let url = format!("sqlite://{}/tidings.db", folder.path().display()).parse().unwrap();
        SlowQueue::new(Database::open(&url, &[], 1, Access::Migrate).await.unwrap().slow)
    }

    #[tokio::test]
    async fn a_caller_who_asks_for_much_holds_another_up_by_one_turn() {
        let folder = TempDir::new().unwrap();
        let (queue, order) = (queue_of_one(&folder).await, Arc::new(Mutex::new(Vec::new())));
        let ask = |payer| {
            let order = order.clone();
            queue.run(payer, move |_| async move {
                order.lock().push(payer == POLITE);
                Ok(())
            })
        };

        join_all([RUDE, RUDE, RUDE, POLITE].map(ask)).await;

        assert_eq!(*order.lock(), [false, true, false, false]);
    }

    #[tokio::test]
    async fn one_caller_can_have_only_so_many_waiting() {
        let folder = TempDir::new().unwrap();
        let queue = queue_of_one(&folder).await;
        let payers = [[RUDE; MAX_WAITING + 1].as_slice(), &[POLITE]].concat();

        let outcomes = join_all(payers.iter().map(|&it| queue.run(it, |_| async { Ok(()) }))).await;

        let refused = outcomes.iter().map(|it| matches!(it, Err(Error::RateLimited(..))));
        assert!(refused.eq((0..payers.len()).map(|at| at == MAX_WAITING)));
    }

    #[tokio::test]
    async fn work_that_cannot_be_stopped_keeps_its_turn_and_others_hear_of_overload() {
        let folder = TempDir::new().unwrap();
        let (queue, (finish, finished)) = (queue_of_one(&folder).await, oneshot::channel::<()>());
        let mut abandoned = Box::pin(queue.run(RUDE, |_| async { Ok(finished.await) }));
        assert!(poll!(&mut abandoned).is_pending());
        drop(abandoned);

        let refusal = queue.run(POLITE, |_| async { Ok(()) }).await.unwrap_err();
        assert!(refusal.to_string().contains("overloaded"));
        finish.send(()).unwrap();
        queue.run(POLITE, |_| async { Ok(()) }).await.unwrap();
    }
}
