//! Seeded random numbers that are the same on any machine.

use std::fmt::Arguments;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Draws only 64-bit integers: `fastrand`'s `usize` methods depend on the width of a pointer.
pub struct Draw(fastrand::Rng);

impl Draw {
    /// Each purpose has its own stream, so work can be shared among threads in any order.
    pub fn new(seed: u64, purpose: Arguments<'_>) -> Self {
        Self(fastrand::Rng::with_seed(xxh3_64_with_seed(purpose.to_string().as_bytes(), seed)))
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0.i64(low..=high)
    }

    pub fn percent(&mut self, chance: u8) -> bool {
        self.0.u64(0..100) < u64::from(chance)
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        self.weighted(items, |_| 1)
    }

    /// `None` if the weights add up to nothing.
    pub fn weighted<T>(&mut self, items: impl IntoIterator<Item = T>, weight: impl Fn(&T) -> u32) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        let total: u64 = items.iter().map(|item| u64::from(weight(item))).sum();
        let point = (total > 0).then(|| self.0.u64(0..total))?;
        let mut reached = 0;
        items.into_iter().find(|item| {
            reached += u64::from(weight(item));
            point < reached
        })
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in 1..items.len() {
            items.swap(index, self.0.u64(0..=index as u64) as usize);
        }
    }
}
