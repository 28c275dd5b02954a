//! Where slow reads take turns: searches, long skips and trends.
//!
//! The lane has a share of the connections, so cache fills never queue behind it. A caller has one
//! place in its queue however much they ask for, so callers are served in rotation.

use std::net::IpAddr;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use metrics::counter;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::model::{Error, Result, UserId};

/// One in this many connections, and at least one.
const SHARE: usize = 4;

/// Whom work is charged to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Payer {
    User(UserId),
    Address(IpAddr),
}

type Place = tokio::sync::Mutex<()>;

pub struct Lane {
    turns: Arc<Semaphore>,
    places: Mutex<HashMap<Payer, Weak<Place>>>,
}

impl Lane {
    pub fn new(connections: usize) -> Self {
        let turns = Arc::new(Semaphore::new((connections / SHARE).max(1)));
        Self { turns, places: Mutex::default() }
    }

    /// Dropping a query does not stop it, so `work` runs to its end and keeps its turn until then,
    /// whatever becomes of the request.
    pub async fn run<T: Send + 'static>(
        &self,
        payer: Payer,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let place = self.place(payer).lock_owned().await;
        let turn = self.turns.clone().acquire_owned().await.map_err(Error::internal)?;
        counter!("tidings_slow_reads_total").increment(1);
        let work = tokio::spawn(async move {
            let _held = (place, turn);
            work.await
        });
        work.await.map_err(Error::internal)?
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
    use tokio::sync::oneshot;

    use super::*;

    const RUDE: Payer = Payer::User(UserId(1));
    const POLITE: Payer = Payer::User(UserId(2));

    #[tokio::test]
    async fn a_caller_who_asks_for_much_holds_another_up_by_one_turn() {
        let (lane, order) = (Lane::new(1), Arc::new(Mutex::new(Vec::new())));
        let ask = |payer| {
            let order = order.clone();
            lane.run(payer, async move { Ok(order.lock().push(payer == POLITE)) })
        };

        join_all([RUDE, RUDE, RUDE, POLITE].map(ask)).await;

        assert_eq!(*order.lock(), [false, true, false, false]);
    }

    #[tokio::test]
    async fn work_keeps_its_turn_after_its_request_has_ended() {
        let (lane, (finish, finished)) = (Lane::new(1), oneshot::channel::<()>());
        let mut abandoned = Box::pin(lane.run(RUDE, async { Ok(finished.await) }));
        assert!(poll!(&mut abandoned).is_pending());
        drop(abandoned);

        assert_eq!(lane.turns.available_permits(), 0);
        finish.send(()).unwrap();
        lane.run(POLITE, async { Ok(()) }).await.unwrap();
    }
}
