//! A run whose inputs are being read. Each batch is parsed, encoded and scored on one core.

use std::ops::Range;

use cascadeboard_formats::{Format, LocatedError, Pending, Place, Reading, Warnings, fold_id};
use cascadeboard_model::{Keyword, Prediction, Text, quoted};
use cascadeboard_store::{
    Spool,
    block::{Block, Writer},
};
use foldhash::HashMap;

use super::intake::Intake;
use crate::{
    Benchmark, Result,
    data::{Index, RunScores, Scorer, Trial, position},
    pipeline,
};

/// A run that gets this many changes right, and nothing wrong, is more likely a slip than a predictor.
const SUSPICIOUSLY_MANY: usize = 5;

pub struct Draft<'a> {
    pub benchmark: &'a Benchmark,
    pub marker: &'a Scorer<'a>,
    /// In the spool.
    blocks: Range<usize>,
    pub intake: Intake,
    trials: Vec<Trial>,
    /// An id that the benchmark lacks.
    pub stranger: Option<Text>,
}

/// A run that has been read, with its scores in columns.
pub struct Gathered<'a> {
    pub benchmark: &'a Benchmark,
    pub blocks: Range<usize>,
    pub intake: Intake,
    pub scored: RunScores,
    pub stored_scores: Vec<u8>,
}

#[derive(Default)]
struct Marked {
    block: Option<Block>,
    trials: Vec<Trial>,
    faults: Vec<LocatedError>,
    warnings: Warnings,
    changes: usize,
    stranger: Option<Text>,
    preview: Vec<Prediction>,
}

impl<'a> Draft<'a> {
    pub fn new(benchmark: &'a Benchmark, marker: &'a Scorer, spool: &Spool) -> Self {
        let (blocks, trials) = (spool.end()..spool.end(), Vec::with_capacity(marker.index.len()));
        Self { benchmark, marker, blocks, intake: Intake::default(), trials, stranger: None }
    }

    pub fn read(&mut self, label: &str, reading: Reading<Prediction>, spool: &Spool, preview: bool) -> Result<()> {
        self.intake.open(label, &reading);
        let (benchmark, marker) = (self.benchmark, self.marker);
        let folded = if reading.folded_ids { folded_ids(marker.index) } else { HashMap::default() };
        let mark = |pending| mark_batch(pending, benchmark, marker, &folded, preview);
        pipeline::in_order(reading.batches.map(|batch| Ok(batch?)), mark, |mut marked| {
            marked.trials.iter_mut().for_each(|trial| trial.position += position(self.blocks.len(), 0));
            marked.block.iter().try_for_each(|block| spool.push(block))?;
            self.blocks.end = spool.end();
            self.intake.refusal.good += marked.trials.len();
            self.trials.append(&mut marked.trials);
            marked.faults.into_iter().for_each(|fault| self.intake.refusal.add(fault));
            self.intake.warnings.merge(marked.warnings);
            self.intake.changes += marked.changes;
            self.intake.preview(&marked.preview);
            self.stranger = self.stranger.take().or(marked.stranger);
            Ok(())
        })
    }

    pub fn gather(self) -> Result<Gathered<'a>> {
        let Self { benchmark, marker, blocks, mut intake, trials, .. } = self;
        let scored = RunScores::new(marker, &trials);
        let standing = scored.standing().len();
        intake.retries = trials.len() - standing;
        let answers = trials.iter().filter(|trial| trial.error.is_none()).count();
        if let replaced @ 1.. = answers - (standing - scored.errors.len()) {
            intake
                .warnings
                .add_times("an answer was replaced by a later one: to count both, give each a \"trial\"", replaced);
        }
        if marker.task.scores_changes()
            && intake.changes >= SUSPICIOUSLY_MANY
            && trials.iter().all(|trial| marker.is_perfect(trial))
        {
            intake.warnings.add("every prediction equals the truth: check that this is not the benchmark's own file");
        }
        if intake.provenance().format == Format::OpenAiBatch.key() && trials.iter().all(|trial| trial.error.is_some()) {
            intake.warnings.add(
                "this looks like a batch's error file: give it and the output file one name, so that they make one run",
            );
        }
        Ok(Gathered { benchmark, blocks, intake, stored_scores: scored.to_bytes()?, scored })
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
    marker: &Scorer,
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
            return Err(LocatedError::new(place, cause).with_help("check --benchmark"));
        };
        prediction.read_as(marker.task);
        prediction.answer_to(marker.task).map_err(|cause| LocatedError::new(place, cause))?;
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
        (marked.trials, marked.block) = (marker.mark_block(0, &block.coded(marker.task)?)?, Some(block.pack()?));
    }
    Ok(marked)
}
