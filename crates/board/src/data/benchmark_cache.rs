//! All that is held in memory for one benchmark. Samples and predictions never change, so it outlives edits.

use std::{any::Any, collections::HashSet, sync::Arc};

use cascadeboard_model::RunId;
use cascadeboard_score::Profile;
use cascadeboard_store::BenchmarkRow;
use hashlink::LruCache;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::{
    blocks::Blocks,
    profile_lru::{RoomFor, make_room},
    profile_scores::ProfileScores,
    profiled_samples::ProfiledSamples,
    stored_samples::StoredSamples,
};
use crate::{Error, Result, background::BackgroundJob, database::Database};

/// A profile's name, if it is saved, and its definition.
type ProfileKey = (Option<String>, Profile);

pub struct BenchmarkCache {
    pub samples: Arc<StoredSamples>,
    /// Ranks the runs for the home page, which does not wait long for it.
    pub ranking_job: BackgroundJob,
    /// The runs of the rankings that have ended. `None` before the first.
    pub ranked_runs: Mutex<Option<HashSet<RunId>>>,
    database: Database,
    /// Unbounded, since [`make_room`] evicts by size and by use.
    profiles: Mutex<LruCache<ProfileKey, Arc<ProfileScores>>>,
    scoring_lock: Arc<Mutex<()>>,
    health: OnceCell<Box<dyn Any + Send + Sync>>,
}

impl BenchmarkCache {
    pub fn new(row: &BenchmarkRow, blocks: Blocks, database: &Database) -> Self {
        Self {
            samples: Arc::new(StoredSamples::new(row, blocks)),
            ranking_job: BackgroundJob::default(),
            ranked_runs: Mutex::default(),
            database: database.clone(),
            profiles: Mutex::new(LruCache::new_unbounded()),
            scoring_lock: Arc::default(),
            health: OnceCell::new(),
        }
    }

    pub fn run_blocks(&self, run: &str, count: usize) -> Blocks {
        Blocks::stored(&self.database, run, count, self.samples.task)
    }

    /// The answer to the health question, computed once. Its type belongs to `questions`, which builds on this module.
    pub fn health<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        let health =
            self.health.get_or_try_init(|| compute().map(|health| Box::new(health) as Box<dyn Any + Send + Sync>))?;
        health.downcast_ref().ok_or_else(|| Error::internal("the cached health has another type"))
    }

    /// `name` is `None` for a profile that is only being tried, whose scores are not stored.
    pub fn profile_scores(&self, name: Option<&str>, profile: &Profile) -> Result<Arc<ProfileScores>> {
        let key = (name.map(String::from), profile.clone());
        let cached = self.profiles.lock().peek(&key).cloned();
        // Built outside the lock, since that can read the whole benchmark. Another thread may build it meanwhile.
        let built = cached.map_or_else(|| self.new_profile_scores(name, profile), Ok)?;

        let mut profiles = self.profiles.lock();
        let (scores, room_for) = match profiles.remove(&key) {
            None => (built, Some(RoomFor::NewProfile)),
            Some(scores) if scores.scoring_job.is_running() => (scores, Some(RoomFor::ProfileBeingScored)),
            Some(scores) => (scores, None),
        };
        if let Some(room_for) = room_for.filter(|_| !scores.is_raw()) {
            make_room(&mut profiles, room_for, |scores| scores.usage());
        }
        scores.touch();
        profiles.insert(key, scores.clone());
        Ok(scores)
    }

    fn new_profile_scores(&self, name: Option<&str>, profile: &Profile) -> Result<Arc<ProfileScores>> {
        let samples = ProfiledSamples::new(&self.samples, profile)?;
        Ok(Arc::new(ProfileScores::new(name, profile, samples, &self.database, &self.scoring_lock)))
    }

    pub fn raw(&self) -> Result<Arc<ProfileScores>> {
        self.profile_scores(Some("raw"), &Profile::default())
    }

    /// Drops the scores of deleted runs.
    pub fn forget<'a>(&self, runs: impl Iterator<Item = &'a str> + Clone) {
        self.profiles.lock().iter().for_each(|(_, scores)| scores.forget(runs.clone()));
    }
}
