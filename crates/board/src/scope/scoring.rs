//! The metrics of a view, and how its runs are scored in them.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use cascadeboard_model::{
    ByMetric, Metric, MetricRange, OnFailure, Trials, UnknownValue, ViewQuery, episode::WORLD_MODEL_IOU,
};

use crate::{
    Benchmark, Board, Error, Result,
    data::{Index, MOST_REPORTED, RunScores, ScoreSource},
};

pub struct Scoring {
    pub metric: Metric,
    /// The task's, and then those that the runs report.
    pub metrics: Arc<[Metric]>,
    pub failed: OnFailure,
    pub trials: Trials,
    pub index: Arc<Index>,
    /// Of the reported metrics.
    ranges: ByMetric<MetricRange>,
}

impl Scoring {
    pub fn new(benchmark: &Benchmark, index: &Arc<Index>, view: &ViewQuery, runs: &[RunScores]) -> Arc<Self> {
        let (task, mut ranges) = (benchmark.row.task, reported_in(runs));
        let metric = view.metric_for(task);
        if metric.is_custom() && !ranges.iter().any(|(own, _)| *own == metric) {
            ranges.push((
                metric,
                runs.iter()
                    .filter_map(|run| run.outline().reported(metric))
                    .fold(MetricRange::default(), |all, one| spanning(all, one.range())),
            ));
        }
        let directed = |(metric, range)| {
            (metric, MetricRange { lower_is_better: benchmark.lower_is_better.contains(&metric), ..range })
        };
        let ranges: ByMetric<_> = ranges.into_iter().map(directed).collect();
        let metrics = view.built_in_metrics(task).chain(ranges.iter().map(|(metric, _)| *metric)).collect();
        Arc::new(Self { metric, metrics, failed: view.failed, trials: view.trials, index: index.clone(), ranges })
    }

    pub fn range(&self, metric: Metric) -> MetricRange {
        self.ranges.get(&metric).copied().unwrap_or_default()
    }

    /// With no worst value to give a failed call, any score could reward it, so it gets none. Nor does an agent's failed
    /// call say anything of its world model.
    pub fn can_score_failures(&self, metric: Metric) -> bool {
        self.range(metric).has_floor() && !(metric.is_custom() && metric.key() == WORLD_MODEL_IOU)
    }
}

fn spanning(one: MetricRange, other: MetricRange) -> MetricRange {
    one.widened(other.low).widened(other.high)
}

/// Past the limit, those that most runs report.
fn reported_in(runs: &[RunScores]) -> Vec<(Metric, MetricRange)> {
    let mut found: BTreeMap<Metric, (usize, MetricRange)> = BTreeMap::new();
    for reported in runs.iter().flat_map(|run| &run.outline().reported) {
        let (runs, range) = found.entry(reported.metric).or_default();
        (*runs, *range) = (*runs + 1, spanning(*range, reported.range()));
    }
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|(_, (runs, _))| Reverse(*runs));
    found.into_iter().take(MOST_REPORTED).map(|(metric, (_, range))| (metric, range)).collect()
}

impl Board {
    /// What a reader of `view` can choose from. It loads no run, and so knows only those that have been read.
    pub fn metrics(&self, benchmark: &Benchmark, view: &ViewQuery) -> Result<Vec<Metric>> {
        let runs = self.profile_scores(benchmark, view, None)?.at_hand(benchmark.runs.iter());
        Ok(Scoring::new(benchmark, benchmark.cache.samples.index()?, view, &runs).metrics.to_vec())
    }
}

/// A reported metric is known if any run of the benchmark has it, so that a view can be narrowed to runs that lack it.
pub fn require_metric(benchmark: &Benchmark, view: &ViewQuery, in_view: &[RunScores]) -> Result<()> {
    let (task, metric) = (benchmark.row.task, view.metric_for(benchmark.row.task));
    let is_reported = |runs: &[RunScores]| runs.iter().any(|run| run.outline().reported(metric).is_some());
    if view.built_in_metrics(task).any(|own| own == metric) || is_reported(in_view) {
        return Ok(());
    }
    if task.metrics().contains(&metric) {
        let help = format!("use metric={}, or trials=mean", metric.per_sample().key());
        return Err(Error::invalid(
            format!("{} has no best or worst trial, since it is pooled over samples", metric.label()),
            help,
        ));
    }
    let all = benchmark.cache.raw()?.scores(&benchmark.runs.iter().map(ScoreSource::of_run).collect::<Vec<_>>())?;
    let known = task.metrics().iter().copied().chain(reported_in(&all).into_iter().map(|(metric, _)| metric));
    let unknown = || UnknownValue::new("metric", metric.key(), known.map(|metric| metric.key().to_owned())).into();
    is_reported(&all).then_some(()).ok_or_else(unknown)
}
