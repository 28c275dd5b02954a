//! The rows that a batch has read, and what it did to them.

use std::collections::{BTreeMap, BTreeSet};

/// However often a batch changes a row, it reads it once, writes it once and logs it once.
pub(super) struct Tracked<K, V> {
    /// None where the row is known not to exist.
    rows: BTreeMap<K, Option<V>>,
    /// Each edited row as the batch found it.
    originals: BTreeMap<K, Option<V>>,
    inserted: BTreeSet<K>,
    updated: BTreeSet<K>,
}

impl<K: Ord + Copy, V: Clone> Tracked<K, V> {
    pub fn new() -> Self {
        Self {
            rows: BTreeMap::new(),
            originals: BTreeMap::new(),
            inserted: BTreeSet::new(),
            updated: BTreeSet::new(),
        }
    }

    pub fn unread(&self, ids: &[K]) -> Vec<K> {
        let unread: BTreeSet<K> =
            ids.iter().copied().filter(|id| !self.rows.contains_key(id)).collect();
        unread.into_iter().collect()
    }

    /// Records that of `ids`, only `found` exist. What the batch already holds is newer, and stays.
    pub fn remember(&mut self, ids: &[K], found: impl IntoIterator<Item = (K, V)>) {
        for (id, row) in found {
            self.rows.entry(id).or_insert(Some(row));
        }
        for &id in ids {
            self.rows.entry(id).or_insert(None);
        }
    }

    pub fn get(&self, id: K) -> Option<&V> {
        self.rows.get(&id)?.as_ref()
    }

    pub fn edit(&mut self, id: K) -> Option<&mut V> {
        let row = self.rows.get_mut(&id)?.as_mut()?;
        self.originals.entry(id).or_insert_with(|| Some(row.clone()));
        if !self.inserted.contains(&id) {
            self.updated.insert(id);
        }
        Some(row)
    }

    pub fn insert(&mut self, id: K, row: V) {
        self.rows.insert(id, Some(row));
        self.originals.entry(id).or_insert(None);
        self.inserted.insert(id);
    }

    /// The rows to insert and the rows to update since this was last asked.
    pub fn take_unsaved(&mut self) -> (Vec<&V>, Vec<&V>) {
        let (inserted, updated) =
            (std::mem::take(&mut self.inserted), std::mem::take(&mut self.updated));
        let rows = |ids: BTreeSet<K>| ids.into_iter().filter_map(|id| self.get(id)).collect();
        (rows(inserted), rows(updated))
    }

    /// Each edited row, before and after.
    pub fn edited(&self) -> impl Iterator<Item = (Option<&V>, &V)> {
        self.originals.iter().filter_map(|(&id, before)| Some((before.as_ref(), self.get(id)?)))
    }
}
