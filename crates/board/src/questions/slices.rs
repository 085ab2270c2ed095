//! Where does prediction break down?

use std::fmt;

use super::SampleSet;
use cascadeboard_model::{ByMetric, Filter, Keyword, Metric, Text, Tier, UnknownValue, count, with_commas};
use cascadeboard_score::{
    Measure,
    stats::{Estimate, Selection, Series},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Error, Result, RunRef, Scope, data::Dimension, scope::ScoredRun};

/// Slices times runs. Each takes about a kilobyte while it is answered.
const MOST_FIGURES: usize = 600_000;

#[derive(Debug, Clone, PartialEq)]
pub enum SliceBy {
    Tier,
    Filter(Filter),
    Tag(Text),
}

impl SliceBy {
    /// The samples behind `run`'s figure on the slice `key`. A slice does not hold them, since there may be very many.
    pub fn sample_set(&self, run: &RunRef, key: &str) -> SampleSet {
        self.narrow(SampleSet::of(run), key)
    }

    /// Narrows `set` to the slice with this key.
    pub(super) fn narrow(&self, set: SampleSet, key: &str) -> SampleSet {
        match self {
            Self::Tier => Tier::ALL.into_iter().filter(|tier| tier.key() == key).fold(set, SampleSet::with_tier),
            Self::Filter(filter) => set.with_filter(*filter, key),
            Self::Tag(name) => set.with_filter(Filter::Tag, format!("{name}:{key}")),
        }
    }

    /// The slice with this key, in words: `tier 2`, or `tag team:red`.
    pub fn slice_name(&self, key: &str) -> String {
        match self {
            Self::Tier | Self::Filter(_) => format!("{self} {key}"),
            Self::Tag(name) => format!("tag {name}:{key}"),
        }
    }
}

/// As the `by` parameter spells it.
impl fmt::Display for SliceBy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tier => formatter.write_str("tier"),
            Self::Filter(filter) => formatter.write_str(filter.key()),
            Self::Tag(name) => write!(formatter, "tag:{name}"),
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Slices {
    pub by: String,
    /// The slices are tiers, which the benchmark does not give.
    pub inferred: bool,
    pub runs: Vec<RunSlices>,
    pub baselines: Vec<RunSlices>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RunSlices {
    #[serde(flatten)]
    pub run: RunRef,
    /// Every run has the same keys, in the same order.
    pub slices: Vec<Slice>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Slice {
    pub key: String,
    #[schema(value_type = std::collections::BTreeMap<Metric, Estimate>)]
    pub metrics: ByMetric<Estimate>,
    /// Of a tier: the share of its true changes that were predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, Estimate>>)]
    pub recall: Option<ByMetric<Estimate>>,
}

impl Scope {
    /// Every way to slice this benchmark, whether or not its samples have the key.
    fn all_slicings(&self) -> impl Iterator<Item = SliceBy> {
        let keys = [Filter::Split, Filter::World, Filter::Step, Filter::Tool, Filter::Size, Filter::Label]
            .map(SliceBy::Filter);
        let tier = self.task().scores_changes().then_some(SliceBy::Tier);
        let all = tier.into_iter().chain(keys).chain(self.index.tags.keys().cloned().map(SliceBy::Tag));
        all.filter(|by| match by {
            SliceBy::Tier => true,
            SliceBy::Filter(filter) => self.benchmark.offers_filter(*filter),
            SliceBy::Tag(_) => self.benchmark.offers_filter(Filter::Tag),
        })
    }

    /// The ways to slice that give more than one slice.
    pub fn slicings(&self) -> Vec<SliceBy> {
        let keys = |by: &SliceBy| match by {
            SliceBy::Tier => Tier::ALL.len(),
            // The samples with no label are as good as another slice.
            SliceBy::Filter(Filter::Label) => self.benchmark.labels().of_samples().count() + 1,
            SliceBy::Filter(filter) => self.index.dimension(*filter).map_or(0, |dimension| dimension.keys.len()),
            SliceBy::Tag(name) => self.index.tags[name].values().len(),
        };
        self.all_slicings().filter(|by| keys(by) > 1).collect()
    }

    pub fn slicing(&self, by: &str) -> Result<SliceBy> {
        let found = self.all_slicings().find(|known| known.to_string() == by);
        found.ok_or_else(|| UnknownValue::new("by", by, self.all_slicings()).into())
    }

    /// `None` for tiers, which part a sample's changes and not the samples.
    pub(crate) fn slices_by(&self, by: &SliceBy) -> Option<Vec<(&Text, Selection)>> {
        match by {
            SliceBy::Tier => None,
            SliceBy::Filter(Filter::Label) => {
                let parts = self.benchmark.labels().of_samples().map(|label| (&label.name, self.labelled(label)));
                Some(parts.filter(|(_, part)| !part.is_empty()).collect())
            }
            SliceBy::Filter(filter) => Some(self.slice_selections(self.index.dimension(*filter)?)),
            SliceBy::Tag(name) => Some(self.index.tags.get(name)?.partition(&self.selection)),
        }
    }

    /// Each key that the view's samples have, with those samples.
    pub(crate) fn slice_selections<'d>(&self, dimension: &'d Dimension) -> Vec<(&'d Text, Selection)> {
        let parts = self.selection.partition(dimension.keys.len(), |sample| dimension.codes[sample as usize]);
        dimension.keys.iter().zip(parts).filter(|(_, part)| !part.is_empty()).collect()
    }

    pub fn slices(&self, by: &SliceBy) -> Result<Slices> {
        let parts = self.slices_by(by);
        let (slices, runs) = (parts.as_ref().map_or(0, Vec::len), self.scored_runs.len());
        if slices * runs > MOST_FIGURES {
            let (slices, runs, most) = (count(slices, "slice"), count(runs, "run"), with_commas(MOST_FIGURES));
            let message = format!("{slices} of {runs} are past the limit of {most} figures");
            return Err(Error::invalid(message, "choose fewer runs, or slice by something with fewer values"));
        }
        let of = |scope: &Self, parts: Option<Vec<(&Text, Selection)>>| {
            parts.map_or_else(|| scope.tiers(), |parts| scope.slices_of(&parts))
        };
        let inferred = *by == SliceBy::Tier && self.tiers_inferred();
        Ok(Slices {
            by: by.to_string(),
            inferred,
            runs: of(self, parts),
            baselines: self.for_baselines(|scope| of(scope, scope.slices_by(by)))?,
        })
    }

    fn slices_of(&self, parts: &[(&Text, Selection)]) -> Vec<RunSlices> {
        self.each(|scored_run| {
            let slice = |(key, part): &(&Text, _)| Slice {
                key: key.to_string(),
                metrics: scored_run.metrics(part),
                recall: None,
            };
            RunSlices { run: scored_run.run.clone(), slices: parts.iter().map(slice).collect() }
        })
    }

    fn tiers(&self) -> Vec<RunSlices> {
        let estimates = |scored_run: &ScoredRun, tier, measure: fn(Tier, Metric) -> Measure| {
            scored_run
                .by_metric(|metric| Series::from(scored_run.values(measure(tier, metric))).estimate(&self.selection))
        };
        let mut runs = self.each(|scored_run| {
            let slice = |tier: Tier| Slice {
                key: tier.key().into(),
                metrics: estimates(scored_run, tier, Measure::Tier),
                recall: Some(estimates(scored_run, tier, Measure::Recall)),
            };
            RunSlices { run: scored_run.run.clone(), slices: Tier::ALL.map(slice).into() }
        });
        let occurs = Tier::ALL.map(|tier| runs.iter().any(|run| run.slices[tier.index()].metrics[&self.metric].n > 0));
        for run in &mut runs {
            let mut occurs = occurs.into_iter();
            run.slices.retain(|_| occurs.next() == Some(true));
        }
        runs
    }
}
