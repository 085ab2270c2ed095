//! A run or a baseline within a scope.

use std::sync::Arc;

use cascadeboard_model::{Baseline, ByMetric, Metric, OnFailure, RunRef};
use cascadeboard_score::{
    Measure,
    stats::{ColumnValues, Estimate, Selection, Series, Votes},
};
use cascadeboard_store::RunRow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::{Index, RunScores, Status};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Coverage {
    pub answered: usize,
    pub failed: usize,
    pub absent: usize,
    pub trials: usize,
    pub failed_trials: usize,
}

#[derive(Clone)]
pub struct ScoredRun {
    pub run: RunRef,
    pub scores: Arc<RunScores>,
    pub blocks: usize,
    /// The metrics that answers are given in: the task's and the scope's custom ones, unless a page has narrowed them.
    pub metrics: Arc<[Metric]>,
    index: Arc<Index>,
    failed: OnFailure,
}

impl ScoredRun {
    pub fn new(
        row: &RunRow,
        scores: Arc<RunScores>,
        metrics: Arc<[Metric]>,
        index: &Arc<Index>,
        failed: OnFailure,
    ) -> Self {
        Self { run: row.into(), scores, blocks: row.blocks, metrics, index: index.clone(), failed }
    }

    pub fn baseline(baseline: Baseline, scores: Arc<RunScores>, index: &Arc<Index>, metrics: Arc<[Metric]>) -> Self {
        let run = baseline.into();
        Self { run, scores, blocks: 0, metrics, index: index.clone(), failed: OnFailure::Zero }
    }

    /// The same run, scored on its answers alone.
    pub fn without_failures(&self) -> Self {
        Self { failed: OnFailure::Skip, ..self.clone() }
    }

    /// The same run under another profile.
    pub fn with_scores(&self, scores: Arc<RunScores>) -> Self {
        Self { scores, ..self.clone() }
    }

    pub fn status(&self, sample: u32) -> Status {
        self.scores.statuses[sample as usize]
    }

    /// Whether samples with this status are scored.
    pub fn counts(&self, status: Status) -> bool {
        status < if self.failed == OnFailure::Skip { Status::Failed } else { Status::Absent }
    }

    pub fn is_scored(&self, sample: u32) -> bool {
        self.counts(self.status(sample))
    }

    pub fn scores_everything(&self) -> bool {
        self.scores.worst.is_none_or(|status| self.counts(status))
    }

    /// False for a custom metric that only other runs report.
    pub fn has_metric(&self, metric: Metric) -> bool {
        self.scores.columns.get(&Measure::Overall(metric)).is_some()
    }

    /// No sample is scored under a measure that the run has no column for.
    pub fn values(&self, measure: Measure) -> ColumnValues<'_> {
        self.scores.columns.get(&measure).unwrap_or_else(|| self.index.unscored_column()).values(self.failed)
    }

    pub fn votes(&self) -> Votes<'_> {
        let class = &self.index.class;
        Votes {
            votes: &self.scores.votes,
            truth: &class.codes,
            classes: class.keys.len(),
            failed: self.failed,
            memory: &self.scores.bootstraps,
        }
    }

    /// The name of a class that this run's votes can hold.
    pub fn class_name(&self, code: u32) -> &str {
        let known = &self.index.class.keys;
        known.get_index(code as usize).unwrap_or_else(|| &self.scores.other_classes[code as usize - known.len()])
    }

    pub fn series(&self, metric: Metric) -> Series<'_> {
        Series { values: self.values(Measure::Overall(metric)), votes: metric.is_pooled().then(|| self.votes()) }
    }

    pub fn by_metric<T>(&self, figure: impl Fn(Metric) -> T) -> ByMetric<T> {
        self.metrics.iter().map(|&metric| (metric, figure(metric))).collect()
    }

    pub fn metrics(&self, selection: &Selection) -> ByMetric<Estimate> {
        self.by_metric(|metric| self.series(metric).estimate(selection))
    }

    pub fn coverage(&self, selection: &Selection) -> Coverage {
        let lacks_any = self.scores.worst == Some(Status::Absent);
        let statuses = selection.samples().iter().map(|&sample| self.status(sample));
        let absent = if lacks_any { statuses.filter(|status| *status == Status::Absent).count() } else { 0 };
        let with_errors = self.scores.errors.chunk_by(|a, b| a.0 == b.0).map(|errors| errors[0].0);
        let failed =
            with_errors.filter(|&sample| self.status(sample) == Status::Failed && selection.contains(sample)).count();
        let within = |pairs: &[(u32, u32)]| pairs.iter().filter(|pair| selection.contains(pair.0)).count();
        Coverage {
            answered: selection.len() - failed - absent,
            failed,
            absent,
            trials: selection.len() - absent + within(&self.scores.later_trials),
            failed_trials: within(&self.scores.errors),
        }
    }
}
