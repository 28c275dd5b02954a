//! Holds a batch back until the request that began it has asked for all that it can. Otherwise a
//! page that takes longer to walk than a loader waits would be read in many small statements.

use std::cell::RefCell;
use std::time::Duration;

use async_graphql::dataloader::DataLoader;
use async_graphql::runtime::TokioTimer;
use futures_util::task::{FutureObj, Spawn, SpawnError};
use tokio::sync::watch;

/// Other requests join the batch meanwhile, so one that is slow must not keep it for long.
const MAX_HOLD: Duration = Duration::from_millis(20);

tokio::task_local! {
    static HOLD: RefCell<Hold>;
}

/// The batches that one request has begun. Dropping it lets them go.
#[derive(Default)]
pub struct Hold(Option<watch::Sender<()>>);

impl Hold {
    /// Holds any batch that `work` begins.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        HOLD.sync_scope(RefCell::new(std::mem::take(self)), || {
            let outcome = work();
            *self = HOLD.with(RefCell::take);
            outcome
        })
    }

    pub fn release(&mut self) {
        self.0 = None;
    }
}

pub(super) fn batching<L>(loader: L) -> DataLoader<L> {
    DataLoader::new(loader, Gatherer, TokioTimer::default())
}

struct Gatherer;

impl Spawn for Gatherer {
    fn spawn_obj(&self, batch: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        let hold = HOLD.try_with(|hold| hold.borrow_mut().0.get_or_insert_default().subscribe());
        tokio::spawn(async move {
            if let Ok(mut hold) = hold {
                tokio::time::timeout(MAX_HOLD, hold.changed()).await.ok();
            }
            batch.await;
        });
        Ok(())
    }
}
