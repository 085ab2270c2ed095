//! Scores predictions against one benchmark under one profile.

use cascadeboard_model::{Answer, Change, CodedChange, Metric, Prediction, Sample, Task, Text, Usage};
use cascadeboard_score::{
    Agreement, Evidence, FailureClass, Measure, PreparedTruth, PreparedTruths, RulesMet, StringHashes,
};
use cascadeboard_store::block::{CAPACITY, Coded};

use super::{blocks::position, field_outcome::FieldOutcome, index::Index, profiled_samples::ProfiledSamples};
use crate::{Error, Result};

/// Holds every sample's prepared truth, so it is kept only while there is scoring to do.
pub struct Scorer<'a> {
    pub task: Task,
    pub index: &'a Index,
    samples: &'a ProfiledSamples,
    /// One for each block of samples. Empty unless the task scores changes.
    truths: Vec<PreparedTruths>,
    pub(super) measures: Vec<Measure>,
}

/// One scored prediction.
pub struct Trial {
    pub sample: u32,
    pub number: u32,
    /// Where the prediction is among its run's blocks.
    pub position: u32,
    pub error: Option<Box<str>>,
    pub(super) usage: Option<Box<Usage>>,
    /// A failed trial is scored as an empty answer.
    pub(super) evidence: Evidence,
    pub(super) outcomes: Vec<FieldOutcome>,
    pub(super) invented: [u32; 2],
    pub(super) class: Option<Text>,
    /// Empty for a failed trial.
    pub(super) reported: Box<[(Metric, f64)]>,
}

impl Trial {
    pub(super) fn reported(&self, metric: &Metric) -> Option<f64> {
        self.reported.iter().find(|(own, _)| own == metric).map(|&(_, value)| value)
    }

    /// Whether it reports a metric that `is_kept` refuses.
    pub fn reports_besides(&self, is_kept: impl Fn(Metric) -> bool) -> bool {
        self.reported.iter().any(|&(metric, _)| !is_kept(metric))
    }
}

impl<'a> Scorer<'a> {
    pub fn new(samples: &'a ProfiledSamples) -> Result<Self> {
        let (task, index) = (samples.stored.task, samples.stored.index()?);
        let mut truths = Vec::new();
        if task.scores_changes() {
            let of_block =
                |block: Vec<Sample>| PreparedTruths::new(block.iter().map(|one| &one.changes[..]), &samples.profile);
            samples.stored.scan_with_tiers(of_block, |block| truths.push(block))?;
        }
        Ok(Self { task, index, samples, truths, measures: Measure::all(task) })
    }

    /// `None` unless the task scores changes.
    pub(super) fn truth(&self, sample: u32) -> Option<PreparedTruth<'_>> {
        let position = self.index.positions[sample as usize] as usize;
        self.truths.get(position / CAPACITY).map(|truths| truths.get(position % CAPACITY))
    }

    /// Scores the predictions of the block with this number. They must be ones that [`Prediction::answer_to`] can read.
    pub fn score_block(&self, block: usize, coded: &Coded<Prediction>) -> Result<Vec<Trial>> {
        let hashes = StringHashes::new(&coded.strings, &self.samples.profile);
        let mut trials: Vec<Trial> = Vec::with_capacity(coded.rows().len());
        for (row, (prediction, changes)) in coded.rows().enumerate() {
            let sample = self.index.of_stored(&prediction.id, trials.last().map(|last| last.sample))?;
            trials.push(self.score(sample, prediction, changes, &hashes, position(block, row))?);
        }
        Ok(trials)
    }

    /// Scores a baseline's prediction, which is in no block yet.
    pub fn score_changes(&self, sample: u32, changes: &[Change], position: u32) -> Result<Trial> {
        let score =
            |coded: &[_], hashes: &StringHashes| self.score(sample, &Prediction::default(), coded, hashes, position);
        StringHashes::of_changes(changes, &self.samples.profile, score)
    }

    fn score(
        &self,
        sample: u32,
        prediction: &Prediction,
        changes: &[CodedChange],
        hashes: &StringHashes,
        position: u32,
    ) -> Result<Trial> {
        let trial = |evidence| Trial {
            sample,
            number: prediction.trial,
            position,
            error: prediction.error.as_deref().map(first_line),
            usage: (prediction.usage != Usage::default()).then(|| Box::new(prediction.usage)),
            evidence,
            outcomes: Vec::new(),
            invented: [0, 0],
            class: None,
            reported: prediction
                .reported_metrics()
                .filter_map(|(metric, value)| Some((metric.ok()?, value)))
                .filter(|_| !prediction.failed())
                .collect(),
        };
        let Some(truth) = self.truth(sample) else {
            let answer = prediction.answer_to(self.task).map_err(Error::internal)?;
            let agreement = Agreement::of_answer(self.index.truths.get(sample as usize), answer);
            let class = answer.and_then(Answer::class).map(Text::from);
            return Ok(Trial { class, ..trial(Evidence::Answer(agreement)) });
        };
        let failed = prediction.failed();
        let score = truth.score_coded(if failed { &[] } else { changes }, hashes);
        let outcome = |class| FieldOutcome::new(if failed { FailureClass::FailedCall } else { class });
        let mut trial = trial(Evidence::Changes(score.tallies));
        trial.invented = [score.invented_tables, score.invented_fields];
        trial.outcomes = score.classes.into_iter().map(outcome).collect();
        self.blame_misses(prediction, &mut trial)?;
        Ok(trial)
    }

    /// Notes what the prediction's trace did with the rule behind each field that it missed.
    fn blame_misses(&self, prediction: &Prediction, trial: &mut Trial) -> Result<()> {
        let is_missed = |outcome: &FieldOutcome| outcome.class().is_some_and(FailureClass::is_missed);
        let trace = prediction.trace.as_ref().filter(|_| trial.outcomes.iter().any(is_missed));
        let Some(met) = trace.and_then(RulesMet::in_trace) else { return Ok(()) };
        let fields = self.samples.fields()?;
        let (first, outcomes) = (fields.range(trial.sample).start, trial.outcomes.clone());
        // Each cause must have a lower depth, so the chain cannot loop.
        let missed_cause = |place: usize| {
            let origin = fields.origin(first + place);
            let cause = usize::from(origin.cause);
            (is_missed(outcomes.get(cause)?) && fields.origin(first + cause).depth < origin.depth).then_some(cause)
        };
        let misses: Vec<_> = (0..outcomes.len()).filter(|&place| is_missed(&outcomes[place])).collect();
        for (&place, blame) in misses.iter().zip(met.blame(&misses, missed_cause, |place| fields.rule(first + place))) {
            trial.outcomes[place] = blame.map_or(outcomes[place], |retrieval| outcomes[place].blamed_on(retrieval));
        }
        Ok(())
    }

    /// Whether the trial has the full score on every measure that applies to it.
    pub fn is_perfect(&self, trial: &Trial) -> bool {
        let mut scores = self.measures.iter().filter_map(|measure| trial.evidence.score(measure));
        trial.error.is_none() && scores.all(|score| score == 1.0)
    }

    /// Whether another file's truth for `sample` is the same, as far as any metric can tell.
    pub fn agrees(&self, sample: u32, other: &Sample) -> bool {
        match self.truth(sample) {
            Some(truth) => truth.score(&other.changes, &self.samples.profile).tallies.overall().changes.is_exact(),
            None => {
                other.truth_for(self.task).is_ok_and(|truth| truth.as_ref() == self.index.truths.get(sample as usize))
            }
        }
    }
}

/// Errors are grouped by their first line. The diff shows the whole text.
fn first_line(error: &str) -> Box<str> {
    error.trim().lines().next().unwrap_or_default().chars().take(200).collect()
}
