//! One property of every sample, such as its world, as dense codes.

use cascadeboard_model::{Text, natural_order};
use cascadeboard_score::stats::NO_UNIT;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

#[derive(Debug, Default)]
pub struct Dimension {
    pub keys: IndexSet<Text, RandomState>,
    /// For each sample, the position of its key, or [`NO_UNIT`].
    pub codes: Vec<u32>,
}

impl Dimension {
    /// Samples are set in order. Those that are passed over have no key.
    pub fn set(&mut self, sample: usize, key: Option<Text>) {
        self.pad(sample);
        let key = key.filter(|key| !key.is_empty());
        self.codes.push(key.map_or(NO_UNIT, |key| self.keys.insert_full(key).0 as u32));
    }

    pub fn pad(&mut self, samples: usize) {
        self.codes.resize(samples, NO_UNIT);
    }

    /// Orders the keys as a person would, with `w2` before `w10`.
    pub fn sort(&mut self) {
        let unsorted = self.keys.clone();
        self.keys.sort_by(|a, b| natural_order(a, b));
        let moved: Vec<u32> = unsorted.iter().filter_map(|key| self.code(key)).collect();
        self.codes.iter_mut().filter(|code| **code != NO_UNIT).for_each(|code| *code = moved[*code as usize]);
    }

    pub fn code(&self, key: &str) -> Option<u32> {
        self.keys.get_index_of(key).map(|code| code as u32)
    }

    pub fn key_of(&self, sample: u32) -> Option<&str> {
        self.keys.get_index(self.codes[sample as usize] as usize).map(Text::as_str)
    }

    /// Whether a sample's key is one that `wanted` accepts, asking once for each key.
    pub fn matcher(&self, wanted: impl FnMut(&Text) -> bool) -> impl Fn(u32) -> bool {
        let wanted: Vec<bool> = self.keys.iter().map(wanted).collect();
        move |sample| wanted.get(self.codes[sample as usize] as usize) == Some(&true)
    }
}
