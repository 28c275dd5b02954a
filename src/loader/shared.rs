//! The tier between a node's caches and SQL, which all nodes share. It is never the truth: an
//! entry counts only if this node's own history of the log vouches for it.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use metrics::counter;
use sha2::Sha256;
use tokio::sync::Semaphore;

use super::Memcached;
use crate::cache::{Fetched, History, Key, Stamp, Value};
use crate::changelog::Log;
use crate::model::Result;

/// Raise it whenever a cached type changes its form or meaning.
const FORMAT: u32 = 6;
const MAX_PENDING_STORES: usize = 256;
/// Under memcached's default limit of 1 MiB.
const MAX_ENTRY_BYTES: usize = 1_000_000;
const TAG_BYTES: usize = 32;

pub struct SharedTier {
    memcached: Memcached,
    history: Arc<History>,
    log: Log,
    /// Keyed by a secret of the database's, which gives each database and format its own names,
    /// and means that whoever can write to memcached still cannot forge a token or a post.
    signer: Hmac<Sha256>,
    pending_stores: Arc<Semaphore>,
}

impl SharedTier {
    pub fn new(
        memcached: Memcached,
        history: Arc<History>,
        log: Log,
        database_id: i64,
        window_size: usize,
    ) -> Self {
        let secret = format!("{database_id} {FORMAT} {window_size}");
        let signer =
            Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
        Self {
            memcached,
            history,
            log,
            signer,
            pending_stores: Arc::new(Semaphore::new(MAX_PENDING_STORES)),
        }
    }

    /// Reads what the tier cannot give, and leaves that in it for other nodes.
    pub(super) async fn fetch<K: Key, V: Value, F>(
        self: Arc<Self>,
        cache: &'static str,
        keys: Vec<K>,
        read: impl FnOnce(Vec<K>) -> F,
    ) -> Result<Fetched<K, V>>
    where
        F: Future<Output = Result<Fetched<K, V>>>,
    {
        let names: Vec<String> = keys.iter().map(|key| self.name(cache, key)).collect();
        let entries = self.memcached.get(&names).await;
        let (mut found, mut missing) = (Fetched::new(), Vec::new());
        for (key, name) in keys.into_iter().zip(names) {
            match entries.get(&name).and_then(|entry| self.open(&name, entry)) {
                Some((stamp, value)) if self.history.vouches_for(cache, &key, stamp) => {
                    drop(found.insert(key, value))
                }
                _ => missing.push(key),
            }
        }
        counter!("tidings_memcached_hits_total").increment(found.len() as u64);
        counter!("tidings_memcached_misses_total").increment(missing.len() as u64);
        if !missing.is_empty() {
            let before = self.log.watermark().into();
            let fetched = read(missing).await?;
            if let Ok(permit) = self.pending_stores.clone().try_acquire_owned() {
                let copy = fetched.clone();
                tokio::spawn(async move { (self.store(cache, copy, before).await, permit) });
            }
            found.extend(fetched);
        }
        Ok(found)
    }

    /// The read saw some state between `before` and the end of the log. If nothing between the two
    /// touched a key, its value is exactly the one at the end.
    async fn store<K: Key, V: Value>(
        &self,
        cache: &'static str,
        fetched: Fetched<K, V>,
        before: Stamp,
    ) {
        let Ok(after) = self.log.catch_up().await else { return };
        let untouched =
            fetched.iter().filter(|(key, _)| self.history.vouches_for(cache, key, before));
        let entries: Vec<_> = untouched
            .filter_map(|(key, value)| self.seal(self.name(cache, key), after.into(), value))
            .collect();
        let stored = self.memcached.set(&entries).await;
        counter!("tidings_memcached_stores_total").increment(stored as u64);
    }

    fn name<K: Key>(&self, cache: &str, key: &K) -> String {
        let digest = self
            .signer
            .clone()
            .chain_update(cache)
            .chain_update(serde_json::to_vec(key).unwrap_or_default());
        format!("tidings:{cache}:{}", BASE64.encode(&digest.finalize().into_bytes()[..18]))
    }

    fn seal<V: Value>(
        &self,
        name: String,
        stamp: Stamp,
        value: &Option<V>,
    ) -> Option<(String, Vec<u8>)> {
        let mut entry = serde_json::to_vec(&(stamp, value))
            .ok()
            .filter(|entry| entry.len() < MAX_ENTRY_BYTES)?;
        entry.extend(
            self.signer.clone().chain_update(&name).chain_update(&entry).finalize().into_bytes(),
        );
        Some((name, entry))
    }

    fn open<V: Value>(&self, name: &str, entry: &[u8]) -> Option<(Stamp, Option<V>)> {
        let (body, tag) = entry.split_last_chunk::<TAG_BYTES>()?;
        self.signer.clone().chain_update(name).chain_update(body).verify_slice(tag).ok()?;
        serde_json::from_slice(body).ok()
    }
}
