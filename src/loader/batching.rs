//! How dataloaders gather their batches. Each request has dataloaders of its own, so a miss takes
//! no lock that all requests share, and they dispatch when the request has nothing else to run.

use std::any::Any;
use std::cell::RefCell;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::telemetry;
use async_graphql::dataloader::{DataLoader, HashMapCache};
use async_graphql::runtime::Timer;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use futures_util::task::{FutureObj, Spawn, SpawnError};
use tokio::task::JoinHandle;
use tracing::Instrument;

use super::charge::{LoadBudget, METER, Meter, Metered};

/// More than there are dataloaders of any one type. It bounds the results that fields share.
const MAX_KEPT_OF_A_TYPE: usize = 8;

tokio::task_local! {
    static BATCHES: RefCell<Batches>;
}

pub(super) type RequestLoader<S> = DataLoader<Metered<S>, HashMapCache>;

/// The running request's dataloader over `source`, which remembers what it has loaded.
pub(super) fn request_loader<S>(source: &S) -> Arc<RequestLoader<S>>
where
    S: Clone + PartialEq + Send + Sync + 'static,
{
    Batches::kept(
        |loader: &RequestLoader<S>| loader.loader().0 == *source,
        || DataLoader::with_cache(Metered(source.clone()), Gatherer, Gatherer, HashMapCache::new()),
    )
}

/// One request's batches. They run in rounds, so that the statements that a request takes do not
/// depend on which batch is answered first.
#[derive(Default)]
pub struct Batches {
    kept: Vec<Arc<dyn Any + Send + Sync>>,
    gathered: Vec<FutureObj<'static, ()>>,
    /// Tasks, so that a client who stops reading holds no connection and no claim on a cache.
    running: Vec<JoinHandle<()>>,
    expects_more: bool,
    is_stream: bool,
    wide_scans: usize,
    budget: Option<Arc<LoadBudget>>,
    /// Made for the first batch. A warm page needs none.
    meter: Option<Arc<Meter>>,
}

impl Batches {
    pub fn charged_to(budget: &Arc<LoadBudget>) -> Self {
        Self { budget: Some(budget.clone()), ..Self::default() }
    }

    /// A stream may wait for days, so it keeps nothing once it waits for something else than a batch.
    pub fn of_a_stream(self) -> Self {
        Self { is_stream: true, ..self }
    }

    /// For a part of the running request. What that loads is kept and charged only until it ends.
    pub fn apart() -> Self {
        let whole = Self::with(Self::meter).flatten();
        Self { meter: whole.map(|meter| meter.part()), ..Self::default() }
    }

    pub fn run<F: Future + Unpin>(mut self, mut work: F) -> impl Future<Output = F::Output> {
        poll_fn(move |cx| self.poll(cx, &mut work))
    }

    /// What the running request keeps that `is_wanted`, or else a new one that it then keeps.
    pub fn kept<T>(is_wanted: impl Fn(&T) -> bool, new: impl Fn() -> T) -> Arc<T>
    where
        T: Send + Sync + 'static,
    {
        let find_or_add = |Self { kept, .. }: &mut Self| {
            let found = kept.iter().find(|it| it.downcast_ref().is_some_and(&is_wanted));
            found.and_then(|it| it.clone().downcast().ok()).unwrap_or_else(|| {
                let new = Arc::new(new());
                if kept.iter().filter(|it| it.is::<T>()).count() < MAX_KEPT_OF_A_TYPE {
                    kept.push(new.clone());
                }
                new
            })
        };
        Self::with(find_or_add).unwrap_or_else(|| Arc::new(new()))
    }

    /// Counts a scan of many rows, and says how many the running request has had with it.
    pub fn count_wide_scan() -> usize {
        let count = |batches: &mut Self| {
            batches.wide_scans += 1;
            batches.wide_scans
        };
        Self::with(count).unwrap_or(1)
    }

    /// For a request that moves to a later view: what it has loaded is out of date.
    pub fn forget() {
        Self::with(|batches| {
            batches.kept.clear();
            // A stream has no end, so its steps are charged one by one.
            batches.meter.take_if(|_| batches.is_stream);
        });
    }

    /// For a request that stops only to give other tasks a turn: its batches go on gathering.
    pub fn expect_more() {
        Self::with(|batches| batches.expects_more = true);
    }

    /// None outside a request.
    fn with<T>(act: impl FnOnce(&mut Self) -> T) -> Option<T> {
        BATCHES.try_with(|batches| act(&mut batches.borrow_mut())).ok()
    }

    fn meter(&mut self) -> Option<Arc<Meter>> {
        self.meter = self.meter.take().or_else(|| self.budget.clone().map(Meter::new));
        self.meter.clone()
    }

    fn poll<F: Future + Unpin>(&mut self, cx: &mut Context, work: &mut F) -> Poll<F::Output> {
        self.running.retain_mut(|batch| batch.poll_unpin(cx).is_pending());
        let polled = BATCHES.sync_scope(RefCell::new(std::mem::take(self)), || {
            let polled = work.poll_unpin(cx);
            *self = BATCHES.with(RefCell::take);
            polled
        });
        let is_idle = !std::mem::take(&mut self.expects_more) && self.running.is_empty();
        // A stream may have begun to load for its next event.
        if polled.is_ready() || is_idle {
            for batch in std::mem::take(&mut self.gathered) {
                let charged = METER.scope(self.meter(), batch.instrument(telemetry::current()));
                self.running.push(tokio::spawn(charged));
            }
            if polled.is_pending() && !self.running.is_empty() {
                // To be woken by the end of the round, which its last answer comes before.
                cx.waker().wake_by_ref();
            } else if self.is_stream {
                self.kept.clear();
            }
        }
        polled
    }
}

struct Gatherer;

impl Spawn for Gatherer {
    fn spawn_obj(&self, batch: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        match BATCHES.try_with(|_| ()) {
            Ok(()) => BATCHES.with(|batches| batches.borrow_mut().gathered.push(batch)),
            Err(_outside_a_request) => drop(tokio::spawn(batch)),
        }
        Ok(())
    }
}

/// The waiting has been done by the time that the loader would wait.
impl Timer for Gatherer {
    fn delay(&self, _: std::time::Duration) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }
}
