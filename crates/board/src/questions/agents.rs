//! Does a better predictor make a better agent?

use cascadeboard_model::{Filter, Metric, Page, episode::WORLD_MODEL_TAG};
use cascadeboard_score::stats::{Estimate, Selection};
use serde::Serialize;
use utoipa::ToSchema;

use super::SampleSet;
use crate::{Result, RunRef, Scope, scope::ScoredRun};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Agents {
    pub metric: Metric,
    /// Best first.
    pub runs: Vec<AgentRun>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct AgentRun {
    #[serde(flatten)]
    pub run: RunRef,
    /// The run's `model`, which is `null` for the built-in planner.
    pub actor: Option<String>,
    /// The run's `method`.
    pub strategy: Option<String>,
    /// The run's tag `world_model`.
    pub world_model: Option<String>,
    pub overall: AgentFigures,
    /// The reference first, then the others in the benchmark's order.
    pub splits: Vec<AgentFigures>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct AgentFigures {
    /// `null` for all of the view's samples.
    pub split: Option<String>,
    /// In the view's metric.
    pub score: Estimate,
    /// The reported metric `world_model_iou`, over the episodes that ended. `null` if none reports it.
    pub world_model_iou: Option<Estimate>,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl AgentRun {
    /// A `react` agent only records what its world model foresees.
    pub fn acts_on_foresight(&self) -> bool {
        self.strategy.as_deref() != Some("react")
    }
}

impl Scope {
    pub fn agents(&self) -> Result<Agents> {
        self.require(Page::Agents)?;
        let (iou, reference) = (Metric::world_model_iou(), self.reference_split()?);
        let mut splits = self.slice_selections(&self.index.split);
        splits.sort_by_key(|(key, _)| Some(key.as_str()) != reference.as_deref());
        let agent = |scored_run: &ScoredRun| {
            let figures = |split: Option<&str>, selection: &Selection| AgentFigures {
                split: split.map(Into::into),
                score: scored_run.series(self.metric).estimate(selection),
                world_model_iou: Some(scored_run.series(iou).estimate(selection)).filter(|iou| iou.mean.is_some()),
                sample_set: split
                    .into_iter()
                    .fold(SampleSet::of(&scored_run.run), |set, key| set.with_filter(Filter::Split, key)),
            };
            let about = self.benchmark.row_of(&scored_run.run).map(|row| &row.about);
            AgentRun {
                run: scored_run.run.clone(),
                actor: about.and_then(|about| about.model.clone()),
                strategy: about.and_then(|about| about.method.clone()),
                world_model: about.and_then(|about| Some(about.tags.get(WORLD_MODEL_TAG)?.to_string())),
                overall: figures(None, &self.selection),
                splits: splits.iter().map(|(key, selection)| figures(Some(key), selection)).collect(),
            }
        };
        Ok(Agents { metric: self.metric, runs: self.best_first().each(agent) })
    }
}
