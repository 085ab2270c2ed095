//! A benchmark's scores under one profile: held, loaded from the store, or worked out from the blocks.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use cascadeboard_model::{Baseline, RunId};
use cascadeboard_score::{CompiledProfile, Profile, SCORER_VERSION};
use cascadeboard_store::{Parts, ScoresKey, block::Coded};
use foldhash::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::{Mutex, RwLock};

use super::{BenchmarkCache, Blocks, Fields, Invented, Latest, RunScores, Scorer, lookup};
use crate::{Error, Result, board::Database, pipeline};

/// Something that can be scored.
#[derive(Debug, Clone)]
pub enum Source {
    Run { id: RunId, blocks: usize },
    Baseline(Baseline),
}

impl Source {
    fn id(&self) -> &str {
        match self {
            Self::Run { id, .. } => id,
            Self::Baseline(baseline) => cascadeboard_model::Keyword::key(*baseline),
        }
    }
}

/// A page that shows the progress asks again every second.
const FORSAKEN_AFTER: Duration = Duration::from_secs(4);

pub struct ProfileScores {
    pub name: Option<String>,
    pub profile: Profile,
    pub lens: CompiledProfile,
    fields: OnceCell<Fields>,
    scored: RwLock<HashMap<String, Arc<RunScores>>>,
    /// Held while runs are loaded or scored, so that none is done twice. Reference lines have a turn of their own.
    turns: [Mutex<()>; 2],
    /// How many threads are scoring in the background for pages that show their progress.
    pub preparing: AtomicUsize,
    pub(super) last_wanted: Mutex<Instant>,
    /// By run. Each is wanted only by pages about one or two runs.
    invented: Latest<Arc<Invented>, 6>,
}

impl ProfileScores {
    pub fn new(name: Option<&str>, profile: &Profile, lens: CompiledProfile) -> Self {
        Self {
            name: name.map(Into::into),
            profile: profile.clone(),
            lens,
            fields: OnceCell::new(),
            scored: RwLock::default(),
            turns: Default::default(),
            preparing: AtomicUsize::new(0),
            last_wanted: Mutex::new(Instant::now()),
            invented: Latest::default(),
        }
    }

    pub fn fields(&self, data: &BenchmarkCache) -> Result<&Fields> {
        self.fields.get_or_try_init(|| Fields::build(data, &self.lens))
    }

    pub fn run_count(&self) -> usize {
        self.scored.read().len()
    }

    pub fn is_preparing(&self) -> bool {
        self.preparing.load(Ordering::Relaxed) > 0
    }

    /// Whether someone is using it, or watching it being scored.
    pub fn is_watched(&self) -> bool {
        self.last_wanted.lock().elapsed() < FORSAKEN_AFTER
    }

    pub fn is_scoring_baselines(&self) -> bool {
        self.turns[1].is_locked()
    }

    pub fn forget<'a>(&self, runs: impl Iterator<Item = &'a str>) {
        let mut scored = self.scored.write();
        runs.for_each(|run| _ = scored.remove(run));
    }

    pub fn missing<'a>(&self, sources: &'a [Source]) -> Vec<&'a Source> {
        let scored = self.scored.read();
        sources.iter().filter(|source| !scored.contains_key(source.id())).collect()
    }

    pub(crate) fn scores(
        &self,
        data: &BenchmarkCache,
        database: &Database,
        sources: &[Source],
    ) -> Result<Vec<Arc<RunScores>>> {
        self.score_while(data, database, sources, || true)?;
        let scored = self.scored.read();
        let gone = || Error::from(cascadeboard_store::Error::Gone("run"));
        sources.iter().map(|source| scored.get(source.id()).cloned().ok_or_else(gone)).collect()
    }

    /// Scores those of `sources` that are missing, one by one, for as long as it `is_worth_it`.
    pub(crate) fn score_while(
        &self,
        data: &BenchmarkCache,
        database: &Database,
        sources: &[Source],
        is_worth_it: impl Fn() -> bool,
    ) -> Result<()> {
        let Some(is_baseline) = self.missing(sources).first().map(|first| matches!(first, Source::Baseline(_))) else {
            return Ok(());
        };
        let _turn = self.turns[usize::from(is_baseline)].lock();
        self.load(data, database, &self.missing(sources))?;
        let missing = self.missing(sources);
        let _only_scoring = (!is_baseline && !missing.is_empty()).then(|| data.scoring.lock());
        if missing.is_empty() || !is_worth_it() {
            return Ok(());
        }
        let marker = Scorer::new(data, self)?;
        missing
            .into_iter()
            .take_while(|_| is_worth_it())
            .try_for_each(|source| self.work_out(data, database, &marker, source))
    }

    fn key<'a>(&'a self, data: &'a BenchmarkCache, source: &'a Source) -> Option<ScoresKey<'a>> {
        let profile = self.name.as_deref()?;
        Some(ScoresKey { benchmark: &data.id, run: source.id(), profile, scorer_version: SCORER_VERSION })
    }

    fn load(&self, data: &BenchmarkCache, database: &Database, sources: &[&Source]) -> Result<()> {
        let load = |key: ScoresKey| {
            let scored =
                database.wait(database.store.scores(key))?.and_then(|bytes| RunScores::from_bytes(&bytes, data.task));
            self.scored.write().extend(scored.map(|scored| (key.run.into(), Arc::new(scored))));
            Ok(())
        };
        pipeline::in_order(sources.iter().filter_map(|source| self.key(data, source)).map(Ok), load, Ok)
    }

    fn work_out(&self, data: &BenchmarkCache, database: &Database, marker: &Scorer, source: &Source) -> Result<()> {
        let mut trials = Vec::with_capacity(marker.index.len());
        match source {
            Source::Run { id, blocks } => {
                let mark = |block, coded: Coded<_>| marker.mark_block(block, &coded);
                Blocks::stored(database, id, *blocks, data.task)
                    .scan_coded(Parts::Whole, mark, |block| trials.extend(block))?;
            }
            Source::Baseline(baseline) => {
                let mut mark =
                    |sample, changes: &[_]| marker.mark_changes(sample, changes).map(|trial| trials.push(trial));
                match baseline {
                    Baseline::NoChange => (0..marker.index.len() as u32).try_for_each(|sample| mark(sample, &[]))?,
                    Baseline::Lookup => lookup::predict(data, self, mark)?,
                }
            }
        }
        let scored = RunScores::new(marker, &trials);
        if let Some(key) = self.key(data, source)
            && let Err(error) = database.wait(database.store.put_scores(key, &scored.to_bytes()?))
            && !error.is_shutdown()
        {
            tracing::warn!(%error, "scores could not be stored, and will be worked out again at the next start");
        }
        self.scored.write().insert(source.id().into(), Arc::new(scored));
        Ok(())
    }

    pub fn invented(
        &self,
        data: &BenchmarkCache,
        run: &str,
        blocks: &Blocks,
        scored: &RunScores,
    ) -> Result<Arc<Invented>> {
        let find = || Invented::find(data.index()?, self.fields(data)?, &self.lens, blocks, scored).map(Arc::new);
        self.invented.get_or_make(run.into(), find)
    }
}
