//! How do errors compound?

use std::collections::BTreeSet;

use cascadeboard_model::{ByMetric, Filter, HorizonMode, Keyword, Metric, OnFailure, Rollout};
use cascadeboard_score::stats::{Estimate, Selection, Series, means_up_to};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Compounding, SampleSet, Streak, unbroken_column};
use crate::{Page, Result, RunRef, Scope, scope::ScoredRun};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Horizon {
    pub mode: HorizonMode,
    pub runs: Vec<RunHorizon>,
    pub baselines: Vec<RunHorizon>,
    /// One for each predictor that was run both free and teacher-forced. It is of each step alone, whatever the mode.
    pub compounding: Vec<Compounding>,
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
    /// Only in the mode `unbroken`: how many trajectories have their first step below 1 here.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::BTreeMap<Metric, usize>>)]
    pub first_breaks: Option<ByMetric<usize>>,
}

impl RunHorizon {
    /// The samples at which trajectories first break at step `k`.
    pub fn first_breaks(&self, k: u32) -> SampleSet {
        self.at_step(k, &[Streak::FirstBreak])
    }

    fn at_step(&self, k: u32, streaks: &[Streak]) -> SampleSet {
        SampleSet::of(&self.run).with_filter(Filter::Step, k.to_string()).with_streaks(streaks)
    }
}

impl Horizon {
    /// The samples behind `run`'s point at `k`.
    pub fn sample_set(&self, run: &RunHorizon, k: u32) -> SampleSet {
        match self.mode {
            HorizonMode::At => SampleSet::of(&run.run).with_filter(Filter::Step, k.to_string()),
            HorizonMode::Upto => SampleSet::of(&run.run).up_to_step(k),
            HorizonMode::Unbroken => run.at_step(k, Streak::ALL),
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
        let mut compounding = self.compounding.clone();
        compounding.iter_mut().for_each(|pair| pair.points.retain(|point| kept.contains(&point.k)));
        Self {
            compounding,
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
        let answer = || {
            let baselines = self.for_baselines(Self::horizons)?;
            Ok(Horizon { mode, runs: self.horizons(), baselines, compounding: self.compounding() })
        };
        if mode == HorizonMode::At { answer() } else { self.cached((), answer) }
    }

    fn horizons(&self) -> Vec<RunHorizon> {
        let steps = self.slice_selections(&self.index.step);
        self.each(|scored_run| {
            let is_reached = |samples: &[u32]| samples.iter().any(|&sample| scored_run.is_scored(sample));
            let reached = steps.iter().rposition(|(_, step)| is_reached(step.samples())).map_or(0, |last| last + 1);
            let selections: Vec<_> = steps[..reached].iter().map(|(_, selection)| selection).collect();
            let curves = scored_run.by_metric(|metric| self.curve(scored_run, metric, &selections));
            let point = |step: usize| {
                let metrics = scored_run.by_metric(|metric| curves[&metric][step].0);
                let first_breaks = (self.view.mode == HorizonMode::Unbroken)
                    .then(|| scored_run.by_metric(|metric| curves[&metric][step].1));
                Some(Point {
                    k: steps[step].0.parse().ok().filter(|_| metrics[&self.metric].n > 0)?,
                    metrics,
                    first_breaks,
                })
            };
            let row = self.benchmark.row_of(&scored_run.run);
            RunHorizon {
                run: scored_run.run.clone(),
                rollout: row.and_then(|row| row.about.rollout),
                points: (0..reached).filter_map(point).collect(),
            }
        })
    }

    /// Each step's estimate, and in the mode `unbroken` its first breaks.
    fn curve(&self, scored_run: &ScoredRun, metric: Metric, steps: &[&Selection]) -> Vec<(Estimate, usize)> {
        let (series, steps) = (scored_run.series(metric), steps.iter().copied());
        match self.view.mode {
            HorizonMode::At => steps.map(|step| (series.estimate(step), 0)).collect(),
            HorizonMode::Upto => means_up_to(series.values, steps).into_iter().map(|mean| (mean, 0)).collect(),
            HorizonMode::Unbroken => {
                let streaks = self.streaks(scored_run, metric);
                let column = unbroken_column(&streaks);
                let breaks_at = |sample: &&u32| streaks[**sample as usize] == Some(Streak::FirstBreak);
                let unbroken = Series::from(column.values(OnFailure::Zero));
                steps.map(|step| (unbroken.estimate(step), step.samples().iter().filter(breaks_at).count())).collect()
            }
        }
    }
}
