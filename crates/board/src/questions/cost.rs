//! What does a score cost?

use super::{Detail, SampleSet};
use cascadeboard_model::{Metric, keywords};
use cascadeboard_score::{
    TOLERANCE,
    stats::{Estimate, Selection},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Result, RunRef, Scope, scope::ScoredRun};

/// Means for one prediction, over the view's samples that give the figure. Failed calls count: they were paid for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, ToSchema)]
pub struct Spending {
    pub latency_ms: Option<f64>,
    pub input_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
    pub cost_usd: Option<f64>,
}

keywords! {
    pub enum CostAxis {
        Cost = "cost_usd",
        Tokens = "tokens",
        Latency = "latency_ms",
    }
}

impl Spending {
    pub(crate) fn of(scored_run: &ScoredRun, selection: &Selection) -> Self {
        let [latency_ms, input_tokens, output_tokens, cost_usd] = scored_run.scores.usage().each_ref().map(|figures| {
            let samples = if figures.is_empty() { &[] } else { selection.samples() };
            let given = samples.iter().map(|&sample| figures[sample as usize]).filter(|figure| !figure.is_nan());
            super::mean(given)
        });
        Self { latency_ms, input_tokens, output_tokens, cost_usd }
    }

    pub fn along(self, axis: CostAxis) -> Option<f64> {
        match axis {
            CostAxis::Cost => self.cost_usd,
            CostAxis::Tokens => [self.input_tokens, self.output_tokens].into_iter().flatten().reduce(|a, b| a + b),
            CostAxis::Latency => self.latency_ms,
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Costs {
    pub metric: Metric,
    /// `null` if no run gives latency, tokens or cost.
    pub axis: Option<CostAxis>,
    /// The axes that some run has.
    pub axes: Vec<CostAxis>,
    /// The runs that have the figure, cheapest first.
    pub runs: Vec<CostPoint>,
    /// The runs that lack it.
    pub without: Vec<RunRef>,
    /// One for each of `without`.
    #[serde(skip)]
    pub scores_without: Vec<Estimate>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct CostPoint {
    #[serde(flatten)]
    pub run: RunRef,
    /// For one prediction, along the axis.
    pub amount: f64,
    pub usage: Spending,
    pub score: Estimate,
    pub ranked: bool,
    /// It is ranked, and no other ranked run is as cheap and better, or cheaper and as good.
    pub frontier: bool,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl Scope {
    /// `None` takes the first axis that some run has.
    pub fn costs(&self, axis: Option<CostAxis>) -> Result<Costs> {
        let mut standings = self.leaderboard_with(Detail::LEADER)?.without_meaningless_rank().runs;
        let listed = self.with_runs(standings.iter().map(|standing| standing.run.id.as_str()));
        let spendings = listed.each(|scored_run| Spending::of(scored_run, &self.selection));
        standings.iter_mut().zip(spendings).for_each(|(standing, usage)| standing.usage = usage);
        let is_given = |axis: &CostAxis| standings.iter().any(|run| run.usage.along(*axis).is_some());
        let axes: Vec<_> = <CostAxis as cascadeboard_model::Keyword>::ALL.iter().copied().filter(is_given).collect();
        let axis = axis.or(axes.first().copied());
        let point = |run: super::Standing| {
            let (cost, score, ranked) = (run.usage.along(axis?)?, run.metrics[&self.metric], run.rank.is_some());
            Some(CostPoint {
                run: run.run,
                amount: cost,
                usage: run.usage,
                score,
                ranked,
                frontier: false,
                sample_set: run.sample_set,
            })
        };
        let lacking = standings.iter().filter(|run| axis.and_then(|axis| run.usage.along(axis)).is_none());
        let (without, scores_without) = lacking.map(|run| (run.run.clone(), run.metrics[&self.metric])).unzip();
        let mut runs: Vec<_> = standings.into_iter().filter_map(point).collect();
        runs.sort_by(|a, b| a.amount.total_cmp(&b.amount));
        let ranked: Vec<_> =
            runs.iter().filter(|run| run.ranked).filter_map(|run| Some((run.amount, run.score.merit()?))).collect();
        for run in &mut runs {
            let beats = |&(cost, mean): &(f64, f64)| {
                let lead = mean - run.score.merit().unwrap_or_default();
                (cost <= run.amount && lead > TOLERANCE) || (cost < run.amount && lead >= -TOLERANCE)
            };
            run.frontier = run.ranked && !ranked.iter().any(beats);
        }
        Ok(Costs { metric: self.metric, axis, axes, runs, without, scores_without })
    }
}
