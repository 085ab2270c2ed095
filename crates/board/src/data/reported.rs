//! The metrics that a run scores for itself.

use cascadeboard_model::{Metric, MetricRange};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::scorer::Trial;

/// Of one run, and of one view. Each is a column in every answer.
pub const MOST_REPORTED: usize = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReportedMetric {
    pub metric: Metric,
    /// The least and the greatest value.
    ends: [f64; 2],
    /// How many answered samples have a value.
    samples: usize,
    /// Some answered sample has none, and so is not scored.
    pub is_partial: bool,
}

impl ReportedMetric {
    pub fn range(&self) -> MetricRange {
        self.ends.into_iter().fold(MetricRange::default(), MetricRange::widened)
    }
}

/// The first [`MOST_REPORTED`] that the answers name.
pub fn reported_by(by_sample: &[&[&Trial]]) -> Vec<ReportedMetric> {
    let (mut found, mut answered) =
        (IndexMap::<_, (ReportedMetric, Option<u32>), foldhash::fast::RandomState>::default(), 0);
    for trials in by_sample {
        answered += usize::from(trials.iter().any(|trial| trial.error.is_none()));
        for &(metric, value) in trials.iter().flat_map(|trial| &trial.reported) {
            if found.len() < MOST_REPORTED || found.contains_key(&metric) {
                let new = || (ReportedMetric { metric, ends: [value; 2], samples: 0, is_partial: false }, None);
                let (reported, last_sample) = found.entry(metric).or_insert_with(new);
                reported.ends = [reported.ends[0].min(value), reported.ends[1].max(value)];
                reported.samples += usize::from(last_sample.replace(trials[0].sample) != Some(trials[0].sample));
            }
        }
    }
    found.into_values().map(|(one, _)| ReportedMetric { is_partial: one.samples < answered, ..one }).collect()
}
