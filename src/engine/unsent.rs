//! Counts the bytes of answers, from the first that is written until the last has been sent.

use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::auth::network;
use crate::config::AnswerLimits;

/// Which bound an answer met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overflow {
    Request,
    Address,
    Server,
}

pub struct Unsent {
    per_address: usize,
    per_server: usize,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    total: usize,
    by_address: HashMap<IpAddr, usize>,
}

impl Unsent {
    pub fn new(limits: &AnswerLimits) -> Arc<Self> {
        Arc::new(Self {
            per_address: limits.max_unsent_per_address.as_u64() as usize,
            per_server: limits.max_unsent.as_u64() as usize,
            held: Mutex::default(),
        })
    }

    /// For an answer of at most `limit` bytes. It holds nothing yet.
    pub fn lease(self: &Arc<Self>, address: IpAddr, limit: usize) -> Lease {
        Lease { unsent: self.clone(), address: network(address), bytes: 0, limit }
    }

    pub fn bytes(&self) -> usize {
        self.held.lock().total
    }
}

/// One answer's share. Dropping it gives the share back.
pub struct Lease {
    unsent: Arc<Unsent>,
    address: IpAddr,
    bytes: usize,
    limit: usize,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_large(&self) -> bool {
        self.bytes > AnswerLimits::ORDINARY_BYTES
    }

    /// Grows to `size` and somewhat beyond, so that most writes need not ask.
    pub(super) fn cover(&mut self, size: usize) -> Result<(), Overflow> {
        if size <= self.bytes {
            return Ok(());
        }
        let generous = size + size.clamp(1 << 10, 64 << 10);
        self.resize(generous.min(self.limit).max(size)).or_else(|_| self.resize(size))
    }

    pub(super) fn resize(&mut self, size: usize) -> Result<(), Overflow> {
        if size > self.limit {
            return Err(Overflow::Request);
        }
        let share = |bound| AnswerLimits::share(bound, size);
        let Held { total, by_address } = &mut *self.unsent.held.lock();
        let entry = by_address.entry(self.address);
        let theirs = if let Entry::Occupied(held) = &entry { *held.get() } else { 0 };
        let (theirs, all) = (theirs - self.bytes + size, *total - self.bytes + size);
        if size > self.bytes && theirs > share(self.unsent.per_address) {
            return Err(Overflow::Address);
        }
        if size > self.bytes && all > share(self.unsent.per_server) {
            return Err(Overflow::Server);
        }
        let entry = entry.insert_entry(theirs);
        if theirs == 0 {
            entry.remove();
        }
        (*total, self.bytes) = (all, size);
        Ok(())
    }

    /// Moves the share to a new lease.
    pub(super) fn take(&mut self) -> Self {
        Self { unsent: self.unsent.clone(), bytes: std::mem::take(&mut self.bytes), ..*self }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.resize(0).ok();
        }
    }
}
