//! One tag of the samples. Only those that have it take room, since each sample may have tags of its own.

use cascadeboard_model::Text;
use cascadeboard_score::stats::{NO_UNIT, Selection};

use super::dimension::Dimension;

#[derive(Debug, Default)]
pub struct Tag {
    /// Ascending.
    samples: Vec<u32>,
    /// Lined up with `samples`.
    values: Dimension,
}

impl Tag {
    /// Samples are added in order, and then [`Self::sort`] is called.
    pub fn add(&mut self, sample: u32, value: Text) {
        if !value.is_empty() {
            self.values.set(self.samples.len(), Some(value));
            self.samples.push(sample);
        }
    }

    pub fn sort(&mut self) {
        self.values.sort();
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.values.keys.iter()
    }

    pub fn value_of(&self, sample: u32) -> Option<&str> {
        self.values.key_of(self.samples.binary_search(&sample).ok()? as u32)
    }

    pub fn has_value(&self, value: &str) -> bool {
        self.values.code(value).is_some()
    }

    /// The samples whose value `wanted` accepts, asking once for each value.
    pub fn samples_with(&self, wanted: impl FnMut(&Text) -> bool) -> impl Iterator<Item = u32> {
        let is_wanted = self.values.matcher(wanted);
        (0..).zip(&self.samples).filter(move |(place, _)| is_wanted(*place)).map(|(_, &sample)| sample)
    }

    /// Each value that a sample of `selection` has, with those samples.
    pub fn partition(&self, selection: &Selection) -> Vec<(&Text, Selection)> {
        let mut parts = vec![Vec::new(); self.values.keys.len()];
        for (&sample, &code) in
            self.samples.iter().zip(&self.values.codes).filter(|(sample, _)| selection.contains(**sample))
        {
            parts[code as usize].push(sample);
        }
        let filled = self.values().zip(parts).filter(|(_, samples)| !samples.is_empty());
        filled.map(|(value, samples)| (value, selection.with_samples(samples))).collect()
    }

    /// A code for each of the benchmark's `samples`, if a fair share of them has the tag.
    pub fn dense_codes(&self, samples: usize) -> Option<Vec<u32>> {
        let mut codes = (self.samples.len() * 16 >= samples).then(|| vec![NO_UNIT; samples])?;
        self.samples.iter().zip(&self.values.codes).for_each(|(&sample, &code)| codes[sample as usize] = code);
        Some(codes)
    }
}
