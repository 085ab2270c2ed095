//! Who survives a changed configuration?

use super::SampleSet;
use cascadeboard_model::{ByMetric, Filter, Metric, Text, UnknownValue};
use cascadeboard_score::{
    TOLERANCE,
    stats::{Contrast, Estimate},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Result, RunRef, Scope};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Shift {
    /// `null` if the samples have no `split`.
    pub reference: Option<String>,
    pub runs: Vec<RunShift>,
    pub baselines: Vec<RunShift>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RunShift {
    #[serde(flatten)]
    pub run: RunRef,
    /// The reference first, then the others in the benchmark's order.
    pub splits: Vec<SplitScore>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SplitScore {
    pub key: String,
    #[schema(value_type = std::collections::BTreeMap<Metric, Estimate>)]
    pub metrics: ByMetric<Estimate>,
    /// This split minus the reference. `null` for the reference.
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, Contrast>>)]
    pub gap: Option<ByMetric<Contrast>>,
    /// This split over the reference. `null` where the reference scores 0, lower is better, or scores can be negative.
    #[schema(value_type = std::collections::BTreeMap<Metric, Option<f64>>)]
    pub retention: ByMetric<Option<f64>>,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl Scope {
    pub fn shift(&self) -> Result<Shift> {
        let reference = self.reference_split()?;
        let of = |scope: &Self| scope.shift_from(reference.as_deref().unwrap_or_default());
        Ok(Shift { runs: of(self), baselines: self.for_baselines(of)?, reference })
    }

    /// The split that others are compared with.
    pub(super) fn reference_split(&self) -> Result<Option<String>> {
        let split = &self.index.split;
        let present: Vec<&Text> = self.slice_selections(split).into_iter().map(|(key, _)| key).collect();
        match &self.view.reference {
            Some(chosen) if split.code(chosen).is_none() => {
                Err(UnknownValue::new("reference", chosen, &split.keys).into())
            }
            Some(chosen) => Ok(Some(chosen.clone())),
            None => {
                let usual = present.iter().find(|key| key.as_str() == "in_distribution");
                Ok(usual.or(present.first()).map(ToString::to_string))
            }
        }
    }

    fn shift_from(&self, reference: &str) -> Vec<RunShift> {
        let mut splits = self.slice_selections(&self.index.split);
        splits.sort_by_key(|(key, _)| *key != reference);
        let nothing = self.selection.filter(|_| false);
        let base = splits.first().filter(|(key, _)| *key == reference).map_or(&nothing, |(_, selection)| selection);
        self.each(|scored_run| {
            let of_base = scored_run.metrics(base);
            let score = |(key, selection): &(&Text, _)| {
                let is_reference = *key == reference;
                let metrics = if is_reference { of_base.clone() } else { scored_run.metrics(selection) };
                let retention = |metric| {
                    let range = of_base[&metric].range;
                    let reference = of_base[&metric]
                        .mean
                        .filter(|&mean| mean > TOLERANCE && range.low == 0.0 && !range.lower_is_better);
                    Some(metrics[&metric].mean? / reference?)
                };
                SplitScore {
                    key: key.to_string(),
                    gap: (!is_reference)
                        .then(|| scored_run.by_metric(|metric| scored_run.series(metric).gap(selection, base))),
                    retention: scored_run.by_metric(retention),
                    metrics,
                    sample_set: SampleSet::of(&scored_run.run).with_filter(Filter::Split, key.as_str()),
                }
            };
            RunShift { run: scored_run.run.clone(), splits: splits.iter().map(score).collect() }
        })
    }
}
