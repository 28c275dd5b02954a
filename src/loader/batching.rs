//! How every dataloader gathers its batches. One waits a moment for keys, and then for as long as
//! the request that began it is still asking. Otherwise a page that takes longer to walk than that
//! moment would be read in many small statements.

use std::cell::RefCell;
use std::time::Duration;

use async_graphql::dataloader::DataLoader;
use async_graphql::runtime::Timer;
use futures_util::future::{BoxFuture, ready};
use futures_util::task::{FutureObj, Spawn, SpawnError};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// Long enough to hand the last batch to all who waited for it, which is slow in a debug build.
const MOMENT: Duration = Duration::from_millis(if cfg!(debug_assertions) { 5 } else { 1 });
/// Other requests join the batch meanwhile, so one that is slow must not keep it for long. A build
/// that is not optimised takes some twenty times as long to walk the same page.
const MAX_HOLD: Duration = Duration::from_millis(if cfg!(debug_assertions) { 400 } else { 20 });

tokio::task_local! {
    static HOLD: RefCell<Hold>;
}

pub(super) fn batching<L>(loader: L) -> DataLoader<L> {
    DataLoader::new(loader, Gatherer, Gatherer)
}

/// Whether one request is asking, once it has begun a batch that wants to know.
#[derive(Default)]
pub struct Hold(Option<watch::Sender<bool>>);

impl Hold {
    /// Holds the request's batches, and any that `work` begins, until `release`.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.set(true);
        HOLD.sync_scope(RefCell::new(std::mem::take(self)), || {
            let outcome = work();
            *self = HOLD.with(RefCell::take);
            outcome
        })
    }

    pub fn release(&self) {
        self.set(false);
    }

    fn set(&self, is_asking: bool) {
        self.0.iter().for_each(|sender| _ = sender.send_replace(is_asking));
    }

    fn watch(&mut self) -> watch::Receiver<bool> {
        self.0.get_or_insert_with(|| watch::Sender::new(true)).subscribe()
    }
}

struct Gatherer;

impl Spawn for Gatherer {
    fn spawn_obj(&self, batch: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        let hold = HOLD.try_with(|hold| hold.borrow_mut().watch());
        tokio::spawn(async move {
            sleep(MOMENT).await;
            if let Ok(mut hold) = hold {
                timeout(MAX_HOLD, hold.wait_for(|is_asking| !is_asking)).await.ok();
            }
            batch.await;
        });
        Ok(())
    }
}

/// The waiting has been done by the time that the loader would wait.
impl Timer for Gatherer {
    fn delay(&self, _: Duration) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }
}
