//! How do errors compound?

use std::collections::BTreeSet;

use super::SampleSet;
use cascadeboard_model::{ByMetric, Filter, HorizonMode, Metric, Rollout};
use cascadeboard_score::stats::{Estimate, means_up_to};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Page, Result, RunRef, Scope};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Horizon {
    pub mode: HorizonMode,
    pub runs: Vec<RunHorizon>,
    pub baselines: Vec<RunHorizon>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RunHorizon {
    #[serde(flatten)]
    pub run: RunRef,
    pub rollout: Option<Rollout>,
    /// They end at the run's last scored step.
    pub points: Vec<Point>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Point {
    pub k: u32,
    #[schema(value_type = std::collections::BTreeMap<Metric, Estimate>)]
    pub metrics: ByMetric<Estimate>,
}

impl Horizon {
    /// The samples behind `run`'s point at `k`.
    pub fn sample_set(&self, run: &RunHorizon, k: u32) -> SampleSet {
        match self.mode {
            HorizonMode::At => SampleSet::of(&run.run).with_filter(Filter::Step, k.to_string()),
            HorizonMode::Upto => SampleSet::of(&run.run).up_to_step(k),
        }
    }

    pub fn steps(&self) -> BTreeSet<u32> {
        self.runs.iter().chain(&self.baselines).flat_map(|run| &run.points).map(|point| point.k).collect()
    }

    /// With at most `most` steps, which are evenly spaced and include the first and the last.
    pub fn thinned(&self, most: usize) -> Self {
        let steps = Vec::from_iter(self.steps());
        let kept: BTreeSet<u32> = if steps.len() <= most {
            steps.into_iter().collect()
        } else {
            (0..most).map(|place| steps[place * (steps.len() - 1) / (most - 1).max(1)]).collect()
        };
        let thin = |run: &RunHorizon| RunHorizon {
            run: run.run.clone(),
            rollout: run.rollout,
            points: run.points.iter().filter(|point| kept.contains(&point.k)).cloned().collect(),
        };
        Self {
            mode: self.mode,
            runs: self.runs.iter().map(thin).collect(),
            baselines: self.baselines.iter().map(thin).collect(),
        }
    }
}

impl Scope {
    pub fn horizon(&self) -> Result<Horizon> {
        self.require(Page::Horizon)?;
        let mode = self.view.mode;
        let answer = || Ok(Horizon { mode, runs: self.curves(), baselines: self.for_baselines(Self::curves)? });
        if mode == HorizonMode::Upto { self.cached((), answer) } else { answer() }
    }

    fn curves(&self) -> Vec<RunHorizon> {
        let steps = self.slice_selections(&self.index.step);
        self.each(|scored_run| {
            let is_reached = |samples: &[u32]| samples.iter().any(|&sample| scored_run.is_scored(sample));
            let reached = steps.iter().rposition(|(_, step)| is_reached(step.samples())).map_or(0, |last| last + 1);
            let selections = || steps[..reached].iter().map(|(_, selection)| selection);
            let curves = scored_run.by_metric(|metric| match self.view.mode {
                HorizonMode::At => selections().map(|step| scored_run.series(metric).estimate(step)).collect(),
                HorizonMode::Upto => means_up_to(scored_run.series(metric).values, selections()),
            });
            let point = |step: usize| {
                let metrics = scored_run.by_metric(|metric| curves[&metric][step]);
                Some(Point { k: steps[step].0.parse().ok().filter(|_| metrics[&self.metric].n > 0)?, metrics })
            };
            let row = self.benchmark.row_of(&scored_run.run);
            RunHorizon {
                run: scored_run.run.clone(),
                rollout: row.and_then(|row| row.about.rollout),
                points: (0..reached).filter_map(point).collect(),
            }
        })
    }
}
