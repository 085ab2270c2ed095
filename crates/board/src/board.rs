//! The catalog in memory, swapped whole when the database changes.

use std::{
    any::Any,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use cascadeboard_model::{Baseline, Keyword, Metric, RunRef, UnknownValue, quoted};
use cascadeboard_score::Profile;
use cascadeboard_store::{self as store, BenchmarkRow, Catalog, Deleted, Deletion, RunRow, Store};
use foldhash::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::{Mutex, RwLock};
use tokio::runtime::Handle;

use crate::{
    Error, ErrorKind, Result, Urls,
    access::{Grant, Shared},
    data::{BenchmarkCache, Blocks, OnceLru},
    database::Database,
    labels::Labels,
    run_tags::RunTags,
};

/// The latest answers to the costliest questions, each of its own type.
type AnswerCache = OnceLru<Arc<dyn Any + Send + Sync>>;

const ANSWERS_CACHED: usize = 32;

pub struct Board {
    pub(crate) database: Database,
    pub urls: Urls,
    snapshot: RwLock<Arc<Snapshot>>,
    refreshing: Mutex<()>,
    /// Set on a board that is narrowed to these links, whose snapshot is never renewed.
    pub(crate) only_links: Option<Vec<Grant>>,
}

#[derive(Default)]
pub(crate) struct Snapshot {
    pub revision: Option<i64>,
    pub benchmarks: Vec<Arc<Benchmark>>,
    pub profiles: BTreeMap<String, Profile>,
    pub deletions: Vec<Deletion>,
    pub notes: store::Notes,
    pub entries: store::Entries,
}

pub struct Benchmark {
    pub row: BenchmarkRow,
    /// In the order of import, with those that are archived.
    pub runs: Vec<RunRow>,
    /// Empty for a task that has no reference lines.
    baselines: Vec<RunRow>,
    /// The place among `runs` of each id and each name.
    places: HashMap<String, usize>,
    /// The reported metrics of which any run says that lower is better.
    pub(crate) lower_is_better: BTreeSet<Metric>,
    run_tags: OnceCell<RunTags>,
    pub(crate) notes: Vec<Arc<store::Note>>,
    pub(crate) entries: store::Entries,
    pub(crate) labels: OnceCell<Labels>,
    /// Set where an outsider is shown it.
    pub(crate) shared: Option<Shared>,
    /// What derives from the samples. They never change, so this passes from one snapshot to the next.
    pub(crate) cache: Arc<BenchmarkCache>,
    /// Starts empty in each snapshot, so that no answer outlives an edit, a note or a new run.
    pub(crate) answers: AnswerCache,
}

impl Benchmark {
    pub(crate) fn new(
        row: BenchmarkRow,
        runs: Vec<RunRow>,
        notes: Vec<Arc<store::Note>>,
        cache: Arc<BenchmarkCache>,
    ) -> Self {
        // Ids come last, and so win over a name that spells one.
        let keys = runs
            .iter()
            .map(|run| String::from(&*run.name))
            .zip(0..)
            .chain(runs.iter().map(|run| run.id.to_string()).zip(0..));
        let (places, lower_is_better) =
            (keys.collect(), runs.iter().flat_map(|run| run.about.lower_is_better()).collect());
        let baselines = Baseline::ALL.iter().filter(|_| row.task.scores_changes());
        Self {
            baselines: baselines.map(|&baseline| RunRow::of_baseline(baseline, &row)).collect(),
            row,
            runs,
            places,
            lower_is_better,
            run_tags: OnceCell::new(),
            notes,
            entries: store::Entries::default(),
            labels: OnceCell::new(),
            shared: None,
            cache,
            answers: AnswerCache::new(ANSWERS_CACHED),
        }
    }

    /// By id, or else by name, or else a reference line.
    pub fn find_run(&self, key: &str) -> Option<&RunRow> {
        self.imported_run(key).or_else(|| self.baselines.iter().find(|line| line.id == key || *line.name == *key))
    }

    pub(crate) fn imported_run(&self, key: &str) -> Option<&RunRow> {
        self.places.get(key).map(|&place| &self.runs[place])
    }

    /// False for a reference line whose key an imported run has as its name.
    pub fn can_name(&self, run: &RunRef) -> bool {
        self.find_run(&run.id).is_some_and(|row| row.id == run.id)
    }

    /// Those that an address can name.
    pub fn reference_lines(&self) -> impl Iterator<Item = RunRef> {
        self.baselines.iter().map(RunRef::from).filter(|line| self.can_name(line))
    }

    pub fn run_tags(&self) -> &RunTags {
        self.run_tags.get_or_init(|| RunTags::of(&self.runs))
    }

    /// `None` for a reference line.
    pub fn row_of(&self, run: &RunRef) -> Option<&RunRow> {
        self.imported_run(&run.id).filter(|row| row.id == run.id)
    }

    pub(crate) fn unknown_run(&self, key: &str) -> UnknownValue {
        UnknownValue::new("run", key, self.runs.iter().map(|run| &*run.name))
    }
}

impl Board {
    pub fn open(database: &str, runtime: Handle, urls: Urls) -> Result<Self> {
        let database = Database::open(database, runtime)?;
        let board =
            Self { database, urls, snapshot: RwLock::default(), refreshing: Mutex::default(), only_links: None };
        board.refresh()?;
        Ok(board)
    }

    pub(crate) fn fixed_at(&self, snapshot: Snapshot, links: Vec<Grant>) -> Self {
        let (database, urls, snapshot) = (self.database.clone(), self.urls.clone(), RwLock::new(Arc::new(snapshot)));
        Self { database, urls, snapshot, refreshing: Mutex::default(), only_links: Some(links) }
    }

    /// A board of its own with the same catalog, for work that outlives a request.
    pub(crate) fn detached(&self) -> Self {
        let (database, urls, snapshot) = (self.database.clone(), self.urls.clone(), RwLock::new(self.snapshot()));
        Self { database, urls, snapshot, refreshing: Mutex::default(), only_links: self.only_links.clone() }
    }

    pub fn store(&self) -> &Store {
        &self.database.store
    }

    /// Bounds the memory for scores that no question is reading. The rest wait in temporary files.
    pub fn set_score_memory(&self, bytes: u64) {
        self.database.score_memory.set_budget(bytes);
    }

    pub fn score_memory_held(&self) -> u64 {
        self.database.score_memory.bytes_held()
    }

    /// For when the program ends.
    pub fn close(&self) {
        self.database.close();
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.read().clone()
    }

    pub fn revision(&self) -> i64 {
        self.snapshot().revision.unwrap_or_default()
    }

    /// Catches up with the database.
    pub fn refresh(&self) -> Result<()> {
        let _refreshing = self.refreshing.lock();
        let old = self.snapshot();
        if self.is_narrowed() || old.revision == Some(self.database.wait(self.store().revision())?) {
            return Ok(());
        }
        let Catalog { revision, benchmarks, runs, profiles, deletions } = self.database.wait(self.store().catalog())?;
        let notes = self.database.wait(self.store().notes(&old.notes))?;
        let entries = self.database.wait(self.store().entries(&old.entries))?;
        let benchmarks = benchmarks.into_iter().map(|row| {
            let known = old.benchmarks.iter().find(|known| known.row.id == row.id).map(|known| known.cache.clone());
            let blocks = || Blocks::stored(&self.database, &row.id, row.blocks, row.task);
            let cache = known.unwrap_or_else(|| Arc::new(BenchmarkCache::new(&row, blocks(), &self.database)));
            let runs = runs.iter().filter(|run| run.benchmark == row.id).cloned().collect();
            let notes = notes.all.iter().filter(|note| note.benchmark == row.id).cloned().collect();
            cache.forget(deletions.iter().map(|deletion| deletion.id.as_str()));
            Arc::new(Benchmark { entries: entries.of_benchmark(&row.id), ..Benchmark::new(row, runs, notes, cache) })
        });
        let benchmarks = benchmarks.collect();
        let profiles = profiles.into_iter().map(|row| Ok((row.name, serde_json::from_str(&row.definition)?)));
        let profiles = profiles.collect::<Result<_, serde_json::Error>>().map_err(Error::internal)?;
        *self.snapshot.write() =
            Arc::new(Snapshot { revision: Some(revision), benchmarks, profiles, deletions, notes, entries });
        Ok(())
    }

    pub fn benchmarks(&self) -> Vec<Arc<Benchmark>> {
        self.snapshot().benchmarks.clone()
    }

    /// By slug, or else by name.
    pub fn benchmark(&self, key: &str) -> Result<Arc<Benchmark>> {
        let snapshot = self.snapshot();
        let by = |matches: &dyn Fn(&BenchmarkRow) -> bool| snapshot.benchmarks.iter().find(|one| matches(&one.row));
        if let Some(found) = by(&|row| row.slug == key).or_else(|| by(&|row| *row.name == *key)) {
            return Ok(found.clone());
        }
        // Another process may have imported it since the last look.
        if self.has_moved_on(&snapshot) {
            return self.benchmark(key);
        }
        Err(self.deletion(key).unwrap_or_else(|| {
            let known = UnknownValue::new("benchmark", key, snapshot.benchmarks.iter().map(|one| &*one.row.name));
            Error::not_found(format!("there is no benchmark {}", quoted(key)), known.help())
        }))
    }

    /// Whether the catalog is now another than `seen`, be it through this look at the database or another thread's.
    pub(crate) fn has_moved_on(&self, seen: &Arc<Snapshot>) -> bool {
        self.refresh().is_ok() && !Arc::ptr_eq(seen, &self.snapshot())
    }

    /// As [`Benchmark::find_run`].
    pub fn run(&self, benchmark: &Benchmark, key: &str) -> Result<RunRow> {
        benchmark.find_run(key).cloned().ok_or_else(|| {
            self.deletion(key).unwrap_or_else(|| {
                let message = format!("benchmark {} has no run {}", quoted(&benchmark.row.name), quoted(key));
                Error::not_found(message, benchmark.unknown_run(key).help())
            })
        })
    }

    /// The error for an id or a slug of something that was deleted.
    pub(crate) fn deletion(&self, key: &str) -> Option<Error> {
        let snapshot = self.snapshot();
        let deletion = snapshot.deletions.iter().rfind(|deletion| deletion.matches(key))?;
        let (kind, help) = match deletion.kind {
            Deleted::Benchmark { .. } => ("benchmark", None),
            Deleted::Run => {
                ("run", Some("figures that rest on it cannot be shown any more; the other runs are still there".into()))
            }
        };
        let day = deletion.deleted.split('T').next().unwrap_or_default();
        let message = format!("the {kind} {} was deleted on {day}", quoted(&deletion.name));
        Some(Error::Message { kind: ErrorKind::Deleted, message, help })
    }
}

/// For what only an imported run can undergo.
pub(crate) fn require_imported(run: &RunRow) -> Result<()> {
    let refusal = |_| {
        Error::invalid(format!("{} is a reference line, and is not stored", quoted(&run.name)), "name an imported run")
    };
    run.baseline().map(refusal).map_or(Ok(()), Err)
}
