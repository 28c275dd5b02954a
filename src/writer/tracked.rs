//! The rows that a batch has read, and what it did to them.

use std::hash::Hash;

use foldhash::HashMap;

/// However often a batch changes a row, it reads it once, writes it once and logs it once.
pub(super) struct Tracked<K, V> {
    /// None where the row is known not to exist.
    slots: HashMap<K, Option<Slot<V>>>,
    /// Each edited row as the batch found it.
    originals: Vec<(K, Option<V>)>,
    inserted: Vec<K>,
    /// Each as it was last saved.
    updated: Vec<(K, V)>,
}

struct Slot<V> {
    row: V,
    is_edited: bool,
    is_unsaved: bool,
}

impl<K: Ord + Hash + Copy, V: Clone> Tracked<K, V> {
    pub fn new() -> Self {
        Self {
            slots: HashMap::default(),
            originals: Vec::new(),
            inserted: Vec::new(),
            updated: Vec::new(),
        }
    }

    pub fn unread(&self, ids: &[K]) -> Vec<K> {
        let mut unread: Vec<K> =
            ids.iter().copied().filter(|id| !self.slots.contains_key(id)).collect();
        unread.sort_unstable();
        unread.dedup();
        unread
    }

    /// Records that of `ids`, only `found` exist. What the batch already holds is newer, and stays.
    pub fn remember(&mut self, ids: &[K], found: impl IntoIterator<Item = (K, V)>) {
        for (id, row) in found {
            self.slots.entry(id).or_insert(Some(Slot { row, is_edited: false, is_unsaved: false }));
        }
        for &id in ids {
            self.slots.entry(id).or_insert(None);
        }
    }

    pub fn get(&self, id: K) -> Option<&V> {
        Some(&self.slots.get(&id)?.as_ref()?.row)
    }

    pub fn edit(&mut self, id: K) -> Option<&mut V> {
        let slot = self.slots.get_mut(&id)?.as_mut()?;
        if !std::mem::replace(&mut slot.is_edited, true) {
            self.originals.push((id, Some(slot.row.clone())));
        }
        if !std::mem::replace(&mut slot.is_unsaved, true) {
            self.updated.push((id, slot.row.clone()));
        }
        Some(&mut slot.row)
    }

    /// The id must be free.
    pub fn insert(&mut self, id: K, row: V) {
        self.slots.insert(id, Some(Slot { row, is_edited: true, is_unsaved: true }));
        self.originals.push((id, None));
        self.inserted.push(id);
    }

    /// The rows to insert and the rows to update since this was last asked, and what the latter were.
    pub fn take_unsaved(&mut self) -> (Vec<&V>, Vec<&V>, Vec<V>) {
        let inserted = std::mem::take(&mut self.inserted);
        let (updated, saved): (Vec<_>, _) = self.updated.drain(..).unzip();
        for id in inserted.iter().chain(&updated) {
            self.slots.get_mut(id).into_iter().flatten().for_each(|slot| slot.is_unsaved = false);
        }
        let rows = |ids: Vec<K>| ids.into_iter().filter_map(|id| self.get(id)).collect();
        (rows(inserted), rows(updated), saved)
    }

    /// Each edited row, before and after.
    pub fn edited(&self) -> impl Iterator<Item = (Option<&V>, &V)> {
        self.originals.iter().filter_map(|(id, before)| Some((before.as_ref(), self.get(*id)?)))
    }
}
