//! Holds a batch back until the request that began it has asked for all that it can. Otherwise a
//! page that takes longer to walk than a loader waits would be read in many small statements.

use std::cell::RefCell;
use std::future::poll_fn;
use std::time::Duration;

use async_graphql::dataloader::DataLoader;
use async_graphql::runtime::TokioTimer;
use futures_util::FutureExt;
use futures_util::task::{FutureObj, Spawn, SpawnError};
use tokio::sync::watch;

/// Other requests join the batch meanwhile, so one that is slow must not keep it for long.
const MAX_HOLD: Duration = Duration::from_millis(20);

tokio::task_local! {
    /// Dropping the sender lets the batches go.
    static HOLD: RefCell<Option<watch::Sender<()>>>;
}

/// Runs `work`, letting its batches go whenever it stops without `has_more` to ask for.
pub async fn gathering<F: Future + Unpin>(mut work: F, has_more: impl Fn() -> bool) -> F::Output {
    let work = poll_fn(|cx| {
        let poll = work.poll_unpin(cx);
        if !has_more() {
            HOLD.with(RefCell::take);
        }
        poll
    });
    HOLD.scope(RefCell::default(), work).await
}

pub(super) fn batching<L>(loader: L) -> DataLoader<L> {
    DataLoader::new(loader, Gatherer, TokioTimer::default())
}

struct Gatherer;

impl Spawn for Gatherer {
    fn spawn_obj(&self, batch: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        let hold = HOLD.try_with(|hold| hold.borrow_mut().get_or_insert_default().subscribe());
        tokio::spawn(async move {
            if let Ok(mut hold) = hold {
                tokio::time::timeout(MAX_HOLD, hold.changed()).await.ok();
            }
            batch.await;
        });
        Ok(())
    }
}
