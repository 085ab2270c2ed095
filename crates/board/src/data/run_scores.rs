//! One run under one profile, as dense columns over the benchmark's samples.

use cascadeboard_model::{Task, Text, Usage, keywords};
use cascadeboard_score::{
    MeasureColumns,
    stats::{ColumnBuilder, Packed, Vote},
};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{
    field_outcome::FieldOutcome,
    scorer::{Scorer, Trial},
};
use crate::{Error, Result};

keywords! {
    /// A sample is failed only if every trial of it failed.
    pub enum Status {
        Answered = "answered",
        Failed = "failed",
        Absent = "absent",
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RunScores {
    pub statuses: Vec<Status>,
    /// The worst of the statuses.
    pub worst: Option<Status>,
    pub columns: MeasureColumns,
    /// Where each sample's first trial is among the run's blocks, XOR the sample: 0 if the run keeps their order.
    first_trials: Packed,
    /// The sample and the position of every other trial, in order.
    pub later_trials: Vec<(u32, u32)>,
    /// The sample and the message of every failed trial, in order.
    pub errors: Vec<(u32, u32)>,
    pub messages: Vec<Box<str>>,
    /// The outcome of each true field in each sample's first trial, lined up with `Fields::entries`.
    pub outcomes: Vec<FieldOutcome>,
    /// Whether any of `outcomes` says what a trace did with its rule.
    pub has_blame: bool,
    /// How many fields each sample's first trial invented: in tables that did not change, and in those that did.
    pub invented: [Packed; 2],
    /// Latency, input tokens, output tokens and cost: each sample's mean, or NaN. Empty if the run never gives one.
    pub usage: [Vec<f64>; 4],
    pub votes: Vec<Vote>,
    /// Predicted classes that the truth lacks. Their codes follow the truth's.
    pub other_classes: Vec<Text>,
    #[serde(skip)]
    pub bootstraps: cascadeboard_score::stats::BootstrapMemory,
}

impl RunScores {
    /// Of several predictions for one sample and trial, the last answer stands, or else the last error.
    pub fn new(scorer: &Scorer, trials: &[Trial]) -> Self {
        let mut kept: Vec<&Trial> = trials.iter().collect();
        kept.sort_by_key(|trial| (trial.sample, trial.number, trial.error.is_some(), !trial.position));
        kept.dedup_by_key(|trial| (trial.sample, trial.number));
        let by_sample: Vec<&[&Trial]> = kept.chunk_by(|a, b| a.sample == b.sample).collect();

        let samples = scorer.index.len();
        let mut columns: Vec<_> = scorer.measures.iter().map(|_| ColumnBuilder::new(samples)).collect();
        let mut first_trials = vec![0; samples];
        let mut scores = Self { statuses: vec![Status::Absent; samples], ..Self::default() };
        for trials in &by_sample {
            let (sample, failed) = (trials[0].sample, trials.iter().all(|trial| trial.error.is_some()));
            for (measure, column) in scorer.measures.iter().zip(&mut columns) {
                let score = |trial: &&Trial| (trial.evidence.score(measure).unwrap_or(f64::NAN), trial.error.is_some());
                column.set(sample, trials.iter().map(score));
            }
            scores.statuses[sample as usize] = if failed { Status::Failed } else { Status::Answered };
            first_trials[sample as usize] = trials[0].position ^ sample;
            scores.later_trials.extend(trials[1..].iter().map(|trial| (sample, trial.position)));
        }
        for (&measure, column) in scorer.measures.iter().zip(columns) {
            scores.columns.insert(measure, column.finish());
        }
        scores.first_trials = first_trials.into();
        if kept.iter().any(|trial| trial.usage.is_some()) {
            scores.usage = std::array::from_fn(|figure| usage(&by_sample, samples, figure));
        }
        scores.worst = scores.statuses.iter().copied().max();
        scores.add_errors(&kept);
        scores.add_outcomes(scorer, &by_sample);
        scores.add_votes(scorer, &kept);
        scores
    }

    fn add_errors(&mut self, trials: &[&Trial]) {
        let mut messages = IndexSet::new();
        let failed = trials.iter().filter_map(|trial| Some((trial.sample, trial.error.as_deref()?)));
        self.errors = failed.map(|(sample, message)| (sample, messages.insert_full(message).0 as u32)).collect();
        self.messages = messages.into_iter().map(Into::into).collect();
    }

    fn add_outcomes(&mut self, scorer: &Scorer, by_sample: &[&[&Trial]]) {
        let samples = 0..scorer.index.len() as u32;
        let counts: Vec<_> = samples.map_while(|sample| Some(scorer.truth(sample)?.field_count())).collect();
        self.outcomes.reserve_exact(counts.iter().sum());
        let mut invented = [(); 2].map(|()| Vec::with_capacity(counts.len()));
        let mut firsts = by_sample.iter().map(|trials| trials[0]).peekable();
        for (sample, fields) in (0..).zip(counts) {
            let first = firsts.next_if(|trial| trial.sample == sample);
            match first {
                Some(trial) => self.outcomes.extend(&trial.outcomes),
                None => self.outcomes.extend(std::iter::repeat_n(FieldOutcome::ABSENT, fields)),
            }
            invented.iter_mut().zip(first.map_or([0, 0], |trial| trial.invented)).for_each(|(all, own)| all.push(own));
        }
        self.has_blame = self.outcomes.iter().fold(false, |any, outcome| any | outcome.is_blamed());
        self.invented = invented.map(Packed::from);
    }

    fn add_votes(&mut self, scorer: &Scorer, trials: &[&Trial]) {
        let mut classes = scorer.index.class.keys.clone();
        if let known @ 1.. = classes.len() {
            let mut code = |class: &Text| classes.insert_full(class.clone()).0 as u32;
            self.votes = trials
                .iter()
                .map(|trial| Vote { sample: trial.sample, class: trial.class.as_ref().map(&mut code) })
                .collect();
            self.other_classes = classes.into_iter().skip(known).collect();
        }
    }

    /// Where the sample's trials are among the run's blocks, in the order of their numbers.
    pub fn trials(&self, sample: u32) -> impl Iterator<Item = u32> {
        let first = (self.statuses[sample as usize] != Status::Absent).then(|| self.first_trials.get(sample) ^ sample);
        first.into_iter().chain(of_sample(&self.later_trials, sample))
    }

    #[inline]
    pub fn invented_in(&self, sample: u32) -> u32 {
        self.invented[0].get(sample) + self.invented[1].get(sample)
    }

    pub fn errors_of(&self, sample: u32) -> impl Iterator<Item = &str> {
        of_sample(&self.errors, sample).map(|message| &*self.messages[message as usize])
    }

    /// The positions of the predictions that no retry replaced, ascending.
    pub fn kept_positions(&self) -> Vec<u32> {
        let mut positions: Vec<_> = (0..self.statuses.len() as u32).flat_map(|sample| self.trials(sample)).collect();
        positions.sort_unstable();
        positions
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(zstd::bulk::compress(&postcard::to_stdvec(self).map_err(Error::internal)?, 1)?)
    }

    /// `None` if the bytes are damaged or lack one of the task's columns. The run is then scored again.
    pub fn from_bytes(bytes: &[u8], task: Task) -> Option<Self> {
        let scores: Self = postcard::from_bytes(&zstd::decode_all(bytes).ok()?).ok()?;
        scores.columns.has_all_of(task).then_some(scores)
    }
}

fn of_sample(pairs: &[(u32, u32)], sample: u32) -> impl Iterator<Item = u32> {
    let start = pairs.partition_point(|pair| pair.0 < sample);
    pairs[start..].iter().take_while(move |pair| pair.0 == sample).map(|pair| pair.1)
}

fn usage(by_sample: &[&[&Trial]], samples: usize, figure: usize) -> Vec<f64> {
    let of = |usage: &Usage| {
        let tokens = [usage.input_tokens, usage.output_tokens].map(|tokens| tokens.map(|tokens| tokens as f64));
        [usage.latency_ms, tokens[0], tokens[1], usage.cost_usd][figure]
    };
    let mut means = Vec::new();
    for trials in by_sample {
        let given = trials.iter().filter_map(|trial| of(trial.usage.as_ref()?));
        if let count @ 1.. = given.clone().count() {
            means.resize(samples, f64::NAN);
            means[trials[0].sample as usize] = given.sum::<f64>() / count as f64;
        }
    }
    means
}
