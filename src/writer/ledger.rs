//! Rows of one table that a batch reads at once and saves at once, and that no cache counts.

use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Ledger<K, V> {
    /// None where the row is known not to exist.
    rows: BTreeMap<K, Option<V>>,
    unsaved: BTreeSet<K>,
    pub edits: u64,
}

impl<K, V> Default for Ledger<K, V> {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), unsaved: BTreeSet::new(), edits: 0 }
    }
}

impl<K: Ord + Copy, V: Clone> Ledger<K, V> {
    pub fn unread(&self, keys: &[K]) -> Vec<K> {
        let unread = keys.iter().copied().filter(|key| !self.rows.contains_key(key));
        BTreeSet::from_iter(unread).into_iter().collect()
    }

    /// Records that of `keys`, only `found` exist. What it already holds is newer, and stays.
    pub fn remember(&mut self, keys: &[K], found: impl IntoIterator<Item = (K, V)>) {
        let found = found.into_iter().map(|(key, row)| (key, Some(row)));
        for (key, row) in found.chain(keys.iter().map(|&key| (key, None))) {
            self.rows.entry(key).or_insert(row);
        }
    }

    pub fn get(&self, key: K) -> Option<&V> {
        self.rows.get(&key)?.as_ref()
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.rows.values().flatten()
    }

    /// None deletes the row.
    pub fn set(&mut self, key: K, row: impl Into<Option<V>>) {
        self.edits += 1;
        self.rows.insert(key, row.into());
        self.unsaved.insert(key);
    }

    /// The rows to store and the keys to delete since this was last asked.
    pub fn take_unsaved(&mut self) -> (Vec<(K, V)>, Vec<K>) {
        let (mut stored, mut deleted) = (Vec::new(), Vec::new());
        for key in std::mem::take(&mut self.unsaved) {
            match self.get(key) {
                Some(row) => stored.push((key, row.clone())),
                None => deleted.push(key),
            }
        }
        (stored, deleted)
    }
}
