//! One run's scores under one profile, in the parts that are stored and loaded one by one.

use cascadeboard_model::{Metric, Text, Trials, Usage, keywords};
use cascadeboard_score::{
    Measure,
    stats::{Column, ColumnBuilder, Packed, Vote},
};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{
    field_outcome::FieldOutcome,
    reported::{ReportedMetric, reported_by},
    scorer::{Scorer, Trial},
};

keywords! {
    /// A sample is failed only if every trial of it failed.
    pub enum Status {
        Answered = "answered",
        Failed = "failed",
        Absent = "absent",
    }
}

/// What is always in memory.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The worst of the statuses.
    pub worst: Option<Status>,
    pub has_errors: bool,
    /// Whether a sample has several trials.
    pub has_trials: bool,
    pub has_usage: bool,
    pub reported: Vec<ReportedMetric>,
    /// Predicted classes that the truth lacks. Their codes follow the truth's.
    pub other_classes: Vec<Text>,
    pub columns: Vec<ColumnKey>,
}

/// Each column is stored and found with its key, so that no measure can read another's scores.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ColumnKey {
    pub measure: Measure,
    pub trials: Trials,
    /// Any run of the benchmark may say so, now or later, so a reported metric is stored both ways.
    pub lower_is_better: bool,
}

/// What became of each sample's trials.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Calls {
    pub statuses: Vec<Status>,
    /// Where each sample's first trial is among the run's blocks, XOR the sample: 0 if the run keeps their order.
    first_trials: Packed,
    /// The sample and the position of every other trial, in order.
    pub later_trials: Vec<(u32, u32)>,
    /// The sample and the message of every failed trial, in order.
    pub errors: Vec<(u32, u32)>,
    pub messages: Vec<Box<str>>,
}

/// Of each sample's first trial.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FieldScores {
    /// One for each true field, lined up with `Fields::entries`.
    pub outcomes: Vec<FieldOutcome>,
    /// Whether any of `outcomes` says what a trace did with its rule.
    pub has_blame: bool,
    /// How many fields were invented: in tables that did not change, and in those that did.
    pub invented: [Packed; 2],
}

/// Latency, input tokens, output tokens and cost: each sample's mean, or NaN. Empty if the run never gives one.
pub type UsageColumns = [Vec<f64>; 4];

#[derive(Debug, Default)]
pub struct ScoreParts {
    pub outline: Outline,
    pub calls: Calls,
    pub fields: FieldScores,
    pub usage: UsageColumns,
    pub votes: Vec<Vote>,
    /// Lined up with the outline's keys.
    pub columns: Vec<Column>,
}

impl Outline {
    /// The key under which a column is stored. Variants that would all be equal are stored once.
    pub fn key(&self, measure: Measure, trials: Trials, lower_is_better: bool) -> ColumnKey {
        ColumnKey {
            measure: measure.stored_as(),
            trials: if self.has_trials { trials } else { Trials::Mean },
            lower_is_better: lower_is_better && (self.has_trials || self.has_errors),
        }
    }

    pub fn reported(&self, metric: Metric) -> Option<&ReportedMetric> {
        self.reported.iter().find(|reported| reported.metric == metric)
    }

    fn keys(&self, measures: &[Measure]) -> Vec<ColumnKey> {
        let built_in = measures.iter().map(|&measure| (measure, false));
        let reported =
            self.reported.iter().flat_map(|one| [false, true].map(|lower| (Measure::Overall(one.metric), lower)));
        let mut keys = Vec::new();
        for (measure, lower_is_better) in built_in.chain(reported) {
            for trials in [Trials::Mean, Trials::Any, Trials::All] {
                let key = self.key(measure, trials, lower_is_better);
                keys.extend((!keys.contains(&key)).then_some(key));
            }
        }
        keys
    }
}

impl ScoreParts {
    /// Of several predictions for one sample and trial, the last answer stands, or else the last error.
    pub fn new(scorer: &Scorer, trials: &[Trial]) -> Self {
        let mut kept: Vec<&Trial> = trials.iter().collect();
        kept.sort_by_key(|trial| (trial.sample, trial.number, trial.error.is_some(), !trial.position));
        kept.dedup_by_key(|trial| (trial.sample, trial.number));
        let by_sample: Vec<&[&Trial]> = kept.chunk_by(|a, b| a.sample == b.sample).collect();

        let samples = scorer.index.len();
        let calls = Calls::new(samples, &by_sample);
        let (votes, other_classes) = votes(scorer, &kept);
        let mut outline = Outline {
            worst: calls.statuses.iter().copied().max(),
            has_errors: !calls.errors.is_empty(),
            has_trials: !calls.later_trials.is_empty(),
            has_usage: kept.iter().any(|trial| trial.usage.is_some()),
            reported: reported_by(&by_sample),
            other_classes,
            columns: Vec::new(),
        };
        outline.columns = outline.keys(&scorer.measures);
        let with_usage = if outline.has_usage { &by_sample[..] } else { &[] };
        Self {
            columns: columns(&outline, samples, &by_sample),
            usage: std::array::from_fn(|figure| usage(with_usage, samples, figure)),
            fields: FieldScores::new(scorer, &by_sample),
            outline,
            calls,
            votes,
        }
    }
}

fn columns(outline: &Outline, samples: usize, by_sample: &[&[&Trial]]) -> Vec<Column> {
    let builder = |key: &ColumnKey| ColumnBuilder::combining(samples, key.trials, key.lower_is_better);
    let mut builders: Vec<_> = outline.columns.iter().map(|key| (key, builder(key))).collect();
    for trials in by_sample {
        for (key, column) in &mut builders {
            if let Measure::Overall(metric @ Metric::Custom(_)) = &key.measure {
                // Where a failed trial has no score, the sample's others would flatter it, unless only the best counts.
                let is_negative = outline.reported(*metric).is_some_and(|own| !own.range().has_floor());
                let needs_all = (key.lower_is_better || is_negative) && key.trials != Trials::Any;
                if needs_all && trials.iter().any(|trial| trial.error.is_some()) {
                    continue;
                }
                // A failed call has no empty answer to report on, and so has 0 either way.
                let value = |trial: &&Trial| match trial.error {
                    Some(_) => Some((0.0, true)),
                    None => Some((trial.reported(metric)?, false)),
                };
                column.set(trials[0].sample, trials.iter().filter_map(value));
            } else {
                let score = |trial: &&Trial| Some((trial.evidence.score(&key.measure)?, trial.error.is_some()));
                column.set(trials[0].sample, trials.iter().filter_map(score));
            }
        }
    }
    builders.into_iter().map(|(.., column)| column.finish()).collect()
}

impl Calls {
    fn new(samples: usize, by_sample: &[&[&Trial]]) -> Self {
        let mut calls = Self { statuses: vec![Status::Absent; samples], ..Self::default() };
        let (mut first_trials, mut messages) = (vec![0; samples], IndexSet::new());
        for trials in by_sample {
            let (sample, failed) = (trials[0].sample, trials.iter().all(|trial| trial.error.is_some()));
            calls.statuses[sample as usize] = if failed { Status::Failed } else { Status::Answered };
            first_trials[sample as usize] = trials[0].position ^ sample;
            calls.later_trials.extend(trials[1..].iter().map(|trial| (sample, trial.position)));
            let errors = trials.iter().filter_map(|trial| trial.error.as_deref());
            calls.errors.extend(errors.map(|message| (sample, messages.insert_full(message).0 as u32)));
        }
        Self { first_trials: first_trials.into(), messages: messages.into_iter().map(Into::into).collect(), ..calls }
    }

    /// Where the sample's trials are among the run's blocks, in the order of their numbers.
    pub fn trials(&self, sample: u32) -> impl Iterator<Item = u32> {
        let first = (self.statuses[sample as usize] != Status::Absent).then(|| self.first_trials.get(sample) ^ sample);
        first.into_iter().chain(of_sample(&self.later_trials, sample))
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
}

impl FieldScores {
    fn new(scorer: &Scorer, by_sample: &[&[&Trial]]) -> Self {
        let samples = 0..scorer.index.len() as u32;
        let counts: Vec<_> = samples.map_while(|sample| Some(scorer.truth(sample)?.field_count())).collect();
        let mut outcomes = Vec::with_capacity(counts.iter().sum());
        let mut invented = [(); 2].map(|()| Vec::with_capacity(counts.len()));
        let mut firsts = by_sample.iter().map(|trials| trials[0]).peekable();
        for (sample, fields) in (0..).zip(counts) {
            let first = firsts.next_if(|trial| trial.sample == sample);
            match first {
                Some(trial) => outcomes.extend(&trial.outcomes),
                None => outcomes.extend(std::iter::repeat_n(FieldOutcome::ABSENT, fields)),
            }
            invented.iter_mut().zip(first.map_or([0, 0], |trial| trial.invented)).for_each(|(all, own)| all.push(own));
        }
        let has_blame = outcomes.iter().fold(false, |any, outcome| any | outcome.is_blamed());
        Self { outcomes, has_blame, invented: invented.map(Packed::from) }
    }

    #[inline]
    pub fn invented_in(&self, sample: u32) -> u32 {
        self.invented[0].get(sample) + self.invented[1].get(sample)
    }
}

/// With the predicted classes that the truth lacks.
fn votes(scorer: &Scorer, trials: &[&Trial]) -> (Vec<Vote>, Vec<Text>) {
    let mut classes = scorer.index.class.keys.clone();
    let known @ 1.. = classes.len() else { return Default::default() };
    let mut code = |class: &Text| classes.insert_full(class.clone()).0 as u32;
    let votes = trials.iter().map(|trial| Vote { sample: trial.sample, class: trial.class.as_ref().map(&mut code) });
    (votes.collect(), classes.into_iter().skip(known).collect())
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
