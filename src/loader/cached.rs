//! A `DataLoader` behind a cache. The cache is not the loader's own `CacheStorage`, which would
//! make every hit wait for a batch and could overwrite an invalidation.

use std::future::ready;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use metrics::counter;

use super::SharedTier;
use super::batching::request_loader;
use super::charge::Source;
use super::combiner::Combiner;
use crate::cache::{Fetched, Key, Layer, Value};
use crate::model::Result;
use crate::store::Database;

/// Where misses are looked for.
#[derive(Clone)]
pub struct Backing {
    pub database: Arc<Database>,
    pub shared: Option<Arc<SharedTier>>,
}

pub struct Loader<K: Key, V: Value> {
    layer: Arc<Layer<K, V>>,
    misses: Misses<K, V>,
    has_shared_tier: bool,
}

#[derive(Clone)]
struct Misses<K, V> {
    name: &'static str,
    combiner: Combiner<K, V>,
    first_step: usize,
}

impl<K: Key, V: Value> PartialEq for Misses<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.combiner == other.combiner
    }
}

impl<K: Key, V: Value> Source<K> for Misses<K, V> {
    type Value = Option<V>;

    fn name(&self) -> &'static str {
        self.name
    }

    fn first_step(&self) -> usize {
        self.first_step
    }

    fn heap_bytes(value: &Option<V>) -> usize {
        value.as_ref().map_or(0, V::heap_bytes)
    }

    async fn read(&self, keys: &[K]) -> Result<Fetched<K, V>> {
        self.combiner.load(keys).await
    }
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
        let read = Arc::new(move |keys: Vec<K>| {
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
        let misses =
            Misses { name, combiner: Combiner::start(layer.clone(), read), first_step: usize::MAX };
        Self { layer: layer.clone(), misses, has_shared_tier }
    }

    /// For values that people can make large: a request reads this many, and is charged for them,
    /// before it reads more.
    pub(super) fn with_first_step(mut self, keys: usize) -> Self {
        self.misses.first_step = keys;
        self
    }

    /// Its future is small, and a hit needs no more than to be moved out of it.
    pub fn one(&self, key: K) -> impl Future<Output = Result<Option<V>>> + use<K, V> {
        let cached = self.layer.get(&key);
        self.layer.count(cached.is_some().into(), cached.is_none().into());
        match cached {
            Some(hit) => ready(Ok(hit)).left_future(),
            None => self.load(vec![key]).map_ok(|it| it.into_values().next()?).right_future(),
        }
    }

    /// Without loading it, and without counting the look.
    pub(super) fn cached(&self, key: &K) -> Option<Option<V>> {
        self.layer.get(key)
    }

    pub fn weigh_again(&self, key: K) {
        self.layer.weigh_again(key);
    }

    pub fn holds(&self, key: &K) -> bool {
        self.layer.holds(key)
    }

    /// In the order of `keys`.
    pub async fn many(&self, keys: &[K]) -> Result<Vec<Option<V>>> {
        let (mut values, missing) = self.look_up(keys);
        self.layer.count(keys.len() - missing.len(), missing.len());
        if !missing.is_empty() {
            let wanted: Vec<K> = missing.iter().map(|&index| keys[index].clone()).collect();
            let loaded = self.load(wanted).await?;
            for index in missing {
                values[index] = loaded.get(&keys[index]).cloned().flatten();
            }
        }
        Ok(values)
    }

    /// The same as `many`, if it would not have to wait.
    pub fn all_cached(&self, keys: &[K]) -> Option<Vec<Option<V>>> {
        let (values, missing) = self.look_up(keys);
        missing.is_empty().then(|| self.layer.count(keys.len(), 0)).map(|()| values)
    }

    /// Brings those that are cached near the processor, for fields that will ask one by one.
    pub fn prefetch(&self, keys: &[K]) {
        self.layer.get_each(keys, |_| {});
    }

    /// With the places of the misses.
    fn look_up(&self, keys: &[K]) -> (Vec<Option<V>>, Vec<usize>) {
        let (mut values, mut missing) = (Vec::with_capacity(keys.len()), Vec::new());
        self.layer.get_each(keys, |value| {
            missing.extend(value.is_none().then_some(values.len()));
            values.push(value.cloned().flatten());
        });
        (values, missing)
    }

    /// Boxed, or every resolver's future would be as large as a miss needs.
    fn load(&self, misses: Vec<K>) -> BoxFuture<'static, Result<Fetched<K, V>>> {
        let loader = request_loader(&self.misses);
        Box::pin(async move { loader.load_many(misses).await })
    }

    /// Whether loading these would push out of a full cache about as much as it brought in. It
    /// says no now and then regardless, so that the cache still follows what is read.
    pub fn would_thrash(&self, keys: &[K]) -> bool {
        !self.has_shared_tier
            && self.layer.is_full()
            && keys.iter().filter(|key| !self.layer.holds(key)).count() > keys.len() / 2
            && !rand::random_ratio(1, 32)
    }
}
