//! Marks predictions against one benchmark under one profile.

use cascadeboard_model::{Answer, Change, CodedChange, Prediction, Sample, Task, Text, Usage};
use cascadeboard_score::{
    Agreement, Evidence, FailureClass, Measure, PreparedTruth, PreparedTruths, RulesMet, StringHashes,
};
use cascadeboard_store::block::{CAPACITY, Coded};

use super::{BenchmarkCache, FieldOutcome, Index, ProfileScores, position};
use crate::{Error, Result};

/// Holds a key for every sample, so it is kept only while there is marking to do.
pub struct Scorer<'a> {
    pub task: Task,
    pub index: &'a Index,
    data: &'a BenchmarkCache,
    profile_scores: &'a ProfileScores,
    /// Of each block of samples. Empty unless the task is `cascade`.
    keys: Vec<PreparedTruths>,
    pub(super) measures: Vec<Measure>,
}

/// One marked prediction.
pub struct Trial {
    pub sample: u32,
    pub number: u32,
    /// Where the prediction is among its run's blocks.
    pub position: u32,
    pub error: Option<Box<str>>,
    pub(super) usage: Option<Box<Usage>>,
    /// A failed trial has that of an empty answer.
    pub(super) evidence: Evidence,
    pub(super) fates: Vec<FieldOutcome>,
    pub(super) invented: [u32; 2],
    pub(super) class: Option<Text>,
}

impl<'a> Scorer<'a> {
    pub fn new(data: &'a BenchmarkCache, profile_scores: &'a ProfileScores) -> Result<Self> {
        let index = data.index()?;
        let mut keys = Vec::new();
        if data.task.scores_changes() {
            let of_block = |samples: Vec<Sample>| {
                PreparedTruths::new(samples.iter().map(|one| &one.changes[..]), &profile_scores.lens)
            };
            data.scan_truth(of_block, |block| keys.push(block))?;
        }
        Ok(Self { task: data.task, index, data, profile_scores, keys, measures: Measure::all(data.task) })
    }

    /// `None` unless the task is `cascade`.
    pub(super) fn key(&self, sample: u32) -> Option<PreparedTruth<'_>> {
        let position = self.index.positions[sample as usize] as usize;
        self.keys.get(position / CAPACITY).map(|keys| keys.get(position % CAPACITY))
    }

    /// The predictions of the block with this number. They must be ones that [`Prediction::answer_to`] can read.
    pub fn mark_block(&self, block: usize, coded: &Coded<Prediction>) -> Result<Vec<Trial>> {
        let hashes = StringHashes::new(&coded.strings, &self.profile_scores.lens);
        let mut trials: Vec<Trial> = Vec::with_capacity(coded.rows().len());
        for (row, (prediction, changes)) in coded.rows().enumerate() {
            let sample = self.index.of_stored(&prediction.id, trials.last().map(|last| last.sample))?;
            trials.push(self.mark(sample, prediction, changes, &hashes, position(block, row))?);
        }
        Ok(trials)
    }

    /// What a reference line predicts, which is stored nowhere.
    pub fn mark_changes(&self, sample: u32, changes: &[Change]) -> Result<Trial> {
        let mark = |coded: &[_], hashes: &StringHashes| self.mark(sample, &Prediction::default(), coded, hashes, 0);
        StringHashes::of_changes(changes, &self.profile_scores.lens, mark)
    }

    fn mark(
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
            fates: Vec::new(),
            invented: [0, 0],
            class: None,
        };
        let Some(key) = self.key(sample) else {
            let answer = prediction.answer_to(self.task).map_err(Error::internal)?;
            let agreement = Agreement::of_answer(self.index.truths.get(sample as usize), answer);
            let class = answer.and_then(Answer::class).map(Text::from);
            return Ok(Trial { class, ..trial(Evidence::Answer(agreement)) });
        };
        let failed = prediction.failed();
        let marks = key.mark_coded(if failed { &[] } else { changes }, hashes);
        let fate = |class| FieldOutcome::new(if failed { FailureClass::FailedCall } else { class });
        let mut trial = trial(Evidence::Changes(marks.tallies));
        trial.invented = [marks.invented_tables, marks.invented_fields];
        trial.fates = marks.classes.into_iter().map(fate).collect();
        self.blame_misses(prediction, &mut trial)?;
        Ok(trial)
    }

    /// Notes what the prediction's trace did with the rule behind each field that it missed.
    fn blame_misses(&self, prediction: &Prediction, trial: &mut Trial) -> Result<()> {
        let is_missed = |fate: &FieldOutcome| fate.class().is_some_and(FailureClass::is_missed);
        let trace = prediction.trace.as_ref().filter(|_| trial.fates.iter().any(is_missed));
        let Some(met) = trace.and_then(RulesMet::in_trace) else { return Ok(()) };
        let fields = self.profile_scores.fields(self.data)?;
        let (first, fates) = (fields.range(trial.sample).start, trial.fates.clone());
        // Causes lie ever nearer to the action, so the chain ends.
        let missed_cause = |place: usize| {
            let origin = fields.origin(first + place);
            let cause = usize::from(origin.cause);
            (is_missed(fates.get(cause)?) && fields.origin(first + cause).depth < origin.depth).then_some(cause)
        };
        for (place, fate) in trial.fates.iter_mut().enumerate().filter(|(_, fate)| is_missed(fate)) {
            if let Some(retrieval) = met.blame(place, missed_cause, |place| fields.rule(first + place)) {
                *fate = fate.blamed_on(retrieval);
            }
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
        match self.key(sample) {
            Some(key) => key.mark(&other.changes, &self.profile_scores.lens).tallies.overall().changes.is_exact(),
            None => {
                other.truth_for(self.task).is_ok_and(|truth| truth.as_ref() == self.index.truths.get(sample as usize))
            }
        }
    }
}

/// Enough of an error to group it by. The diff shows all of it.
fn first_line(error: &str) -> Box<str> {
    error.trim().lines().next().unwrap_or_default().chars().take(200).collect()
}
