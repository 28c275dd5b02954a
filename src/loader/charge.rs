//! What a request loads is charged to it. Every dataloader reads through `Metered`, so that none
//! can forget. What is found in a cache takes no more memory, and is free.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::telemetry::step;
use async_graphql::dataloader::Loader;
use metrics::counter;
use parking_lot::Mutex;
use tracing::Instrument;

use crate::config::LoadLimits;
use crate::model::{Error, Result};

/// This much of each request is not counted against the server's bound, so that heavy requests
/// cannot shut out ordinary ones.
const ORDINARY_BYTES: usize = 1 << 20;
/// What a step after the first should come to.
pub(super) const STEP_BYTES: usize = 8 << 20;
const SERVER_IS_FULL: Error = Error::Unavailable(
    "the server is overloaded: its requests have loaded too much; retry later (--max-loaded)",
    None,
);

tokio::task_local! {
    /// Who pays for the running batch.
    pub(super) static METER: Option<Arc<Meter>>;
}

/// What all running requests have loaded.
pub struct LoadBudget {
    per_request: usize,
    per_server: usize,
    held: AtomicUsize,
}

impl LoadBudget {
    pub fn new(limits: &LoadLimits) -> Arc<Self> {
        Arc::new(Self {
            per_request: limits.max_loaded_per_request.as_u64() as usize,
            per_server: limits.max_loaded.as_u64() as usize,
            held: 0.into(),
        })
    }

    /// Raises one request's total.
    fn grow(&self, from: usize, to: usize) -> Result<()> {
        let refuse = |flag: &'static str, error| {
            counter!("tidings_responses_refused_total", "limit" => flag).increment(1);
            Err(error)
        };
        if to > self.per_request {
            let (flag, limit) = ("max-loaded-per-request", self.per_request);
            let problem = format!(
                "the request loads too much, so ask for less at once; the limit is {limit} bytes"
            );
            return refuse(flag, Error::OverLimit(flag, problem.into()));
        }
        let more = beyond_ordinary(to) - beyond_ordinary(from);
        if more > 0 && self.held.fetch_add(more, Relaxed) + more > self.per_server {
            self.held.fetch_sub(more, Relaxed);
            return refuse("max-loaded", SERVER_IS_FULL);
        }
        Ok(())
    }

    fn shrink(&self, from: usize, to: usize) {
        self.held.fetch_sub(beyond_ordinary(from) - beyond_ordinary(to), Relaxed);
    }
}

fn beyond_ordinary(bytes: usize) -> usize {
    bytes.saturating_sub(ORDINARY_BYTES)
}

/// One request's total.
#[derive(Default)]
struct Account {
    bytes: usize,
    /// Once it has been refused, it loads nothing more.
    refusal: Option<Error>,
}

/// The charges of a request, or of a part of one. Dropping it gives them back.
pub(super) struct Meter {
    budget: Arc<LoadBudget>,
    account: Arc<Mutex<Account>>,
    own_bytes: AtomicUsize,
}

impl Meter {
    pub fn new(budget: Arc<LoadBudget>) -> Arc<Self> {
        Arc::new(Self { budget, account: Arc::default(), own_bytes: 0.into() })
    }

    /// For a part of the same request.
    pub fn part(&self) -> Arc<Self> {
        let (budget, account) = (self.budget.clone(), self.account.clone());
        Arc::new(Self { budget, account, own_bytes: 0.into() })
    }

    fn charge(&self, bytes: usize) -> Result<()> {
        let mut account = self.account.lock();
        let total = account.bytes.saturating_add(bytes);
        if account.refusal.is_none() {
            account.refusal = self.budget.grow(account.bytes, total).err();
        }
        account.refusal.clone().map_or(Ok(()), Err)?;
        account.bytes = total;
        self.own_bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let mut account = self.account.lock();
        let rest = account.bytes - *self.own_bytes.get_mut();
        self.budget.shrink(account.bytes, rest);
        account.bytes = rest;
    }
}

/// Charges the request whose batch is running, if there is one.
pub(super) fn charge(bytes: usize) -> Result<()> {
    let meter = METER.try_with(Clone::clone).ok().flatten();
    meter.map_or(Ok(()), |meter| meter.charge(bytes))
}

/// What a dataloader reads from.
pub(super) trait Source<K>: Send + Sync + 'static {
    type Value: Clone + Send + Sync + 'static;

    /// What traces call it.
    fn name(&self) -> &'static str {
        let key = std::any::type_name::<K>().split('<').next().unwrap_or_default();
        key.rsplit("::").next().unwrap_or(key)
    }

    /// How many keys may be read before anything is known of their values' sizes.
    fn first_step(&self) -> usize;

    /// The memory that a value holds beyond its own size.
    fn heap_bytes(value: &Self::Value) -> usize;

    fn read(&self, keys: &[K]) -> impl Future<Output = Result<HashMap<K, Self::Value>>> + Send;
}

/// Reads a batch in steps, and charges for each before it takes the next. A batch's keys are in
/// random order, so the first steps are a fair sample of the rest.
pub(super) struct Metered<S>(pub S);

impl<K, S> Loader<K> for Metered<S>
where
    K: Clone + Eq + Hash + Send + Sync + 'static,
    S: Source<K>,
{
    type Value = S::Value;
    type Error = Error;

    async fn load(&self, keys: &[K]) -> Result<HashMap<K, S::Value>> {
        // A request that has been refused stops here.
        charge(0)?;
        let (mut found, mut rest, mut step) = (HashMap::new(), keys, self.0.first_step());
        while !rest.is_empty() {
            let (now, later) = rest.split_at(step.clamp(1, rest.len()));
            let span = step!(
                "load",
                otel.name = format!("load {}", self.0.name()),
                tidings.keys = now.len() as i64
            );
            let read = self.0.read(now).instrument(span).await?;
            let bytes = read.values().map(S::heap_bytes).sum::<usize>()
                + now.len() * size_of::<(K, S::Value)>();
            charge(bytes)?;
            found.extend(read);
            (rest, step) = (later, STEP_BYTES / (bytes / now.len() + 1));
        }
        Ok(found)
    }
}
