//! The few things that were asked for last, each made once however many ask for it at a time.

use std::{collections::VecDeque, sync::Arc};

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::Result;

/// The most recently used comes first.
pub struct Latest<T, const HELD: usize>(Mutex<VecDeque<(String, Arc<OnceCell<T>>)>>);

impl<T, const HELD: usize> Default for Latest<T, HELD> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone, const HELD: usize> Latest<T, HELD> {
    /// An error is not kept, so the next to ask tries again.
    pub fn get_or_make(&self, key: String, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let cell = {
            let mut latest = self.0.lock();
            let known = latest.iter().position(|(own, _)| *own == key).and_then(|place| latest.remove(place));
            latest.truncate(HELD - 1);
            latest.push_front(known.unwrap_or_else(|| (key, Arc::default())));
            latest[0].1.clone()
        };
        cell.get_or_try_init(make).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn the_least_recently_used_is_dropped_and_errors_are_not_kept() {
        let latest = Latest::<u32, 2>::default();
        let ask = |key: &str, made| latest.get_or_make(key.into(), || Ok(made)).unwrap();
        assert_eq!([ask("a", 1), ask("b", 2), ask("a", 3), ask("c", 4), ask("a", 5), ask("b", 6)], [1, 2, 1, 4, 1, 6]);
        assert!(latest.get_or_make("d".into(), || Err(Error::internal("no"))).is_err());
        assert_eq!(ask("d", 7), 7);
    }
}
