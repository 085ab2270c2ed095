//! A run whose inputs are being read. Each batch is parsed, encoded and scored on one core.

use std::ops::Range;

use cascadeboard_formats::{BATCH_RECORDS, Format, LocatedError, Pending, Place, Reading, Skipping, Warnings, fold_id};
use cascadeboard_model::{Keyword, Prediction, Text, quoted};
use cascadeboard_store::{
    Spool,
    block::{Block, Writer},
};
use foldhash::HashMap;

use super::intake::Intake;
use crate::{
    Benchmark, Result,
    data::{Index, MOST_REPORTED, ScoreParts, Scorer, Trial, position},
    pipeline,
};

/// A run that gets this many changes right, and nothing wrong, is more likely a slip than a predictor.
const SUSPICIOUSLY_MANY: usize = 5;

pub struct RunDraft<'a> {
    pub benchmark: &'a Benchmark,
    pub scorer: &'a Scorer<'a>,
    /// The positions of its blocks in the spool.
    blocks: Range<usize>,
    pub intake: Intake,
    trials: Vec<Trial>,
    /// An id that the benchmark lacks.
    pub unknown_id: Option<Text>,
}

/// A run that has been read, with its scores in columns.
pub struct ScoredRunImport<'a> {
    pub benchmark: &'a Benchmark,
    pub blocks: Range<usize>,
    pub intake: Intake,
    pub stored_scores: Vec<u8>,
}

#[derive(Default)]
struct ScoredBatch {
    /// Several only where the file's records hold several trials each.
    blocks: Vec<(Block, Vec<Trial>)>,
    faults: Vec<LocatedError>,
    warnings: Warnings,
    changes: usize,
    unknown_id: Option<Text>,
    preview: Vec<Prediction>,
}

impl<'a> RunDraft<'a> {
    pub fn new(benchmark: &'a Benchmark, scorer: &'a Scorer, spool: &Spool) -> Self {
        let (blocks, trials) = (spool.end()..spool.end(), Vec::with_capacity(scorer.index.len()));
        Self { benchmark, scorer, blocks, intake: Intake::default(), trials, unknown_id: None }
    }

    pub fn read(&mut self, label: &str, reading: Reading<Prediction>, spool: &Spool, preview: bool) -> Result<()> {
        self.intake.open(label, &reading);
        let (benchmark, scorer) = (self.benchmark, self.scorer);
        let folded = if reading.folded_ids { folded_ids(scorer.index) } else { HashMap::default() };
        let score = |pending| score_batch(pending, benchmark, scorer, &folded, preview);
        pipeline::in_order(reading.batches.map(|batch| Ok(batch?)), score, |scored_batch| {
            for (block, mut trials) in scored_batch.blocks {
                trials.iter_mut().for_each(|trial| trial.position += position(self.blocks.len(), 0));
                spool.push(&block)?;
                self.blocks.end = spool.end();
                self.intake.refusal.good += trials.len();
                self.trials.append(&mut trials);
            }
            scored_batch.faults.into_iter().for_each(|fault| self.intake.refusal.add(fault));
            self.intake.warnings.merge(scored_batch.warnings);
            self.intake.changes += scored_batch.changes;
            self.intake.preview(&scored_batch.preview);
            self.unknown_id = self.unknown_id.take().or(scored_batch.unknown_id);
            Ok(())
        })
    }

    pub fn build_columns(self) -> Result<ScoredRunImport<'a>> {
        let Self { benchmark, scorer, blocks, mut intake, trials, .. } = self;
        let scores = ScoreParts::new(scorer, &trials);
        let kept = scores.calls.kept_positions().len();
        intake.retries = trials.len() - kept;
        let answers = trials.iter().filter(|trial| trial.error.is_none()).count();
        if let replaced @ 1.. = answers - (kept - scores.calls.errors.len()) {
            intake
                .warnings
                .add_times("an answer was replaced by a later one: to count both, give each a \"trial\"", replaced);
        }
        if scorer.task.scores_changes()
            && intake.changes >= SUSPICIOUSLY_MANY
            && trials.iter().all(|trial| scorer.is_perfect(trial))
        {
            intake.warnings.add("every prediction equals the truth: check that this is not the benchmark's own file");
        }
        if trials.iter().any(|trial| trial.reports_besides(|metric| scores.outline.reported(metric).is_some())) {
            intake
                .warnings
                .add(&format!("a run may report {MOST_REPORTED} metrics: the others are kept, and not scored"));
        }
        for partial in scores.outline.reported.iter().filter(|reported| reported.is_partial) {
            let name = quoted(partial.metric.key());
            intake.warnings.add(&format!("some answers have no number for {name}, and so no score in it"));
        }
        for metric in intake.header.run.lower_is_better().filter(|&metric| scores.outline.reported(metric).is_none()) {
            intake
                .warnings
                .add(&format!("lower_is_better names {}, for which no prediction has a number", quoted(metric.key())));
        }
        if intake.provenance().format == Format::OpenAiBatch.key() && trials.iter().all(|trial| trial.error.is_some()) {
            intake.warnings.add(
                "this looks like a batch's error file: give it and the output file one name, so that they make one run",
            );
        }
        Ok(ScoredRunImport { benchmark, blocks, intake, stored_scores: scores.to_bytes()? })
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

/// Scores the block that it has just encoded, so that the scores equal those of a later rescoring from the store.
fn score_batch(
    batch: Pending<Prediction>,
    benchmark: &Benchmark,
    scorer: &Scorer,
    folded: &HashMap<String, Option<u32>>,
    preview: bool,
) -> Result<ScoredBatch> {
    let (mut scored_batch, mut writers, mut written, mut last) =
        (ScoredBatch::default(), Vec::<Writer>::new(), 0, None);
    // The scores that lie out of range are the highest or the lowest, so the rest is no fair part of the run.
    let skipping = if scorer.task.has_truth() { Skipping::Safe } else { Skipping::Harmful };
    let mut warnings = Warnings::default();
    let mut add = |(place, mut prediction): (Place, Prediction)| {
        let id = prediction.id.as_str();
        let Some(sample) = scorer.index.find_after(id, last).or_else(|| *folded.get(id)?) else {
            let how = if folded.contains_key(id) { "could be several samples of" } else { "is not in" };
            let cause = format!("sample {} {how} benchmark {}", quoted(id), quoted(&benchmark.row.name));
            scored_batch.unknown_id.get_or_insert(prediction.id);
            return Err(LocatedError::new(place, cause).with_help("check --benchmark"));
        };
        prediction.read_as(scorer.task);
        prediction.answer_to(scorer.task).map_err(|cause| LocatedError::new(place, cause).with_skipping(skipping))?;
        (last, prediction.id) = (Some(sample), scorer.index.id(sample).into());
        for (metric, _) in prediction.reported_metrics() {
            if metric.is_err() {
                warnings.add("a metric whose name is empty or has over 40 bytes is kept, and not scored");
            }
        }
        if prediction.has_unusable_metric() {
            warnings.add("a metric is null, NaN, infinite or in quotes, so the answer has no score in it");
        }
        writers.resize_with(written / BATCH_RECORDS + 1, Writer::default);
        writers[written / BATCH_RECORDS].push(&prediction);
        written += 1;
        scored_batch.changes += prediction.changes.len();
        if preview {
            scored_batch.preview.push(prediction);
        }
        Ok(())
    };
    scored_batch.warnings = batch.parse_each(|record| scored_batch.faults.extend(record.and_then(&mut add).err()));
    scored_batch.warnings.merge(warnings);
    for block in writers.into_iter().map(Writer::finish) {
        let trials = scorer.score_block(0, &block.coded(scorer.task)?)?;
        scored_batch.blocks.push((block.pack()?, trials));
    }
    Ok(scored_batch)
}
