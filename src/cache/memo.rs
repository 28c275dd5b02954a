//! A bounded cache for values that never go stale.

use std::convert::Infallible;
use std::hash::Hash;

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};

pub struct Memo<K, V>(Cache<K, (V, u64), Declared>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn new(bytes: u64) -> Self {
        // Few shards, since an item must fit well within one.
        let options = OptionsBuilder::new()
            .weight_capacity(bytes)
            .estimated_items_capacity(1024)
            .shards(4)
            .build();
        let options = options.expect("every option is set and in range");
        Self(Cache::with_options(options, Declared, Default::default(), Default::default()))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).map(|(value, _)| value)
    }

    pub fn get_or_default(&self, key: &K, bytes: u64) -> V
    where
        K: Clone,
        V: Default,
    {
        let Ok((value, _)) =
            self.0.get_or_insert_with(key, || Ok::<_, Infallible>((V::default(), bytes)));
        value
    }

    pub fn insert(&self, key: K, value: V, bytes: u64) {
        self.0.insert(key, (value, bytes));
    }
}

#[derive(Clone)]
struct Declared;

impl<K, V> Weighter<K, (V, u64)> for Declared {
    fn weight(&self, _: &K, &(_, bytes): &(V, u64)) -> u64 {
        bytes.max(1)
    }
}
