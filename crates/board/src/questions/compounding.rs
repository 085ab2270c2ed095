//! What does it cost a predictor to carry on from its own predictions?

use std::collections::BTreeMap;

use cascadeboard_model::{ByMetric, Filter, Metric, Rollout};
use cascadeboard_score::stats::{Difference, Selection};
use serde::Serialize;
use utoipa::ToSchema;

use super::SampleSet;
use crate::{RunRef, Scope, scope::ScoredRun};

/// Two runs of one model and method, with the same tags. Each figure is the teacher-forced run minus the free one.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Compounding {
    pub free: RunRef,
    pub teacher_forced: RunRef,
    /// Over all steps.
    #[schema(value_type = std::collections::BTreeMap<Metric, Difference>)]
    pub metrics: ByMetric<Difference>,
    pub points: Vec<StepCost>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct StepCost {
    pub k: u32,
    #[schema(value_type = std::collections::BTreeMap<Metric, Difference>)]
    pub metrics: ByMetric<Difference>,
}

impl Compounding {
    /// The samples behind the cost at step `k`, or over all steps.
    pub fn sample_set(&self, k: Option<u32>) -> SampleSet {
        let both = SampleSet::of_pair(&self.free, &self.teacher_forced);
        k.into_iter().fold(both, |both, k| both.with_filter(Filter::Step, k.to_string()))
    }
}

impl Scope {
    pub(super) fn compounding(&self) -> Vec<Compounding> {
        let pairs = self.rollout_pairs();
        let steps = if pairs.is_empty() { Vec::new() } else { self.slice_selections(&self.index.step) };
        let of_pair = |[free, forced]: [&ScoredRun; 2]| {
            let cost = |samples: &Selection| {
                free.by_metric(|metric| forced.series(metric).minus(free.series(metric), samples))
            };
            let points =
                steps.iter().filter_map(|(k, samples)| Some(StepCost { k: k.parse().ok()?, metrics: cost(samples) }));
            Compounding {
                free: free.run.clone(),
                teacher_forced: forced.run.clone(),
                metrics: cost(&self.selection),
                points: points.filter(|point| point.metrics[&self.metric].estimate.n > 0).collect(),
            }
        };
        pairs.into_iter().map(of_pair).filter(|pair| !pair.points.is_empty()).collect()
    }

    /// The free run and the teacher-forced one. Where a predictor has several of either, nothing says which belong together.
    fn rollout_pairs(&self) -> Vec<[&ScoredRun; 2]> {
        let mut by_predictor: BTreeMap<_, [Vec<&ScoredRun>; 2]> = BTreeMap::new();
        for scored_run in &self.scored_runs {
            let Some(about) = self.benchmark.row_of(&scored_run.run).map(|row| &row.about) else { continue };
            if let Some(rollout) = about.rollout.filter(|_| about.model.is_some() || about.method.is_some()) {
                let sides = by_predictor.entry((&about.model, &about.method, &about.tags)).or_default();
                sides[usize::from(rollout == Rollout::TeacherForced)].push(scored_run);
            }
        }
        let is_pair = |sides: &[Vec<_>; 2]| sides.iter().all(|runs| runs.len() == 1);
        by_predictor.into_values().filter(is_pair).map(|sides| sides.map(|runs| runs[0])).collect()
    }
}
