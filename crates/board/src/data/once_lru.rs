//! A least-recently-used cache that computes each value once, however many threads ask for it at a time.

use std::sync::Arc;

use hashlink::LruCache;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::Result;

pub struct OnceLru<T>(Mutex<LruCache<String, Arc<OnceCell<T>>>>);

impl<T: Clone> OnceLru<T> {
    pub fn new(capacity: usize) -> Self {
        Self(Mutex::new(LruCache::new(capacity)))
    }

    /// An error is not cached, so the next caller tries again.
    pub fn get_or_compute(&self, key: String, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        self.cell(key).get_or_try_init(compute).cloned()
    }

    /// The lock is released before the value is computed, so that other keys need not wait for it.
    fn cell(&self, key: String) -> Arc<OnceCell<T>> {
        let mut cells = self.0.lock();
        let cell = cells.get(&key).cloned().unwrap_or_default();
        cells.insert(key, cell.clone());
        cell
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::Error;

    #[test]
    fn the_least_recently_used_is_dropped_and_errors_are_not_kept() {
        let cache = OnceLru::new(2);
        let ask = |key: &str, value| cache.get_or_compute(key.into(), || Ok(value)).unwrap();
        assert_eq!([ask("a", 1), ask("b", 2), ask("a", 3), ask("c", 4), ask("a", 5), ask("b", 6)], [1, 2, 1, 4, 1, 6]);
        assert!(cache.get_or_compute("d".into(), || Err(Error::internal("no"))).is_err());
        assert_eq!(ask("d", 7), 7);
    }

    #[test]
    fn a_value_being_computed_is_shared_and_blocks_no_other_key() {
        let cache = OnceLru::new(2);
        let ask = |key: &str, value| cache.get_or_compute(key.into(), || Ok(value)).unwrap();
        thread::scope(|threads| {
            let mut second = None;
            let first = cache.get_or_compute("a".into(), || {
                second = Some(threads.spawn(|| ask("a", 2)));
                // The cache, this caller and `cell` hold three references. The fourth is the second caller's.
                let cell = cache.cell("a".into());
                while Arc::strong_count(&cell) < 4 {
                    thread::yield_now();
                }
                Ok(ask("b", 10) + 1)
            });
            assert_eq!((first.unwrap(), second.unwrap().join().unwrap()), (11, 11));
        });
    }
}
