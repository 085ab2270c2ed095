//! Reads files into the store: all or nothing, and nothing at all if the same content is there.

mod draft;
pub(crate) mod equality;
mod intake;
mod joined;
mod predictions;
mod revision;
mod samples;
mod summary;

use std::sync::Arc;

use cascadeboard_formats::{Input, Options};
use cascadeboard_model::{Name, Rollout, Tags, Task};
use cascadeboard_store::{self as store, NewBenchmark, NewRun, Spool};
use samples::Purpose;
pub use summary::{ColumnMapping, Imported, Summary};

use crate::{Board, Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub reading: Options,
    /// Leave faulty records out, and take the rest.
    pub skip_bad: bool,
    /// Do everything but store it, and show the first records as they were understood.
    pub dry_run: bool,
    /// Overrides what the file says.
    pub task: Option<Task>,
    pub description: Option<String>,
    pub tags: Tags,
}

#[derive(Debug, Clone, Default)]
pub struct BenchmarkImport {
    /// `None` takes the name in the file, or else the file's own.
    pub name: Option<Name>,
    /// Each with the split that its samples are put in.
    pub inputs: Vec<(Input, Option<String>)>,
    /// The slug or name of a benchmark of which this is the next version.
    pub revises: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct RunImport {
    /// A name or a slug.
    pub benchmark: String,
    /// With a name the inputs make one run. Without, each makes its own.
    pub name: Option<Name>,
    pub model: Option<String>,
    pub method: Option<String>,
    pub rollout: Option<Rollout>,
    pub inputs: Vec<Input>,
}

/// One attempt at an import: what it has read so far, and will publish.
struct ImportAttempt<'a> {
    board: &'a Board,
    settings: &'a Settings,
    spool: Arc<Spool>,
    benchmark: Option<NewBenchmark>,
    runs: Vec<NewRun>,
    summaries: Vec<Summary>,
}

impl Board {
    /// For a new version, the summaries of its runs come first.
    pub fn import_benchmark(&self, request: &BenchmarkImport, settings: &Settings) -> Result<Vec<Summary>> {
        self.import(settings, |attempt| match &request.revises {
            Some(earlier) => attempt.add_revision(request, earlier),
            None => attempt.add_benchmark(request, Purpose::Itself).map(drop),
        })
    }

    /// The summaries of the runs, after that of the benchmark if the files made one.
    pub fn import_runs(&self, request: &RunImport, settings: &Settings) -> Result<Vec<Summary>> {
        self.import(settings, |attempt| attempt.add_runs(request))
    }

    /// Scores the predictions of `run` in benchmark `from` on benchmark `to`, as a new run.
    pub fn copy_run(
        &self,
        from: &str,
        run: &str,
        to: &str,
        name: Option<&Name>,
        skip_bad: bool,
    ) -> Result<Vec<Summary>> {
        self.import(&Settings { skip_bad, ..Settings::default() }, |attempt| attempt.add_copy(from, run, to, name))
    }

    fn import(&self, settings: &Settings, read: impl Fn(&mut ImportAttempt) -> Result<()>) -> Result<Vec<Summary>> {
        let mut races_lost = 0;
        loop {
            self.refresh()?;
            let mut attempt = ImportAttempt {
                board: self,
                settings,
                spool: Arc::default(),
                benchmark: None,
                runs: Vec::new(),
                summaries: Vec::new(),
            };
            read(&mut attempt)?;
            let ImportAttempt { spool, benchmark, runs, summaries, .. } = attempt;
            if settings.dry_run || (benchmark.is_none() && runs.is_empty()) {
                return Ok(summaries);
            }
            match self.database.wait(self.store().publish(benchmark.as_ref(), &runs, &spool)) {
                // Another import took a name meanwhile. Reading again finds out whether its content is the same.
                Err(Error::Store(store::Error::NameTaken { .. })) if races_lost < 3 => races_lost += 1,
                outcome => return outcome.and_then(|()| self.refresh()).map(|()| summaries),
            }
        }
    }
}
