//! What a benchmark has to show, and where a sample is.

use cascadeboard_model::Metric;

use crate::{Benchmark, Page, Result};

/// It is true of the whole benchmark, whatever the view.
#[derive(Debug, Clone, Copy)]
pub struct Contents {
    pub has_splits: bool,
    pub has_steps: bool,
    /// Its samples differ in some key that they can be sliced by.
    pub has_slices: bool,
    /// `None` while that is not known, since some runs' scores are not loaded.
    pub has_costs: Option<bool>,
    /// Whether a run reports its world model's IoU. `None` as for `has_costs`.
    pub has_world_models: Option<bool>,
}

impl Benchmark {
    /// Loads no run.
    pub fn contents(&self) -> Result<Contents> {
        let (index, raw) = (self.cache.samples.index()?, self.cache.raw()?);
        let dimensions = [&index.split, &index.world, &index.step, &index.tool, &index.size];
        let runs = self.runs.iter().filter(|run| !run.archived);
        let scores = raw.at_hand(runs.clone());
        let (are_loaded, iou) = (scores.len() == runs.count(), Metric::world_model_iou());
        Ok(Contents {
            has_splits: index.split.keys.len() > 1,
            has_steps: !index.step.keys.is_empty(),
            has_slices: dimensions.iter().any(|dimension| dimension.keys.len() > 1)
                || index.tags.values().any(|tag| tag.values().len() > 1),
            has_costs: are_loaded.then(|| scores.iter().any(|run| run.outline().has_usage)),
            has_world_models: are_loaded.then(|| scores.iter().any(|run| run.outline().reported(iou).is_some())),
        })
    }

    /// Whether a run that has been read has several trials for a sample.
    pub fn has_trials(&self) -> bool {
        self.cache.raw().is_ok_and(|raw| raw.at_hand(self.runs.iter()).iter().any(|run| run.outline().has_trials))
    }

    /// In the benchmark's order.
    pub fn sample_ids(&self) -> Result<impl Iterator<Item = &str>> {
        self.require(Page::Samples)?;
        Ok(self.cache.samples.index()?.ids.iter().map(|id| id.as_str()))
    }
}
