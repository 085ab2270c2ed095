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

use super::Scoring;
use crate::data::{RunScores, ScoreSource, Status};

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
    /// A clone holds none of their parts in memory.
    pub scores: RunScores,
    pub source: ScoreSource,
    /// The metrics that answers are given in: the view's, unless a page has narrowed them.
    pub metrics: Arc<[Metric]>,
    scoring: Arc<Scoring>,
    failed: OnFailure,
}

impl ScoredRun {
    pub fn new(row: &RunRow, scores: RunScores, scoring: &Arc<Scoring>) -> Self {
        let (metrics, failed) = (scoring.metrics.clone(), scoring.failed);
        Self { run: row.into(), scores, source: ScoreSource::of_run(row), metrics, scoring: scoring.clone(), failed }
    }

    pub fn baseline(baseline: Baseline, scores: RunScores, scoring: &Arc<Scoring>, metrics: Arc<[Metric]>) -> Self {
        Self {
            run: baseline.into(),
            scores,
            source: ScoreSource::Baseline(baseline),
            metrics,
            scoring: scoring.clone(),
            failed: OnFailure::Zero,
        }
    }

    /// The same run, scored on its answers alone.
    pub fn without_failures(&self) -> Self {
        Self { failed: OnFailure::Skip, ..self.clone() }
    }

    /// The same run under another profile.
    pub fn with_scores(&self, scores: RunScores) -> Self {
        Self { scores, ..self.clone() }
    }

    #[inline]
    pub fn status(&self, sample: u32) -> Status {
        self.scores.calls().statuses[sample as usize]
    }

    /// Whether samples with this status are scored.
    pub fn counts(&self, status: Status) -> bool {
        status < if self.failed == OnFailure::Skip { Status::Failed } else { Status::Absent }
    }

    /// Whether the sample counts. In a reported metric it may still have no score.
    #[inline]
    pub fn is_scored(&self, sample: u32) -> bool {
        self.counts(self.status(sample))
    }

    pub fn scores_everything(&self) -> bool {
        self.scores.outline().worst.is_none_or(|status| self.counts(status))
    }

    /// Whether a sample has a score in the view's metric. `None` if every sample has.
    pub fn has_score(&self) -> Option<impl Fn(u32) -> bool> {
        let values = (!self.scores_everything() || !self.has_whole(self.scoring.metric))
            .then(|| self.series(self.scoring.metric).values)?;
        Some(move |sample| values.get(sample).is_some())
    }

    /// False for a metric that only other runs report.
    pub fn has_metric(&self, metric: Metric) -> bool {
        !metric.is_custom() || self.scores.outline().reported(metric).is_some()
    }

    /// Whether every sample that counts has a score in `metric`.
    pub fn has_whole(&self, metric: Metric) -> bool {
        let outline = self.scores.outline();
        let lacks_failed = outline.has_errors && self.failed_in(metric) != self.failed;
        !metric.is_custom() || (!lacks_failed && outline.reported(metric).is_some_and(|reported| !reported.is_partial))
    }

    pub fn failed_in(&self, metric: Metric) -> OnFailure {
        if self.scoring.can_score_failures(metric) { self.failed } else { OnFailure::Skip }
    }

    /// No sample is scored under a measure that the run has no column for.
    pub fn values(&self, measure: Measure) -> ColumnValues<'_> {
        let range = self.scoring.range(measure.metric());
        let column = self.scores.column(self.scores.outline().key(measure, self.scoring.trials, range.lower_is_better));
        column
            .unwrap_or_else(|| self.scoring.index.unscored_column())
            .values(self.failed_in(measure.metric()))
            .within(range)
    }

    pub fn votes(&self) -> Votes<'_> {
        let class = &self.scoring.index.class;
        Votes {
            votes: self.scores.votes(),
            truth: &class.codes,
            classes: class.keys.len(),
            failed: self.failed,
            memory: self.scores.bootstraps(),
        }
    }

    /// The name of a class that this run's votes can hold.
    pub fn class_name(&self, code: u32) -> &str {
        let known = &self.scoring.index.class.keys;
        known
            .get_index(code as usize)
            .unwrap_or_else(|| &self.scores.outline().other_classes[code as usize - known.len()])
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
        let (calls, lacks_any) = (self.scores.calls(), self.scores.outline().worst == Some(Status::Absent));
        let statuses = selection.samples().iter().map(|&sample| self.status(sample));
        let absent = if lacks_any { statuses.filter(|status| *status == Status::Absent).count() } else { 0 };
        let with_errors = calls.errors.chunk_by(|a, b| a.0 == b.0).map(|errors| errors[0].0);
        let failed =
            with_errors.filter(|&sample| self.status(sample) == Status::Failed && selection.contains(sample)).count();
        let within = |pairs: &[(u32, u32)]| pairs.iter().filter(|pair| selection.contains(pair.0)).count();
        Coverage {
            answered: selection.len() - failed - absent,
            failed,
            absent,
            trials: selection.len() - absent + within(&calls.later_trials),
            failed_trials: within(&calls.errors),
        }
    }
}
