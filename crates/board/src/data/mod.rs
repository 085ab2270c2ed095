//! What derives from one benchmark's stored blocks. Each part is made on first use.

mod blocks;
mod dimension;
mod field_outcome;
mod fields;
mod index;
mod invented;
mod latest;
mod lookup;
mod profile_scores;
mod run_scores;
mod scorer;

use std::{sync::Arc, time::Instant};

pub use blocks::{Blocks, position};
pub use cascadeboard_model::Baseline;
use cascadeboard_model::{BenchmarkId, Sample, Task};
use cascadeboard_score::{ClockFields, CompiledProfile, Profile, infer_tiers};
use cascadeboard_store::{BenchmarkRow, Parts};
pub use dimension::Dimension;
pub use field_outcome::FieldOutcome;
pub use fields::{DEEPEST, Fields, NONE};
pub use index::Index;
pub use invented::{Invented, InventedField};
pub use latest::Latest;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
pub use profile_scores::{ProfileScores, Source};
pub use run_scores::{RunScores, Status};
pub use scorer::{Scorer, Trial};

use crate::{Error, Result, questions::Health};

/// Scores under other profiles are dropped, least recently used first, once more predictions than this are held.
const PREDICTIONS_HELD: usize = 8_000_000;

pub struct BenchmarkCache {
    pub id: BenchmarkId,
    pub task: Task,
    pub blocks: Blocks,
    samples: usize,
    index: OnceCell<Arc<Index>>,
    clock_fields: OnceCell<Arc<ClockFields>>,
    pub health: OnceCell<Health>,
    /// The most recently used comes last.
    profile_scores: Mutex<Vec<Arc<ProfileScores>>>,
    /// Runs are scored under one profile at a time, since each needs a key for every sample and all the cores.
    scoring: Mutex<()>,
}

impl BenchmarkCache {
    pub fn new(row: &BenchmarkRow, blocks: Blocks) -> Self {
        Self {
            id: row.id.clone(),
            task: row.task,
            blocks,
            samples: row.samples,
            index: OnceCell::new(),
            clock_fields: OnceCell::new(),
            health: OnceCell::new(),
            profile_scores: Mutex::default(),
            scoring: Mutex::default(),
        }
    }

    pub fn index(&self) -> Result<&Arc<Index>> {
        self.index.get_or_try_init(|| Index::build(self.task, &self.blocks).map(Arc::new))
    }

    pub fn clock_fields(&self) -> Result<Arc<ClockFields>> {
        let find = || {
            let mut all = ClockFields::default();
            let of_block = |_, samples: Vec<Sample>| {
                let mut found = ClockFields::default();
                samples.iter().for_each(|sample| found.observe(&sample.changes));
                Ok(found)
            };
            self.blocks.scan(Parts::Core, of_block, |found| all.merge(found)).map(|()| Arc::new(all))
        };
        self.clock_fields.get_or_try_init(find).cloned()
    }

    /// The clock fields if tiers have to be inferred, which needs them.
    fn for_inference(&self) -> Result<Option<Arc<ClockFields>>> {
        self.index()?.tiers_inferred.then(|| self.clock_fields()).transpose()
    }

    /// Works through the samples with their tiers, given or inferred. Other details may be missing.
    pub fn scan_truth<R: Send>(&self, work: impl Fn(Vec<Sample>) -> R + Sync, take: impl FnMut(R)) -> Result<()> {
        let clock_fields = self.for_inference()?;
        let with_tiers = |_, mut samples: Vec<Sample>| {
            if let Some(clock_fields) = &clock_fields {
                samples.iter_mut().for_each(|sample| infer_tiers(sample, clock_fields));
            }
            Ok(work(samples))
        };
        self.blocks.scan(if clock_fields.is_some() { Parts::Whole } else { Parts::Core }, with_tiers, take)
    }

    /// A whole sample, with its tiers.
    pub fn sample(&self, sample: u32) -> Result<Sample> {
        let position = self.index()?.positions.get(sample as usize).ok_or_else(|| Error::internal("no such sample"))?;
        let mut sample = self.blocks.record(*position)?;
        if let Some(clock_fields) = self.for_inference()? {
            infer_tiers(&mut sample, &clock_fields);
        }
        Ok(sample)
    }

    /// `name` is `None` for a profile that is only being tried, whose scores are not stored.
    pub fn profile_scores(&self, name: Option<&str>, profile: &Profile) -> Result<Arc<ProfileScores>> {
        let is_it = |known: &Arc<ProfileScores>| known.name.as_deref() == name && known.profile == *profile;
        let held = self.profile_scores.lock().iter().find(|known| is_it(known)).cloned();
        // Made outside the lock, since finding the clock fields reads the whole benchmark.
        let make = || {
            CompiledProfile::new(profile, || self.clock_fields())
                .map(|lens| Arc::new(ProfileScores::new(name, profile, lens)))
        };
        let made = held.map_or_else(make, Ok)?;
        let mut all = self.profile_scores.lock();
        let known = all.iter().position(is_it);
        let profile_scores = known.map_or(made, |known| all.remove(known));
        if name != Some("raw") && (known.is_none() || profile_scores.is_preparing()) {
            self.make_room(&mut all, known.is_none());
        }
        *profile_scores.last_wanted.lock() = Instant::now();
        all.push(profile_scores.clone());
        Ok(profile_scores)
    }

    /// Drops profiles until one as large as the largest fits. Two people must not undo each other's scoring, so a new
    /// profile spares those that are being scored for someone, and one that is under way spares all that are in use.
    fn make_room(&self, all: &mut Vec<Arc<ProfileScores>>, for_a_new_one: bool) {
        let is_full = |all: &[Arc<ProfileScores>]| {
            let sizes = all.iter().map(|one| one.run_count().max(20) * self.samples);
            all.len() > 8 || sizes.clone().sum::<usize>() + sizes.max().unwrap_or_default() > PREDICTIONS_HELD
        };
        let is_spared = |one: &ProfileScores| {
            one.name.as_deref() == Some("raw") || (one.is_watched() && (one.is_preparing() || !for_a_new_one))
        };
        while is_full(all)
            && let Some(oldest) = all.iter().position(|one| !is_spared(one))
        {
            all.remove(oldest);
        }
    }

    pub fn raw(&self) -> Result<Arc<ProfileScores>> {
        self.profile_scores(Some("raw"), &Profile::default())
    }

    pub fn forget<'a>(&self, runs: impl Iterator<Item = &'a str> + Clone) {
        self.profile_scores.lock().iter().for_each(|profile_scores| profile_scores.forget(runs.clone()));
    }
}
