//! A benchmark's samples, with what is derived from them under no profile.

use std::sync::Arc;

use cascadeboard_model::{BenchmarkId, Sample, Task};
use cascadeboard_score::{ClockFields, infer_tiers};
use cascadeboard_store::{BenchmarkRow, Parts};
use once_cell::sync::OnceCell;

use super::{blocks::Blocks, index::Index};
use crate::{Error, Result};

pub struct StoredSamples {
    pub benchmark: BenchmarkId,
    pub task: Task,
    pub count: usize,
    pub blocks: Blocks,
    index: OnceCell<Arc<Index>>,
    clock_fields: OnceCell<Arc<ClockFields>>,
}

impl StoredSamples {
    pub fn new(row: &BenchmarkRow, blocks: Blocks) -> Self {
        let (index, clock_fields) = Default::default();
        Self { benchmark: row.id.clone(), task: row.task, count: row.samples, blocks, index, clock_fields }
    }

    pub fn index(&self) -> Result<&Arc<Index>> {
        self.index.get_or_try_init(|| Index::build(self.task, &self.blocks).map(Arc::new))
    }

    pub fn clock_fields(&self) -> Result<Arc<ClockFields>> {
        self.clock_fields.get_or_try_init(|| self.find_clock_fields().map(Arc::new)).cloned()
    }

    fn find_clock_fields(&self) -> Result<ClockFields> {
        let mut all = ClockFields::default();
        let of_block = |_, samples: Vec<Sample>| {
            let mut found = ClockFields::default();
            samples.iter().for_each(|sample| found.observe(&sample.changes));
            Ok(found)
        };
        self.blocks.scan(Parts::Core, of_block, |found| all.merge(found))?;
        Ok(all)
    }

    /// `None` if the benchmark gives its tiers. Inferring them needs the clock fields.
    fn clock_fields_for_tiers(&self) -> Result<Option<Arc<ClockFields>>> {
        self.index()?.tiers_inferred.then(|| self.clock_fields()).transpose()
    }

    /// Scans the samples with their tiers, given or inferred. Their states and unknown keys may be missing.
    pub fn scan_with_tiers<R: Send>(&self, work: impl Fn(Vec<Sample>) -> R + Sync, take: impl FnMut(R)) -> Result<()> {
        let clock_fields = self.clock_fields_for_tiers()?;
        let with_tiers = |_, mut samples: Vec<Sample>| {
            if let Some(clock_fields) = &clock_fields {
                samples.iter_mut().for_each(|sample| infer_tiers(sample, clock_fields));
            }
            Ok(work(samples))
        };
        self.blocks.scan(if clock_fields.is_some() { Parts::Whole } else { Parts::Core }, with_tiers, take)
    }

    /// A whole sample, with its tiers.
    pub fn get(&self, sample: u32) -> Result<Sample> {
        let position = self.index()?.positions.get(sample as usize).ok_or_else(|| Error::internal("no such sample"))?;
        let mut sample = self.blocks.record(*position)?;
        if let Some(clock_fields) = self.clock_fields_for_tiers()? {
            infer_tiers(&mut sample, &clock_fields);
        }
        Ok(sample)
    }
}
