//! One quick_cache, used so that a slow fill can never overwrite a newer change.
//!
//! A fill claims its keys before it reads. A change to a claimed key cancels the claim, so that
//! what was read is handed to those who asked before the change, but is not kept.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use metrics::{Counter, counter};
use parking_lot::Mutex;
use quick_cache::sync::{Cache, GuardResult};
use quick_cache::{Lifecycle, OptionsBuilder, Weighter};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::History;
use super::weight::Weigh;
use crate::model::Result;

pub trait Value: Weigh + Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<V: Weigh + Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Value for V {}

pub trait Key: Value + Eq + Hash {}
impl<K: Value + Eq + Hash> Key for K {}

/// What a read found. `None` is cached as "does not exist"; a key left out is not cached at all.
pub type Fetched<K, V> = HashMap<K, Option<V>>;

pub struct Layer<K, V> {
    name: &'static str,
    cache: Cache<K, Option<V>, Bytes, foldhash::quality::RandomState, CountEvictions>,
    history: Option<Arc<History>>,
    /// Hits, and misses.
    lookups: [AtomicU64; 2],
    /// The keys filled during the present read of the log, and during the one before.
    unconfirmed: Mutex<[Vec<K>; 2]>,
}

/// What is done to every layer alike.
pub trait AnyLayer {
    fn clear(&self);

    /// The log has been read to its end, so it accounts for the fills from before that read.
    fn confirm_fills(&self);

    /// A recent fill may have read a commit that the log has not shown yet. If the database then
    /// fails over to a copy without it, the log never will, and nothing else would notice.
    fn forget_unconfirmed_fills(&self);

    fn usage(&self) -> Usage;
}

pub struct Usage {
    pub name: &'static str,
    pub hits: u64,
    pub misses: u64,
    pub items: usize,
    pub bytes: u64,
}

/// quick_cache refuses an item that comes near the size of a shard.
const MIN_SHARD_BYTES: u64 = 2 << 20;
const MAX_SHARDS: u64 = 64;
const TYPICAL_ITEM_BYTES: u64 = 512;

impl<K: Key, V: Value> Layer<K, V> {
    pub fn new(name: &'static str, bytes: u64, history: Option<Arc<History>>) -> Self {
        let options = OptionsBuilder::new()
            .weight_capacity(bytes)
            .estimated_items_capacity((bytes / TYPICAL_ITEM_BYTES).clamp(1, 1 << 24) as usize)
            .shards(1 << (bytes / MIN_SHARD_BYTES).clamp(1, MAX_SHARDS).ilog2())
            .build()
            .expect("every option is set and in range");
        let evictions = CountEvictions(counter!("tidings_cache_evictions_total", "cache" => name));
        let cache = Cache::with_options(options, Bytes, Default::default(), evictions);
        Self { name, cache, history, lookups: Default::default(), unconfirmed: Mutex::default() }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The outer `None` is a miss; the inner one is a cached "does not exist".
    pub fn get(&self, key: &K) -> Option<Option<V>> {
        self.cache.get(key)
    }

    /// For a reader to call, since one miss takes several looks at the cache.
    pub fn count(&self, hits: usize, misses: usize) {
        for (total, count) in self.lookups.iter().zip([hits, misses]).filter(|it| it.1 > 0) {
            total.fetch_add(count as u64, Relaxed);
        }
    }

    /// Unlike `get`, this does not count as a use.
    pub fn holds(&self, key: &K) -> bool {
        self.cache.contains_key(key)
    }

    /// Whether a fill would have to evict something.
    pub fn is_full(&self) -> bool {
        self.cache.weight() >= self.cache.capacity() / 10 * 9
    }

    /// Replaces a cached value with what `change` makes of it, or else forgets the key. Only the
    /// log's follower may call this, since the read and the write are separate steps.
    pub fn update(&self, key: K, change: impl FnOnce(&V) -> Option<V>) {
        self.history.iter().for_each(|history| history.touch(self.name, &key));
        match self.cache.peek(&key).flatten().and_then(|old| change(&old)) {
            Some(new) => self.cache.insert(key, Some(new)),
            None => drop(self.cache.remove(&key)),
        }
    }

    pub fn forget(&self, key: &K) {
        self.update(key.clone(), |_| None);
    }

    /// Finds `keys`, reading each once however many callers want it.
    pub async fn fill<F>(&self, keys: &[K], read: impl Fn(Vec<K>) -> F) -> Result<Fetched<K, V>>
    where
        F: Future<Output = Result<Fetched<K, V>>>,
    {
        let mut found = HashMap::with_capacity(keys.len());
        let busy = self.fill_unclaimed(keys, &read, &mut found).await?;
        // Waiting while holding a claim could deadlock with a fill that waits for us.
        let mut cancelled = Vec::new();
        for key in busy {
            match self.cache.get_value_or_guard_async(&key).await {
                Ok(value) => drop(found.insert(key, value)),
                Err(_claim) => cancelled.push(key),
            }
        }
        let busy_again = self.fill_unclaimed(&cancelled, &read, &mut found).await?;
        if !busy_again.is_empty() {
            found.extend(read(busy_again).await?);
        }
        Ok(found)
    }

    /// Returns the keys that another fill has claimed.
    async fn fill_unclaimed<F>(
        &self,
        keys: &[K],
        read: impl Fn(Vec<K>) -> F,
        found: &mut Fetched<K, V>,
    ) -> Result<Vec<K>>
    where
        F: Future<Output = Result<Fetched<K, V>>>,
    {
        let (mut claims, mut busy) = (Vec::new(), Vec::new());
        for key in keys {
            match self.cache.get_value_or_guard(key, Some(Duration::ZERO)) {
                GuardResult::Value(value) => drop(found.insert(key.clone(), value)),
                GuardResult::Guard(claim) => claims.push((key, claim)),
                GuardResult::Timeout => busy.push(key.clone()),
            }
        }
        if !claims.is_empty() {
            let fetched = read(claims.iter().map(|&(key, _)| key.clone()).collect()).await?;
            self.unconfirmed.lock()[0].extend(fetched.keys().cloned());
            for (key, claim) in claims {
                if let Some(value) = fetched.get(key) {
                    claim.insert(value.clone()).ok();
                }
            }
            found.extend(fetched);
        }
        Ok(busy)
    }
}

impl<K: Key, V: Value> AnyLayer for Layer<K, V> {
    fn clear(&self) {
        self.cache.clear();
    }

    fn confirm_fills(&self) {
        let [present, previous] = &mut *self.unconfirmed.lock();
        *previous = std::mem::take(present);
    }

    fn forget_unconfirmed_fills(&self) {
        let keys = std::mem::take(&mut *self.unconfirmed.lock());
        keys.iter().flatten().for_each(|key| self.forget(key));
    }

    fn usage(&self) -> Usage {
        let cache = &self.cache;
        Usage {
            name: self.name,
            hits: self.lookups[0].load(Relaxed),
            misses: self.lookups[1].load(Relaxed),
            items: cache.len(),
            bytes: cache.weight(),
        }
    }
}

#[derive(Clone)]
struct Bytes;

/// quick_cache's own links, hash slot and share of ghost entries.
const BOOKKEEPING_BYTES: usize = 64;

impl<K: Weigh, V: Weigh> Weighter<K, Option<V>> for Bytes {
    fn weight(&self, key: &K, value: &Option<V>) -> u64 {
        let heap = key.heap_bytes() + value.as_ref().map_or(0, V::heap_bytes);
        (BOOKKEEPING_BYTES + size_of::<(K, Option<V>)>() + heap) as u64
    }
}

#[derive(Clone)]
struct CountEvictions(Counter);

impl<K, V> Lifecycle<K, V> for CountEvictions {
    type RequestState = ();

    /// `on_evict` is called for a value that is replaced too.
    fn before_evict(&self, (): &mut (), _: &K, _: &mut V) {
        self.0.increment(1);
    }
}
