//! Which of a scope's runs can be ranked against each other.

use std::sync::Arc;

use cascadeboard_score::stats::Selection;
use indexmap::IndexMap;

use super::{Scope, ScoredRun, scored_in_all};

impl Scope {
    /// The largest group, in runs × samples, of runs scored on the very same samples, and those samples.
    pub(crate) fn ranked_group(&self) -> (Vec<usize>, Arc<Selection>) {
        let unscored = |scored_run: &ScoredRun| -> Vec<u32> {
            let scored_run = scored_run.clone();
            let Some(has_score) = scored_run.has_score() else { return Vec::new() };
            self.selection.samples().iter().copied().filter(|&sample| !has_score(sample)).collect()
        };
        let mut groups: IndexMap<Vec<u32>, Vec<usize>, foldhash::fast::RandomState> = IndexMap::default();
        let can_be_ranked =
            |scored_run: &ScoredRun| scored_run.has_metric(self.metric) && scored_run.run.is_contender();
        for (run, scored_run) in self.scored_runs.iter().enumerate().filter(|(_, run)| can_be_ranked(run)) {
            groups.entry(unscored(scored_run)).or_default().push(run);
        }
        let scored = |unscored: &[u32]| self.selection.len() - unscored.len();
        // `max` takes the last of equals, and the first should win.
        let groups = groups.into_iter().rev().filter(|(unscored, _)| scored(unscored) > 0);
        match groups.max_by_key(|(unscored, runs)| (runs.len() * scored(unscored), scored(unscored))) {
            Some((unscored, runs)) if !unscored.is_empty() => {
                let samples = scored_in_all(self.selection.clone(), [&self.scored_runs[runs[0]]]);
                (runs, samples)
            }
            group => (group.map(|(_, runs)| runs).unwrap_or_default(), self.selection.clone()),
        }
    }
}
