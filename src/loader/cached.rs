//! A `DataLoader` behind a cache. The cache is not the loader's own `CacheStorage`, which would
//! make every hit wait for a batch and could overwrite an invalidation.

use std::sync::Arc;

use async_graphql::dataloader::{self, DataLoader};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use metrics::counter;

use super::SharedTier;
use super::batching::batching;
use crate::cache::{Fetched, Key, Layer, Value};
use crate::model::{Error, Result};
use crate::store::Database;

/// Where misses are looked for.
#[derive(Clone)]
pub struct Backing {
    pub database: Arc<Database>,
    pub shared: Option<Arc<SharedTier>>,
}

pub struct Loader<K: Key, V: Value> {
    layer: Arc<Layer<K, V>>,
    misses: DataLoader<Filler<K, V>>,
    has_shared_tier: bool,
}

impl<K: Key, V: Value> Loader<K, V> {
    pub(super) fn new<F>(
        layer: &Arc<Layer<K, V>>,
        backing: &Backing,
        query: impl Fn(Arc<Database>, Vec<K>) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Fetched<K, V>>> + Send + 'static,
    {
        let has_shared_tier = backing.shared.is_some();
        let (backing, name) = (backing.clone(), layer.name());
        let read = Box::new(move |keys: Vec<K>| {
            let Backing { database, shared } = backing.clone();
            let from_sql = move |keys: Vec<K>| {
                counter!("tidings_cache_fills_total", "cache" => name).increment(keys.len() as u64);
                query(database, keys)
            };
            match shared {
                Some(shared) => shared.fetch(name, keys, from_sql).boxed(),
                None => from_sql(keys).boxed(),
            }
        });
        let filler = Filler { layer: layer.clone(), read };
        Self { layer: layer.clone(), misses: batching(filler), has_shared_tier }
    }

    pub async fn one(&self, key: K) -> Result<Option<V>> {
        let cached = self.layer.get(&key);
        self.layer.count(cached.is_some().into(), cached.is_none().into());
        match cached {
            Some(hit) => Ok(hit),
            // Boxed, or every resolver's future would be as large as a miss needs.
            None => Ok(Box::pin(self.misses.load_one(key)).await?.flatten()),
        }
    }

    pub fn holds(&self, key: &K) -> bool {
        self.layer.holds(key)
    }

    /// In the order of `keys`.
    pub async fn many(&self, keys: &[K]) -> Result<Vec<Option<V>>> {
        let mut missing = Vec::new();
        let hit = |(index, key): (usize, &K)| {
            self.layer.get(key).unwrap_or_else(|| {
                missing.push(index);
                None
            })
        };
        let mut values: Vec<Option<V>> = keys.iter().enumerate().map(hit).collect();
        self.layer.count(keys.len() - missing.len(), missing.len());
        if !missing.is_empty() {
            let wanted: Vec<K> = missing.iter().map(|&index| keys[index].clone()).collect();
            let loaded = Box::pin(self.misses.load_many(wanted)).await?;
            for index in missing {
                values[index] = loaded.get(&keys[index]).cloned().flatten();
            }
        }
        Ok(values)
    }

    /// Whether loading these would push out of a full cache about as much as it brought in. It
    /// says no now and then regardless, so that the cache still follows what is read.
    pub fn would_thrash(&self, keys: &[K]) -> bool {
        !self.has_shared_tier
            && self.layer.is_full()
            && keys.iter().filter(|key| !self.layer.holds(key)).count() > keys.len() / 2
            && !rand::random_ratio(1, 32)
    }

    /// The same as `many`, if it would not have to wait.
    pub fn all_cached(&self, keys: &[K]) -> Option<Vec<Option<V>>> {
        let mut values = Vec::with_capacity(keys.len());
        for key in keys {
            values.push(self.layer.get(key)?);
        }
        self.layer.count(keys.len(), 0);
        Some(values)
    }
}

type Read<K, V> = dyn Fn(Vec<K>) -> BoxFuture<'static, Result<Fetched<K, V>>> + Send + Sync;

struct Filler<K, V> {
    layer: Arc<Layer<K, V>>,
    read: Box<Read<K, V>>,
}

impl<K: Key, V: Value> dataloader::Loader<K> for Filler<K, V> {
    type Value = Option<V>;
    type Error = Error;

    async fn load(&self, keys: &[K]) -> Result<Fetched<K, V>> {
        self.layer.fill(keys, &self.read).await
    }
}
