//! The runs of one group, by seed, and their mean.

use std::sync::Arc;

use cascadeboard_model::{ByMetric, GroupBy, Metric, RunKind, RunRef, UnknownValue, natural_order};
use cascadeboard_score::stats::{Figure, GroupEstimate, SeedMean, Selection, Series};
use cascadeboard_store::RunRow;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::{
    Result, Scope, ids,
    run_tags::{RECIPE_TAG, SEED_TAG, is_seed_or_progress},
    scope::{ScoredRun, scored_in_all},
};

/// A run's value for each thing that runs are gathered by.
pub type GroupKey<'a> = Vec<Option<&'a str>>;

pub struct Members<'a> {
    scope: &'a Scope,
    /// Each has a run or more, which count as one.
    pub seeds: Vec<Vec<&'a ScoredRun>>,
    /// The runs with no score on the samples asked for. They are not among `seeds`.
    pub unscored: Vec<&'a ScoredRun>,
    /// The samples that every run of `seeds` has a score for.
    pub samples: Arc<Selection>,
    /// The run that has a score for the fewest, if that narrows them.
    pub narrowest: Option<&'a ScoredRun>,
}

/// Stands for a group in a chart or a sentence. `ordinal` picks its colour.
pub fn group_ref(name: &str, ordinal: usize) -> RunRef {
    RunRef { id: ids::id_of(name), name: name.into(), archived: false, kind: RunKind::Group { ordinal } }
}

impl Scope {
    pub(super) fn row(&self, scored_run: &ScoredRun) -> &RunRow {
        self.benchmark.find_run(&scored_run.run.id).expect("a scope's runs are its benchmark's")
    }

    /// What tells the scope's runs apart, the likeliest to name a recipe first. Progress and the seed come last.
    pub fn groupings(&self) -> Vec<GroupBy> {
        let tags = self.benchmark.run_tags();
        let place = |by: &GroupBy| match by {
            GroupBy::Tag(name) => {
                let kind = match name.as_str() {
                    RECIPE_TAG => 0,
                    _ if tags.is_setting(name) => 1 + 2 * usize::from(tags.is_measurement(name)),
                    SEED_TAG => 4,
                    name => 5 + usize::from(!is_seed_or_progress(name)),
                };
                (kind, tags.is_numeric(name), tags.values(name).len())
            }
            GroupBy::Method | GroupBy::Model => (2, false, 0),
        };
        let names = tags.names().filter(|name| tags.is_setting(name) || !tags.is_measurement(name));
        let all = names.map(|name| GroupBy::Tag(name.into())).chain([GroupBy::Method, GroupBy::Model]);
        let varies = |by: &GroupBy| !self.scored_runs.iter().map(|run| by.value_of(&self.row(run).about)).all_equal();
        all.filter(varies).sorted_by_key(place).collect()
    }

    /// The values that the scope's runs have for `by`, in natural order.
    pub fn group_keys(&self, by: &GroupBy) -> Vec<&str> {
        self.gathered(&[by]).into_iter().filter_map(|(key, _)| key[0]).collect()
    }

    /// In natural order. Runs that lack a value come after those that have one.
    pub(super) fn gathered(&self, by: &[&GroupBy]) -> Vec<(GroupKey<'_>, Vec<&ScoredRun>)> {
        self.gathered_from(&self.scored_runs, by)
    }

    pub(super) fn gathered_from<'a>(
        &'a self,
        runs: impl IntoIterator<Item = &'a ScoredRun>,
        by: &[&GroupBy],
    ) -> Vec<(GroupKey<'a>, Vec<&'a ScoredRun>)> {
        let mut groups: IndexMap<GroupKey, Vec<_>> = IndexMap::new();
        for scored_run in runs {
            groups
                .entry(by.iter().map(|by| by.value_of(&self.row(scored_run).about)).collect())
                .or_default()
                .push(scored_run);
        }
        let order = |(a, b): (&Option<&str>, &Option<&str>)| {
            a.zip(*b).map_or(b.is_some().cmp(&a.is_some()), |(a, b)| natural_order(a, b))
        };
        groups.sort_by(|a, _, b, _| {
            a.iter().zip(b).map(order).find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        groups.into_iter().collect()
    }

    /// Refuses a tag that no run of the benchmark has, which is more likely mistyped than meant.
    pub(super) fn require_grouping(&self, by: Option<&GroupBy>) -> Result<()> {
        let tags = self.benchmark.run_tags();
        match by {
            Some(GroupBy::Tag(name)) if tags.values(name).is_empty() => {
                Err(UnknownValue::new("run tag", name, tags.names()).into())
            }
            _ => Ok(()),
        }
    }

    /// The runs whose value for `by` is `key`.
    pub(super) fn group(&self, by: &GroupBy, key: &str) -> Result<Vec<&ScoredRun>> {
        let found = self.gathered(&[by]).into_iter().find(|(own, _)| own[0] == Some(key));
        Ok(found.ok_or_else(|| UnknownValue::new(by.noun(), key, self.group_keys(by)))?.1)
    }

    /// `x` is a tag that counts as progress.
    pub(super) fn by_seed<'a>(&self, runs: &[&'a ScoredRun], x: Option<&str>) -> Vec<Vec<&'a ScoredRun>> {
        let mut seeds: IndexMap<_, Vec<_>> = IndexMap::new();
        runs.iter().for_each(|&run| seeds.entry(self.seed_key(self.row(run), x)).or_default().push(run));
        seeds.into_values().collect()
    }

    pub(super) fn members<'a>(&'a self, runs: &[&'a ScoredRun], asked: &Arc<Selection>) -> Members<'a> {
        let counted = runs.iter().map(|&run| (run, scored_in_all(asked.clone(), [run]).len()));
        let (scored, unscored): (Vec<_>, Vec<_>) = counted.partition(|(_, samples)| *samples > 0);
        let narrowest = scored.iter().min_by_key(|(_, samples)| *samples).filter(|(_, samples)| *samples < asked.len());
        let runs = scored.iter().map(|(run, _)| *run).collect_vec();
        Members {
            scope: self,
            seeds: self.by_seed(&runs, None),
            unscored: unscored.into_iter().map(|(run, _)| run).collect(),
            samples: if runs.is_empty() { asked.filter(|_| false).into() } else { scored_in_all(asked.clone(), runs) },
            narrowest: narrowest.map(|(run, _)| *run),
        }
    }
}

impl Members<'_> {
    pub fn runs(&self) -> Vec<RunRef> {
        self.seeds.iter().flatten().map(|scored_run| scored_run.run.clone()).collect()
    }

    /// What tells the runs apart, besides their seed and their progress.
    pub fn differing_setting(&self) -> Option<GroupBy> {
        let groupings = self.scope.of_runs(self.seeds.iter().flatten().copied()).groupings();
        groupings.into_iter().find(|by| !self.scope.benchmark.run_tags().is_within_recipe(by))
    }

    /// A metric that some of the runs report, and how many seeds it rests on, if not on all.
    pub fn partial_metric(&self) -> Option<(Metric, usize)> {
        let is_reported = |metric: &&Metric| self.seeds.iter().flatten().any(|run| run.has_metric(**metric));
        let metrics = self.scope.metrics();
        let mut counted = metrics.iter().filter(is_reported).map(|&metric| (metric, self.having(metric).count()));
        counted.find(|(_, seeds)| *seeds < self.seeds.len())
    }

    /// Each seed's runs that have `metric` on all the samples. A seed with none is left out.
    fn having(&self, metric: Metric) -> impl Iterator<Item = Vec<&ScoredRun>> {
        let has_it = move |run: &&ScoredRun| metric == self.scope.metric || run.has_whole(metric);
        self.seeds
            .iter()
            .map(move |runs| runs.iter().copied().filter(has_it).collect_vec())
            .filter(|runs| !runs.is_empty())
    }

    /// `figure` must give each run's on the same samples.
    pub fn mean_by(&self, metric: Metric, figure: impl Fn(&ScoredRun) -> Figure) -> SeedMean {
        let of_seed = |runs: Vec<&ScoredRun>| Figure::mean_of(runs.into_iter().map(|run| figure(&run.clone())));
        SeedMean::of(self.having(metric).filter_map(of_seed)).unwrap_or_else(|| {
            let nothing = self.scope.index.unscored_column().values(Default::default());
            SeedMean::unscored(Series::from(nothing).figure(&self.samples.with_samples(Vec::new())))
        })
    }

    pub fn mean(&self, metric: Metric, samples: &Selection) -> SeedMean {
        self.mean_by(metric, |run| run.series(metric).figure(samples))
    }

    pub fn metrics(&self, samples: &Selection) -> ByMetric<GroupEstimate> {
        self.scope.metrics().iter().map(|&metric| (metric, self.mean(metric, samples).estimate())).collect()
    }

    /// Each of `samples`' mean over the seeds, or NaN if none has the metric.
    pub fn sample_means(&self, metric: Metric, samples: &Selection) -> Vec<f64> {
        let seeds = self.having(metric).collect_vec();
        let [mut means, mut scores] =
            [if seeds.is_empty() { f64::NAN } else { 0.0 }; 2].map(|start| vec![start; samples.len()]);
        for runs in &seeds {
            for &run in runs {
                run.clone().series(metric).values.gather(samples.samples(), &mut scores);
                let weight = 1.0 / (seeds.len() * runs.len()) as f64;
                means.iter_mut().zip(&scores).for_each(|(mean, score)| *mean += score * weight);
            }
        }
        means
    }
}
