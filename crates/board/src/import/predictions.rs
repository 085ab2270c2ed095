//! Imports runs, scoring each prediction as it is read.

use std::sync::Arc;

use cascadeboard_formats::{Fault, Format, Header, Pending, Place, Reading, Warnings, fold_id, read_predictions};
use cascadeboard_model::{Answer, Keyword, Name, Params, Prediction, RunAbout, Task, Text, quoted};
use cascadeboard_score::SCORER_VERSION;
use cascadeboard_store::{
    self as store, NewRun, Parts, RunRow,
    block::{Block, Writer},
};
use foldhash::HashMap;

use super::{BenchmarkImport, Imported, RunImport, Session, Summary, equality, intake::Intake};
use crate::{
    Benchmark, Error, ErrorKind, Result,
    data::{Blocks, Index, Marker, Scored, Trial, position},
    ids, pipeline,
    scope::Entrant,
};

/// A run that gets this many changes right, and nothing wrong, is more likely a slip than a predictor.
const SUSPICIOUSLY_MANY: usize = 5;

/// A run whose inputs are being read.
struct Draft<'a> {
    benchmark: &'a Benchmark,
    marker: &'a Marker<'a>,
    first_block: usize,
    intake: Intake,
    trials: Vec<Trial>,
    /// An id that the benchmark lacks.
    stranger: Option<Text>,
}

#[derive(Default)]
struct Marked {
    block: Option<Block>,
    trials: Vec<Trial>,
    faults: Vec<Fault>,
    warnings: Warnings,
    changes: usize,
    stranger: Option<Text>,
    preview: Vec<Prediction>,
}

impl Session<'_> {
    pub(super) fn add_runs(&mut self, request: &RunImport) -> Result<()> {
        let groups = request.inputs.chunks(if request.name.is_some() { request.inputs.len().max(1) } else { 1 });
        let benchmark = match self.board.benchmark(&request.benchmark) {
            Err(missing) if matches!(missing.kind(), ErrorKind::NotFound | ErrorKind::Deleted) => {
                let mut inputs = Vec::new();
                for input in groups.clone().next().unwrap_or_default() {
                    let options = cascadeboard_formats::Options { progress: Default::default(), ..self.options(None) };
                    inputs.extend(read_predictions(input, &options)?.combined.then(|| (input.clone(), None)));
                }
                if inputs.is_empty() {
                    return Err(missing);
                }
                self.add_benchmark(&BenchmarkImport { name: Some(request.benchmark.parse()?), inputs }, true)?
            }
            found => found?,
        };
        let profiled = benchmark.data.raw()?;
        let marker = Marker::new(&benchmark.data, &profiled)?;
        let label = |truth: &Answer| if let Answer::Label(label) = truth { Some(label.clone()) } else { None };
        let classes = Arc::new(marker.index.truths.iter().filter_map(label).collect());
        let options = cascadeboard_formats::Options { classes, ..self.options(Some(marker.task)) };
        for inputs in groups {
            let mut draft = self.draft(&benchmark, &marker);
            for input in inputs {
                let reading = read_predictions(input, &options)?;
                if let Some(task) = reading.header.task.filter(|task| *task != marker.task) {
                    let cause = format!(
                        "this is a run of the {} task, and the benchmark's task is {}",
                        task.key(),
                        marker.task.key()
                    );
                    return Err(Fault::new(Place::File(input.label.clone()), cause)
                        .with_help("check --benchmark")
                        .into());
                }
                let made_the_benchmark = self.benchmark.is_some() && self.runs.is_empty();
                if reading.combined && !made_the_benchmark {
                    self.check_truth(input, &benchmark, &marker)?;
                }
                self.read_predictions(&input.label, reading, &mut draft)?;
            }
            let given = draft.intake.header.run.clone();
            let mut about = RunAbout {
                model: request.model.clone().or(given.model),
                method: request.method.clone().or(given.method),
                rollout: request.rollout.or(given.rollout),
                description: self.settings.description.clone().unwrap_or(given.description),
                ..given
            };
            about.tags.extend(self.settings.tags.clone());
            self.finish(draft, request.name.as_ref(), about)?;
        }
        Ok(())
    }

    pub(super) fn add_copy(&mut self, from: &str, run: &str, to: &str, name: Option<&Name>) -> Result<()> {
        let (from, to) = (self.board.benchmark(from)?, self.board.benchmark(to)?);
        let run = self.board.run(&from, run)?;
        let label: Arc<str> = format!("run {} of benchmark {}", quoted(&run.name), quoted(&from.row.name)).into();
        let place = Place::File(label.clone());
        let (own, other) = (from.row.task.key(), to.row.task.key());
        if own != other {
            let cause = format!("this is a run of the {own} task, and the other benchmark's task is {other}");
            return Err(Fault::new(place, cause).with_help("copy it to a benchmark of the same task").into());
        }
        let batches = Blocks::stored(&self.board.database, &run.id, run.blocks).iter(Parts::Whole).map(move |block| {
            let predictions = block.and_then(|(_, block)| Ok(block.decode::<Prediction>()?));
            let predictions = predictions.map_err(|error| Fault::new(place.clone(), error.to_string()))?;
            let place = place.clone();
            Ok(Pending::new(move |take| {
                predictions.into_iter().for_each(|prediction| take(Ok((place.clone(), prediction))));
                Warnings::default()
            }))
        });
        let mut reading = Reading::new(Format::Native, Box::new(batches));
        reading.header = Header { run_name: Some((*run.name).into()), ..Header::default() };

        let profiled = to.data.raw()?;
        let marker = Marker::new(&to.data, &profiled)?;
        let mut draft = self.draft(&to, &marker);
        // A path's last part is taken for the source's name, and a run's name may hold slashes.
        self.read_predictions(&label.replace('/', "∕"), reading, &mut draft)?;
        self.finish(draft, name, run.about)
    }

    fn draft<'d>(&self, benchmark: &'d Benchmark, marker: &'d Marker) -> Draft<'d> {
        let trials = Vec::with_capacity(marker.index.len());
        Draft { benchmark, marker, first_block: self.spool.end(), intake: Intake::default(), trials, stranger: None }
    }

    fn read_predictions(&self, label: &str, reading: Reading<Prediction>, draft: &mut Draft) -> Result<()> {
        draft.intake.open(label, &reading);
        let (benchmark, marker) = (draft.benchmark, draft.marker);
        let folded = if reading.folded_ids { folded_ids(marker.index) } else { HashMap::default() };
        let mark = |pending| mark_batch(pending, benchmark, marker, &folded, self.settings.dry_run);
        pipeline::in_order(reading.batches.map(|batch| Ok(batch?)), mark, |marked| {
            let start = position(self.spool.end() - draft.first_block, 0);
            marked.block.iter().try_for_each(|block| self.spool.push(block))?;
            draft.intake.refusal.good += marked.trials.len();
            draft.trials.extend(marked.trials.into_iter().map(|mut trial| {
                trial.position += start;
                trial
            }));
            marked.faults.into_iter().for_each(|fault| draft.intake.refusal.add(fault));
            draft.intake.warnings.merge(marked.warnings);
            draft.intake.changes += marked.changes;
            draft.intake.preview(&marked.preview);
            draft.stranger = draft.stranger.take().or(marked.stranger);
            Ok(())
        })
    }

    fn finish(&mut self, mut draft: Draft, name: Option<&Name>, about: RunAbout) -> Result<()> {
        let Draft { benchmark, marker, first_block, .. } = draft;
        self.name_the_right_benchmark(&mut draft)?;
        let mut intake = draft.intake;
        intake.check(self.settings, "predictions")?;
        let name = intake.name(name, intake.header.run_name.as_ref())?;
        if self.summaries.iter().any(|earlier| earlier.kind == Imported::Run && earlier.name == *name) {
            let help = "import them one at a time with --name, or give one --name to make one run of them all";
            return Err(Error::invalid(format!("two of the inputs would both be named {}", quoted(&name)), help));
        }

        let scored = Arc::new(Scored::new(marker, &draft.trials));
        let standing = scored.standing();
        intake.retries = draft.trials.len() - standing.len();
        let answers = draft.trials.iter().filter(|trial| trial.error.is_none()).count();
        if let replaced @ 1.. = answers - (standing.len() - scored.errors.len()) {
            intake
                .warnings
                .add_times("an answer was replaced by a later one: to count both, give each a \"trial\"", replaced);
        }
        if marker.task == Task::Cascade
            && intake.changes >= SUSPICIOUSLY_MANY
            && draft.trials.iter().all(Trial::is_perfect)
        {
            intake.warnings.add("every prediction equals the truth: check that this is not the benchmark's own file");
        }
        if intake.provenance().format == Format::OpenAiBatch.key()
            && draft.trials.iter().all(|trial| trial.error.is_some())
        {
            intake.warnings.add(
                "this looks like a batch's error file: give it and the output file one name, so that they make one run",
            );
        }
        let row = RunRow {
            id: ids::new_id(),
            benchmark: benchmark.row.id.clone(),
            ordinal: 0,
            name,
            archived: false,
            blocks: self.spool.end() - first_block,
            about,
            provenance: intake.provenance(),
            created: ids::now(),
        };
        let twin = benchmark.runs.iter().find(|run| run.name == row.name);
        match twin {
            None => self.runs.push(NewRun {
                row: row.clone(),
                first_block,
                scores: scored.to_bytes()?,
                scorer_version: SCORER_VERSION,
            }),
            Some(twin) => {
                let (stored, stored_standing) = self.board.standing_predictions(benchmark, twin)?;
                let new = Blocks::spooled(&self.spool, first_block, row.blocks);
                if !equality::same::<Prediction>((&stored, Some(&stored_standing)), (&new, Some(&standing)))? {
                    return Err(store::Error::NameTaken { kind: "run", name: (*row.name).into() }.into());
                }
            }
        }

        let (row, slug) = (twin.unwrap_or(&row), benchmark.row.slug.clone());
        let (entrant, all) =
            (Entrant::new(row, scored, marker.task, benchmark.data.index()?, Default::default()), &marker.index.all);
        self.summaries.push(Summary {
            id: row.id.clone(),
            url: self.board.urls.public(&self.board.urls.run(&slug, &row.id, &Params::default())),
            new: twin.is_none(),
            coverage: Some(entrant.coverage(all)),
            metrics: entrant.metrics(all),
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
        Err(Fault::new(fault.place.clone(), cause).with_help(help).into())
    }
}

/// Each id as a batch API would spell it, with its sample, or `None` where several are spelled alike.
fn folded_ids(index: &Index) -> HashMap<String, Option<u32>> {
    let mut folded = HashMap::default();
    for (sample, id) in (0..).zip(&index.ids) {
        folded.entry(fold_id(id)).and_modify(|only| *only = None).or_insert(Some(sample));
    }
    folded
}

/// Marks what it has encoded, and so scores a run just as it will be scored when it is read back.
fn mark_batch(
    batch: Pending<Prediction>,
    benchmark: &Benchmark,
    marker: &Marker,
    folded: &HashMap<String, Option<u32>>,
    preview: bool,
) -> Result<Marked> {
    let (mut marked, mut writer, mut last) = (Marked::default(), Writer::default(), None);
    let mut add = |(place, mut prediction): (Place, Prediction)| {
        let id = prediction.id.as_str();
        let Some(sample) = marker.index.find_after(id, last).or_else(|| *folded.get(id)?) else {
            let how = if folded.contains_key(id) { "could be several samples of" } else { "is not in" };
            let cause = format!("sample {} {how} benchmark {}", quoted(id), quoted(&benchmark.row.name));
            marked.stranger.get_or_insert(prediction.id);
            return Err(Fault::new(place, cause).with_help("check --benchmark"));
        };
        marker.task.answer(&prediction).map_err(|cause| Fault::new(place, cause))?;
        (last, prediction.id) = (Some(sample), marker.index.id(sample).into());
        writer.push(&prediction);
        marked.changes += prediction.changes.len();
        if preview {
            marked.preview.push(prediction);
        }
        Ok(())
    };
    marked.warnings = batch.parse_each(|record| marked.faults.extend(record.and_then(&mut add).err()));
    if last.is_some() {
        let block = writer.finish();
        (marked.trials, marked.block) = (marker.mark_block(0, &block.coded()?)?, Some(block.pack()?));
    }
    Ok(marked)
}
