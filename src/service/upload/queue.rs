//! Who may upload at once, and whose turn it is at the workers.

use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::model::{Error, Result, UserId};

pub(super) const BUSY: Error =
    Error::Unavailable("too many uploads are waiting; retry later", None);

type Turn = tokio::sync::Mutex<()>;

pub(super) struct Queue {
    under_way: Arc<Semaphore>,
    most_per_user: usize,
    turns: Mutex<HashMap<UserId, Weak<Turn>>>,
    pub workers: Arc<Semaphore>,
}

/// One upload's, for as long as it has a temporary file.
pub(super) struct Place {
    /// A user has one place in the queue for the workers, however many they send.
    pub turn: Arc<Turn>,
    _under_way: OwnedSemaphorePermit,
}

impl Queue {
    pub fn new(workers: usize, most_per_user: usize, most: usize) -> Self {
        let [workers, under_way] = [workers, most].map(|it| Arc::new(Semaphore::new(it)));
        Self { under_way, most_per_user, turns: Mutex::default(), workers }
    }

    pub fn join(&self, user: UserId) -> Result<Place> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let known = turns.entry(user).or_default();
        if known.strong_count() >= self.most_per_user {
            return Err(Error::RateLimited("uploads of yours at once", Duration::from_secs(2)));
        }
        let turn = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&turn);
        Ok(Place {
            turn,
            _under_way: self.under_way.clone().try_acquire_owned().map_err(|_| BUSY)?,
        })
    }
}
