//! A process-wide cache that is bounded in bytes.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use crate::Hash;

type Entries<V> = LruCache<Hash, (V, usize), std::hash::RandomState>;

pub(crate) struct Cache<V> {
    max_bytes: usize,
    /// The entries with their sizes, and the sum of those.
    state: Mutex<Option<(Entries<V>, usize)>>,
}

/// Nothing that is done under our locks can leave their data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<V: Clone> Cache<V> {
    pub const fn new(max_bytes: usize) -> Self {
        Self { max_bytes, state: Mutex::new(None) }
    }

    pub fn get(&self, key: &Hash) -> Option<V> {
        lock(&self.state).as_mut()?.0.get(key).map(|(value, _)| value.clone())
    }

    /// Adds what one call used. That much is always kept, so that the archive in use never evicts itself.
    pub fn keep(&self, used: impl IntoIterator<Item = (Hash, V, usize)>) {
        let mut state = lock(&self.state);
        let (entries, total) = state.get_or_insert_with(|| (LruCache::unbounded_with_hasher(Default::default()), 0));
        let mut in_use = 0;
        for (key, value, bytes) in used {
            in_use += bytes;
            *total += bytes;
            *total -= entries.put(key, (value, bytes)).map_or(0, |(_, bytes)| bytes);
        }
        while *total > self.max_bytes.max(in_use)
            && let Some((_, (_, bytes))) = entries.pop_lru()
        {
            *total -= bytes;
        }
    }
}
