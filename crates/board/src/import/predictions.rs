//! Imports runs: which inputs make each, what it is called, and whether it is there already.

use std::{sync::Arc, thread};

use cascadeboard_formats::{
    Format, Header, Input, LocatedError, Options, Pending, Place, Reading, Warnings, read_predictions,
};
use cascadeboard_model::{Answer, Keyword, Name, Params, Prediction, RunAbout, quoted};
use cascadeboard_score::SCORER_VERSION;
use cascadeboard_store::{self as store, NewRun, Parts, RunRow};

use super::{
    BenchmarkImport, ImportAttempt, Imported, RunImport, Summary,
    draft::{RunDraft, ScoredRunImport},
    equality,
    joined::JoinedBenchmark,
    samples::Purpose,
};
use crate::{
    Benchmark, Error, ErrorKind, Result,
    board::require_imported,
    data::{Blocks, Index, RunScores, Scorer},
    ids,
    scope::{ScoredRun, Scoring},
    score_memory::ScoreFile,
};

impl ImportAttempt<'_> {
    pub(super) fn add_runs(&mut self, request: &RunImport) -> Result<()> {
        let groups = request.inputs.chunks(if request.name.is_some() { request.inputs.len().max(1) } else { 1 });
        let benchmark = match self.board.benchmark(&request.benchmark) {
            Err(missing) if matches!(missing.kind(), ErrorKind::NotFound | ErrorKind::Deleted) => {
                let mut inputs = Vec::new();
                for input in groups.clone().next().unwrap_or_default() {
                    let options = Options { progress: Default::default(), ..self.options(None) };
                    inputs.extend(read_predictions(input, &options)?.combined.then(|| (input.clone(), None)));
                }
                if inputs.is_empty() {
                    return Err(missing);
                }
                self.add_benchmark(
                    &BenchmarkImport { name: Some(request.benchmark.parse()?), inputs, revises: None },
                    Purpose::ForRuns,
                )?
            }
            found => found?,
        };
        let profile_scores = benchmark.cache.raw()?;
        let scorer = Scorer::new(&profile_scores.samples)?;
        let label = |truth: &Answer| if let Answer::Label(label) = truth { Some(label.clone()) } else { None };
        let classes = Arc::new(scorer.index.truths.iter().filter_map(label).collect());
        let options = Options { classes, ..self.options(Some(scorer.task)) };
        let made_the_benchmark = self.benchmark.is_some();
        // Each run's score columns are built while the next is being read, so that no core waits.
        thread::scope(|threads| {
            let mut earlier = None;
            for (number, inputs) in groups.enumerate() {
                let mut draft = RunDraft::new(&benchmark, &scorer, &self.spool);
                for input in inputs {
                    self.read_run(input, &options, made_the_benchmark && number == 0, &mut draft)?;
                }
                self.check(&mut draft)?;
                if let Some(earlier) = earlier.replace(threads.spawn(|| draft.build_columns())) {
                    self.add_scored(earlier.join(), request)?;
                }
            }
            earlier.map_or(Ok(()), |last| self.add_scored(last.join(), request))
        })
    }

    /// With `made_the_benchmark` the benchmark came from this input, so its truth need not be checked.
    fn read_run(&self, input: &Input, options: &Options, made_the_benchmark: bool, draft: &mut RunDraft) -> Result<()> {
        let (reading, task) = (read_predictions(input, options)?, draft.scorer.task);
        if let Some(own) = reading.header.task.filter(|own| *own != task) {
            let cause = format!("this is a run of the {} task, and the benchmark's task is {}", own.key(), task.key());
            return Err(LocatedError::new(Place::File(input.label.clone()), cause)
                .with_help("check --benchmark")
                .into());
        }
        let reading =
            reading.joining(&JoinedBenchmark { about: &draft.benchmark.row.about, index: draft.scorer.index })?;
        if reading.combined && !made_the_benchmark {
            self.check_truth(input, options, draft.benchmark, draft.scorer)?;
        }
        draft.read(&input.label, reading, &self.spool, self.settings.dry_run)
    }

    fn add_scored(&mut self, scored: thread::Result<Result<ScoredRunImport>>, request: &RunImport) -> Result<()> {
        let scored = scored.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let given = scored.intake.header.run.clone();
        let mut about = RunAbout {
            model: request.model.clone().or(given.model),
            method: request.method.clone().or(given.method),
            rollout: request.rollout.or(given.rollout),
            description: self.settings.description.clone().unwrap_or(given.description),
            ..given
        };
        about.tags.extend(self.settings.tags.clone());
        self.finish(scored, request.name.as_ref(), about)
    }

    pub(super) fn add_copy(&mut self, from: &str, run: &str, to: &str, name: Option<&Name>) -> Result<()> {
        let (from, to) = (self.board.benchmark(from)?, self.board.benchmark(to)?);
        let run = self.board.run(&from, run)?;
        require_imported(&run)?;
        let label: Arc<str> = format!("run {} of benchmark {}", quoted(&run.name), quoted(&from.row.name)).into();
        let place = Place::File(label.clone());
        let (own, other) = (from.row.task.key(), to.row.task.key());
        if own != other {
            let cause = format!("this is a run of the {own} task, and the other benchmark's task is {other}");
            return Err(LocatedError::new(place, cause).with_help("copy it to a benchmark of the same task").into());
        }
        let profile_scores = to.cache.raw()?;
        let scorer = Scorer::new(&profile_scores.samples)?;
        let mut draft = RunDraft::new(&to, &scorer, &self.spool);
        // A path's last part is taken for the source's name, and a run's name may hold slashes.
        draft.read(&label.replace('/', "∕"), stored_predictions(&from, &run, place, None), &self.spool, false)?;
        self.check(&mut draft)?;
        self.finish(draft.build_columns()?, name, run.about)
    }

    fn check(&self, draft: &mut RunDraft) -> Result<()> {
        self.check_for_wrong_benchmark(draft)?;
        draft.intake.check(self.settings, "predictions")
    }

    pub(super) fn finish(&mut self, scored: ScoredRunImport, name: Option<&Name>, about: RunAbout) -> Result<()> {
        let ScoredRunImport { benchmark, blocks, mut intake, stored_scores } = scored;
        let file = ScoreFile::new(&self.board.database.score_memory);
        let scores = RunScores::from_fresh_bytes(&stored_scores, benchmark.row.task, &file)?;
        let name = intake.name(name, intake.header.run_name.as_ref())?;
        if self.summaries.iter().any(|earlier| earlier.kind == Imported::Run && earlier.name == *name) {
            let help = "import them one at a time with --name, or give one --name to make one run of them all";
            return Err(Error::invalid(format!("two of the inputs would both be named {}", quoted(&name)), help));
        }

        let row = RunRow {
            id: ids::new_id(),
            benchmark: benchmark.row.id.clone(),
            ordinal: 0,
            name,
            archived: false,
            blocks: blocks.len(),
            about,
            provenance: intake.provenance(),
            created: ids::now(),
        };
        if let Some(later) = self.board.later_version(benchmark) {
            intake.warnings.add(&format!(
                "the benchmark has a later version, {}, which does not get this run",
                quoted(&later.row.name)
            ));
        }
        let existing = benchmark.runs.iter().find(|run| run.name == row.name);
        match existing {
            None => self.runs.push(NewRun {
                row: row.clone(),
                first_block: blocks.start,
                scores: stored_scores,
                scorer_version: SCORER_VERSION,
            }),
            Some(existing) => {
                let (stored, stored_kept) = self.board.kept_predictions(benchmark, existing)?;
                let new = Blocks::spooled(&self.spool, blocks.start, row.blocks, benchmark.row.task);
                if !equality::same::<Prediction>(
                    (&stored, Some(&stored_kept)),
                    (&new, Some(&scores.calls().kept_positions())),
                )? {
                    return Err(store::Error::NameTaken { kind: "run", name: (*row.name).into() }.into());
                }
                for part in unstored(&row.about, &existing.about) {
                    intake.warnings.add(&format!("the run was there already, and keeps its own {part}"));
                }
            }
        }

        let (row, slug) = (existing.unwrap_or(&row), benchmark.row.slug.clone());
        let index = benchmark.cache.samples.index()?;
        let scoring = Scoring::new(benchmark, index, &Default::default(), std::slice::from_ref(&scores));
        let (scored_run, all) = (ScoredRun::new(row, scores, &scoring), &index.all);
        self.summaries.push(Summary {
            id: row.id.to_string(),
            url: self.board.urls.public(&self.board.urls.run(&slug, &row.id, &Params::default())),
            new: existing.is_none(),
            coverage: Some(scored_run.coverage(all)),
            metrics: scored_run.metrics(all),
            ..intake.into_summary(Imported::Run, &row.name, &benchmark.row, self.settings)
        });
        Ok(())
    }

    /// If no id is in the benchmark, one error that names the right benchmark helps more than ten about ids.
    fn check_for_wrong_benchmark(&self, draft: &mut RunDraft) -> Result<()> {
        let (Some(id), 0) = (&draft.unknown_id, draft.intake.refusal.good) else { return Ok(()) };
        let as_number = |id: &str| id.parse::<f64>().ok();
        if let Some(own) =
            as_number(id).and_then(|number| draft.scorer.index.ids.iter().find(|own| as_number(own) == Some(number)))
        {
            let message =
                format!("the run's id {} is the benchmark's {} written as another number", quoted(id), quoted(own));
            return Err(Error::invalid(
                message,
                "ids are text: save them as text, so that a spreadsheet leaves them as they are",
            ));
        }
        let mut others = self.board.benchmarks().into_iter();
        let owner = others.find(|other| other.cache.samples.index().is_ok_and(|index| index.find(id).is_some()));
        let (Some(fault), name) = (draft.intake.refusal.faults.first(), quoted(&draft.benchmark.row.name)) else {
            return Ok(());
        };
        let (whose, help) = match owner.map(|owner| quoted(&owner.row.name)) {
            Some(owner) => (format!("benchmark {owner}"), format!("pass --benchmark {owner}")),
            None => (
                "another benchmark".into(),
                format!("check --benchmark: the ids of {name} look like {}", quoted(draft.scorer.index.id(0))),
            ),
        };
        let cause = format!(
            "sample {} is not in benchmark {name}, nor is any other: this looks like a run of {whose}",
            quoted(id)
        );
        Err(LocatedError::new(fault.place.clone(), cause).with_help(help).into())
    }
}

/// With `within`, only those for its samples.
pub(super) fn stored_predictions(
    from: &Benchmark,
    run: &RunRow,
    place: Place,
    within: Option<Arc<Index>>,
) -> Reading<Prediction> {
    let task = from.row.task;
    let batches = from.cache.run_blocks(&run.id, run.blocks).iter(Parts::Whole).map(move |block| {
        let predictions = block.and_then(|(_, block)| Ok(block.decode::<Prediction>(task)?));
        let mut predictions = predictions.map_err(|error| LocatedError::new(place.clone(), error.to_string()))?;
        predictions.retain(|prediction| within.as_ref().is_none_or(|index| index.find(&prediction.id).is_some()));
        let place = place.clone();
        Ok(Pending::new(move |take| {
            predictions.into_iter().for_each(|prediction| take(Ok((place.clone(), prediction))));
            Warnings::default()
        }))
    });
    let mut reading = Reading::new(Format::Native, Box::new(batches));
    reading.header = Header { run_name: Some((*run.name).into()), ..Header::default() };
    reading
}

/// What `given` says of a run that `stored` does not.
fn unstored(given: &RunAbout, stored: &RunAbout) -> impl Iterator<Item = &'static str> {
    let parts = [
        ("model", given.model.is_some() && given.model != stored.model),
        ("method", given.method.is_some() && given.method != stored.method),
        ("rollout", given.rollout.is_some() && given.rollout != stored.rollout),
        ("description", !given.description.is_empty() && given.description != stored.description),
        ("tags", given.tags.iter().any(|(name, value)| stored.tags.get(name) != Some(value))),
        ("lower_is_better", given.lower_is_better().any(|metric| stored.lower_is_better().all(|own| own != metric))),
    ];
    parts.into_iter().filter_map(|(part, differs)| differs.then_some(part))
}
