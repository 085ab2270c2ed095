//! A benchmark's scores under one profile: at hand, loaded from the store, or computed from the blocks.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use cascadeboard_model::{Baseline, Keyword, RunId};
use cascadeboard_score::{Profile, SCORER_VERSION};
use cascadeboard_store::{Parts, RunRow, ScoresKey, block::Coded};
use foldhash::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::{Mutex, RwLock};

use super::{
    baselines,
    blocks::Blocks,
    field_errors::FieldErrors,
    invented::{Invented, InventionSearch},
    once_lru::OnceLru,
    profile_lru::ProfileUsage,
    profiled_samples::ProfiledSamples,
    run_scores::RunScores,
    score_parts::ScoreParts,
    scorer::Scorer,
};
use crate::{Error, Result, background::BackgroundJob, database::Database, pipeline, score_memory::ScoreFile};

/// A progress page polls about every second, so a profile with no request for this long has nobody waiting for it.
const ABANDONED_AFTER: Duration = Duration::from_secs(4);
/// A profile's size is estimated with at least this many runs, since it may not have been scored yet.
const LEAST_RUNS_ASSUMED: usize = 20;
/// Only pages about one or two runs need their invented fields.
const INVENTED_RUNS_CACHED: usize = 6;
const FIELD_ERRORS_CACHED: usize = 2;
const SEARCHES_CACHED: usize = 8;

/// Something that can be scored.
#[derive(Debug, Clone)]
pub enum ScoreSource {
    Run { id: RunId, blocks: usize },
    Baseline(Baseline),
}

impl ScoreSource {
    pub fn of_run(run: &RunRow) -> Self {
        run.baseline().map_or_else(|| Self::Run { id: run.id.clone(), blocks: run.blocks }, Self::Baseline)
    }

    fn id(&self) -> &str {
        match self {
            Self::Run { id, .. } => id,
            Self::Baseline(baseline) => baseline.key(),
        }
    }
}

pub struct ProfileScores {
    pub name: Option<String>,
    pub profile: Profile,
    pub samples: ProfiledSamples,
    /// Scores runs for the pages that show their progress.
    pub scoring_job: BackgroundJob,
    pub lookup_job: BackgroundJob,
    /// The sets of patterns that the check for noise tries.
    pub noise_patterns: OnceCell<Vec<Vec<String>>>,
    pub invention_searches: OnceLru<Arc<InventionSearch>>,
    database: Database,
    file: Arc<ScoreFile>,
    by_source: RwLock<HashMap<String, RunScores>>,
    /// Held while runs are loaded or scored, so that none is done twice.
    runs_lock: Mutex<()>,
    /// The same for baselines, which must not hold up the runs.
    baselines_lock: Mutex<()>,
    /// Shared by a benchmark's profiles. Scoring needs every sample's truth in memory and all the cores, so they queue.
    scoring_lock: Arc<Mutex<()>>,
    last_used: Mutex<Instant>,
    /// By run.
    invented: OnceLru<Arc<Invented>>,
    field_errors: OnceLru<Arc<FieldErrors>>,
    baseline_blocks: OnceLru<Blocks>,
    /// By the patterns that they ignore besides this profile's. They go with it, and so never evict it.
    stricter: Mutex<HashMap<Vec<String>, Arc<Self>>>,
}

impl ProfileScores {
    pub fn new(
        name: Option<&str>,
        profile: &Profile,
        samples: ProfiledSamples,
        database: &Database,
        scoring_lock: &Arc<Mutex<()>>,
    ) -> Self {
        Self {
            name: name.map(Into::into),
            profile: profile.clone(),
            samples,
            scoring_job: BackgroundJob::default(),
            lookup_job: BackgroundJob::default(),
            noise_patterns: OnceCell::new(),
            invention_searches: OnceLru::new(SEARCHES_CACHED),
            database: database.clone(),
            file: ScoreFile::new(&database.score_memory),
            by_source: RwLock::default(),
            runs_lock: Mutex::default(),
            baselines_lock: Mutex::default(),
            scoring_lock: scoring_lock.clone(),
            last_used: Mutex::new(Instant::now()),
            invented: OnceLru::new(INVENTED_RUNS_CACHED),
            field_errors: OnceLru::new(FIELD_ERRORS_CACHED),
            baseline_blocks: OnceLru::new(Baseline::ALL.len()),
            stricter: Mutex::default(),
        }
    }

    /// The scores under this profile with `patterns` ignored too. They are kept, so `patterns` must not come from a user.
    pub fn also_ignoring(&self, patterns: &[String]) -> Result<Arc<Self>> {
        if let Some(scores) = self.stricter.lock().get(patterns) {
            return Ok(scores.clone());
        }
        let profile = Profile { base: self.profile.base, ignore: [&self.profile.ignore, patterns].concat() };
        let samples = ProfiledSamples::new(&self.samples.stored, &profile)?;
        let scores = Self::new(None, &profile, samples, &self.database, &self.scoring_lock);
        Ok(self.stricter.lock().entry(patterns.to_vec()).or_insert(Arc::new(scores)).clone())
    }

    pub fn is_raw(&self) -> bool {
        self.name.as_deref() == Some("raw")
    }

    pub(super) fn touch(&self) {
        *self.last_used.lock() = Instant::now();
    }

    /// Whether someone is using it, or watching it being scored.
    pub fn is_watched(&self) -> bool {
        self.last_used.lock().elapsed() < ABANDONED_AFTER
    }

    pub(super) fn usage(&self) -> ProfileUsage {
        ProfileUsage {
            predictions: self.by_source.read().len().max(LEAST_RUNS_ASSUMED) * self.samples.stored.count,
            is_raw: self.is_raw(),
            is_watched: self.is_watched(),
            is_being_scored: self.scoring_job.is_running(),
        }
    }

    pub fn is_scoring_baselines(&self) -> bool {
        self.baselines_lock.is_locked()
    }

    pub fn forget<'a>(&self, runs: impl Iterator<Item = &'a str> + Clone) {
        self.stricter.lock().values().for_each(|scores| scores.forget(runs.clone()));
        let mut by_source = self.by_source.write();
        runs.for_each(|run| _ = by_source.remove(run));
    }

    /// Those of `sources` whose scores are not at hand.
    pub fn missing<'a>(&self, sources: &'a [ScoreSource]) -> Vec<&'a ScoreSource> {
        let by_source = self.by_source.read();
        sources.iter().filter(|source| !by_source.contains_key(source.id())).collect()
    }

    /// The scores of those of `runs` that are at hand.
    pub fn at_hand<'a>(&self, runs: impl Iterator<Item = &'a RunRow>) -> Vec<RunScores> {
        let by_source = self.by_source.read();
        runs.filter_map(|run| by_source.get(run.id.as_str()).cloned()).collect()
    }

    pub fn scores(&self, sources: &[ScoreSource]) -> Result<Vec<RunScores>> {
        self.score_while(sources, || true)?;
        let by_source = self.by_source.read();
        let gone = || Error::from(cascadeboard_store::Error::Gone("run"));
        sources.iter().map(|source| by_source.get(source.id()).cloned().ok_or_else(gone)).collect()
    }

    /// Loads the missing scores that are stored, and computes the rest one by one for as long as `is_wanted`.
    pub fn score_while(&self, sources: &[ScoreSource], is_wanted: impl Fn() -> bool) -> Result<()> {
        let (_own_lock, scoring_lock) = match self.missing(sources).first() {
            None => return Ok(()),
            Some(ScoreSource::Run { .. }) => (self.runs_lock.lock(), Some(&self.scoring_lock)),
            Some(ScoreSource::Baseline(_)) => (self.baselines_lock.lock(), None),
        };
        self.load(&self.missing(sources))?;
        let missing = self.missing(sources);
        if missing.is_empty() {
            return Ok(());
        }
        let _scoring_lock = scoring_lock.map(|lock| lock.lock());
        if !is_wanted() {
            return Ok(());
        }
        let scorer = Scorer::new(&self.samples)?;
        for source in missing.into_iter().take_while(|_| is_wanted()) {
            let bytes = self.compute(&scorer, source)?.to_bytes()?;
            let scores = RunScores::from_fresh_bytes(&bytes, scorer.task, &self.file)?;
            self.store(source, bytes);
            self.by_source.write().insert(source.id().into(), scores);
        }
        Ok(())
    }

    /// `None` for a profile that is not saved.
    fn store_key<'a>(&'a self, source: &'a ScoreSource) -> Option<ScoresKey<'a>> {
        let (benchmark, profile) = (&self.samples.stored.benchmark, self.name.as_deref()?);
        Some(ScoresKey { benchmark, run: source.id(), profile, scorer_version: SCORER_VERSION })
    }

    fn load(&self, sources: &[&ScoreSource]) -> Result<()> {
        let load = |key: ScoresKey| {
            let bytes = self.database.wait(self.database.store.scores(key))?;
            let scores =
                bytes.map(|bytes| RunScores::from_bytes(&bytes, self.samples.stored.task, &self.file)).transpose()?;
            self.by_source.write().extend(scores.flatten().map(|scores| (key.run.into(), scores)));
            Ok(())
        };
        pipeline::in_order(sources.iter().filter_map(|source| self.store_key(source)).map(Ok), load, Ok)
    }

    fn compute(&self, scorer: &Scorer, source: &ScoreSource) -> Result<ScoreParts> {
        let mut trials = Vec::with_capacity(scorer.index.len());
        match source {
            ScoreSource::Run { .. } => {
                let score = |block, coded: Coded<_>| scorer.score_block(block, &coded);
                self.blocks(source)?.scan_coded(Parts::Whole, score, |block| trials.extend(block))?;
            }
            ScoreSource::Baseline(baseline) => baselines::predict(*baseline, &self.samples, |sample, changes| {
                scorer.score_changes(sample, changes, trials.len() as u32).map(|trial| trials.push(trial))
            })?,
        }
        Ok(ScoreParts::new(scorer, &trials))
    }

    /// Stored scores only make the next start quicker, so no reader waits for them, and a failure is only logged.
    fn store(&self, source: &ScoreSource, data: Vec<u8>) {
        let Some(ScoresKey { benchmark, run, profile, scorer_version }) = self.store_key(source) else { return };
        let store = self.database.store.clone();
        let [benchmark, run, profile] = [benchmark, run, profile].map(String::from);
        self.database.write_behind(async move {
            let key = ScoresKey { benchmark: &benchmark, run: &run, profile: &profile, scorer_version };
            if let Err(error) = store.put_scores(key, &data).await
                && !error.is_closed()
            {
                tracing::warn!(%error, "scores could not be stored, and will be worked out again at the next start");
            }
        });
    }

    /// A reference line's predictions are made when they are first read.
    pub fn blocks(&self, source: &ScoreSource) -> Result<Blocks> {
        match source {
            ScoreSource::Run { id, blocks } => {
                Ok(Blocks::stored(&self.database, id, *blocks, self.samples.stored.task))
            }
            ScoreSource::Baseline(baseline) => self
                .baseline_blocks
                .get_or_compute(baseline.key().into(), || baselines::blocks(*baseline, &self.samples)),
        }
    }

    pub fn invented(&self, source: &ScoreSource, scores: &RunScores) -> Result<Arc<Invented>> {
        let find = || Invented::find(&self.samples, &self.blocks(source)?, scores).map(Arc::new);
        self.invented.get_or_compute(source.id().into(), find)
    }

    pub fn field_errors(
        &self,
        source: &ScoreSource,
        scores: &RunScores,
        with_values: bool,
    ) -> Result<Arc<FieldErrors>> {
        let find = || FieldErrors::find(&self.samples, &self.blocks(source)?, scores, with_values).map(Arc::new);
        self.field_errors.get_or_compute(format!("{} {with_values}", source.id()), find)
    }
}
