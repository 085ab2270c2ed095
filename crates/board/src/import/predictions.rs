//! Imports runs: which inputs make each, what it is called, and whether it is there already.

use std::{sync::Arc, thread};

use cascadeboard_formats::{
    Format, Header, Input, LocatedError, Options, Pending, Place, Reading, Warnings, read_predictions,
};
use cascadeboard_model::{Answer, Keyword, Name, Params, Prediction, RunAbout, quoted};
use cascadeboard_score::SCORER_VERSION;
use cascadeboard_store::{self as store, NewRun, Parts, RunRow};

use super::{
    BenchmarkImport, Imported, RunImport, Session, Summary,
    draft::{Draft, Gathered},
    equality,
};
use crate::{
    Error, ErrorKind, Result,
    data::{Blocks, Scorer},
    ids,
    scope::ScoredRun,
};

impl Session<'_> {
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
                self.add_benchmark(&BenchmarkImport { name: Some(request.benchmark.parse()?), inputs }, true)?
            }
            found => found?,
        };
        let profile_scores = benchmark.data.raw()?;
        let marker = Scorer::new(&benchmark.data, &profile_scores)?;
        let label = |truth: &Answer| if let Answer::Label(label) = truth { Some(label.clone()) } else { None };
        let classes = Arc::new(marker.index.truths.iter().filter_map(label).collect());
        let options = Options { classes, ..self.options(Some(marker.task)) };
        let made_the_benchmark = self.benchmark.is_some();
        // Each run's scores are gathered into columns while the next is being read, so that no core waits.
        thread::scope(|threads| {
            let mut earlier = None;
            for (number, inputs) in groups.enumerate() {
                let mut draft = Draft::new(&benchmark, &marker, &self.spool);
                for input in inputs {
                    self.read_run(input, &options, made_the_benchmark && number == 0, &mut draft)?;
                }
                self.check(&mut draft)?;
                if let Some(earlier) = earlier.replace(threads.spawn(|| draft.gather())) {
                    self.add_gathered(earlier.join(), request)?;
                }
            }
            earlier.map_or(Ok(()), |last| self.add_gathered(last.join(), request))
        })
    }

    /// `is_the_truth`: the benchmark was just made from this input, which so cannot disagree with it.
    fn read_run(&self, input: &Input, options: &Options, is_the_truth: bool, draft: &mut Draft) -> Result<()> {
        let (reading, task) = (read_predictions(input, options)?, draft.marker.task);
        if let Some(own) = reading.header.task.filter(|own| *own != task) {
            let cause = format!("this is a run of the {} task, and the benchmark's task is {}", own.key(), task.key());
            return Err(LocatedError::new(Place::File(input.label.clone()), cause)
                .with_help("check --benchmark")
                .into());
        }
        if reading.combined && !is_the_truth {
            self.check_truth(input, draft.benchmark, draft.marker)?;
        }
        draft.read(&input.label, reading, &self.spool, self.settings.dry_run)
    }

    fn add_gathered(&mut self, gathered: thread::Result<Result<Gathered>>, request: &RunImport) -> Result<()> {
        let gathered = gathered.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let given = gathered.intake.header.run.clone();
        let mut about = RunAbout {
            model: request.model.clone().or(given.model),
            method: request.method.clone().or(given.method),
            rollout: request.rollout.or(given.rollout),
            description: self.settings.description.clone().unwrap_or(given.description),
            ..given
        };
        about.tags.extend(self.settings.tags.clone());
        self.finish(gathered, request.name.as_ref(), about)
    }

    pub(super) fn add_copy(&mut self, from: &str, run: &str, to: &str, name: Option<&Name>) -> Result<()> {
        let (from, to) = (self.board.benchmark(from)?, self.board.benchmark(to)?);
        let run = self.board.run(&from, run)?;
        let label: Arc<str> = format!("run {} of benchmark {}", quoted(&run.name), quoted(&from.row.name)).into();
        let place = Place::File(label.clone());
        let (own, other) = (from.row.task.key(), to.row.task.key());
        if own != other {
            let cause = format!("this is a run of the {own} task, and the other benchmark's task is {other}");
            return Err(LocatedError::new(place, cause).with_help("copy it to a benchmark of the same task").into());
        }
        let task = from.row.task;
        let batches =
            Blocks::stored(&self.board.database, &run.id, run.blocks, task).iter(Parts::Whole).map(move |block| {
                let predictions = block.and_then(|(_, block)| Ok(block.decode::<Prediction>(task)?));
                let predictions = predictions.map_err(|error| LocatedError::new(place.clone(), error.to_string()))?;
                let place = place.clone();
                Ok(Pending::new(move |take| {
                    predictions.into_iter().for_each(|prediction| take(Ok((place.clone(), prediction))));
                    Warnings::default()
                }))
            });
        let mut reading = Reading::new(Format::Native, Box::new(batches));
        reading.header = Header { run_name: Some((*run.name).into()), ..Header::default() };

        let profile_scores = to.data.raw()?;
        let marker = Scorer::new(&to.data, &profile_scores)?;
        let mut draft = Draft::new(&to, &marker, &self.spool);
        // A path's last part is taken for the source's name, and a run's name may hold slashes.
        draft.read(&label.replace('/', "∕"), reading, &self.spool, false)?;
        self.check(&mut draft)?;
        self.finish(draft.gather()?, name, run.about)
    }

    fn check(&self, draft: &mut Draft) -> Result<()> {
        self.name_the_right_benchmark(draft)?;
        draft.intake.check(self.settings, "predictions")
    }

    fn finish(&mut self, gathered: Gathered, name: Option<&Name>, about: RunAbout) -> Result<()> {
        let Gathered { benchmark, blocks, intake, scored, stored_scores } = gathered;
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
        let twin = benchmark.runs.iter().find(|run| run.name == row.name);
        match twin {
            None => self.runs.push(NewRun {
                row: row.clone(),
                first_block: blocks.start,
                scores: stored_scores,
                scorer_version: SCORER_VERSION,
            }),
            Some(twin) => {
                let (stored, stored_standing) = self.board.standing_predictions(benchmark, twin)?;
                let new = Blocks::spooled(&self.spool, blocks.start, row.blocks, benchmark.row.task);
                if !equality::same::<Prediction>((&stored, Some(&stored_standing)), (&new, Some(&scored.standing())))? {
                    return Err(store::Error::NameTaken { kind: "run", name: (*row.name).into() }.into());
                }
            }
        }

        let (row, slug) = (twin.unwrap_or(&row), benchmark.row.slug.clone());
        let (index, scored) = (benchmark.data.index()?, Arc::new(scored));
        let (scored_run, all) =
            (ScoredRun::new(row, scored, benchmark.row.task.metrics().into(), index, Default::default()), &index.all);
        self.summaries.push(Summary {
            id: row.id.to_string(),
            url: self.board.urls.public(&self.board.urls.run(&slug, &row.id, &Params::default())),
            new: twin.is_none(),
            coverage: Some(scored_run.coverage(all)),
            metrics: scored_run.metrics(all),
            ..intake.into_summary(Imported::Run, &row.name, &benchmark.row, self.settings)
        });
        Ok(())
    }

    /// Where no id fits, ten faults say less than one that tells whose run this is.
    fn name_the_right_benchmark(&self, draft: &mut Draft) -> Result<()> {
        let (Some(id), 0) = (&draft.stranger, draft.intake.refusal.good) else { return Ok(()) };
        let as_number = |id: &str| id.parse::<f64>().ok();
        if let Some(own) =
            as_number(id).and_then(|number| draft.marker.index.ids.iter().find(|own| as_number(own) == Some(number)))
        {
            let message =
                format!("the run's id {} is the benchmark's {} written as another number", quoted(id), quoted(own));
            return Err(Error::invalid(
                message,
                "ids are text: save them as text, so that a spreadsheet leaves them as they are",
            ));
        }
        let mut others = self.board.benchmarks().into_iter();
        let owner = others.find(|other| other.data.index().is_ok_and(|index| index.find(id).is_some()));
        let (Some(fault), name) = (draft.intake.refusal.faults.first(), quoted(&draft.benchmark.row.name)) else {
            return Ok(());
        };
        let (whose, help) = match owner.map(|owner| quoted(&owner.row.name)) {
            Some(owner) => (format!("benchmark {owner}"), format!("pass --benchmark {owner}")),
            None => (
                "another benchmark".into(),
                format!("check --benchmark: the ids of {name} look like {}", quoted(draft.marker.index.id(0))),
            ),
        };
        let cause = format!(
            "sample {} is not in benchmark {name}, nor is any other: this looks like a run of {whose}",
            quoted(id)
        );
        Err(LocatedError::new(fault.place.clone(), cause).with_help(help).into())
    }
}
