//! Each seed's best checkpoint on one split, to be reported on another.

use std::collections::HashMap;

use cascadeboard_model::{Filter, GroupBy, RunId, UnknownValue, count, quoted};
use itertools::Itertools;

use crate::{
    Result, Scope,
    questions::as_key,
    scope::{ScoredRun, choose_samples},
};

/// The runs and samples that a question about groups is asked of.
pub struct Picked {
    pub scope: Scope,
    /// Each picked run's score on the split that it was chosen on. Empty if all runs count.
    pub scores: HashMap<RunId, f64>,
    /// The runs of the seeds that have no score on that split.
    pub left_out: Vec<RunId>,
    pub warnings: Vec<String>,
}

impl Scope {
    /// With no `best_on` it is this scope. If the view names no split, the samples are those of every other split.
    pub(super) fn picked(&self, by: &[&GroupBy], best_on: Option<&str>, x: Option<&str>) -> Result<Picked> {
        let Some(split) = best_on else {
            return Ok(Picked {
                scope: self.clone(),
                scores: HashMap::new(),
                left_out: Vec::new(),
                warnings: Vec::new(),
            });
        };
        let splits = &self.index.split;
        let code = splits.code(split).ok_or_else(|| UnknownValue::new("best_on", split, &splits.keys))?;
        let others = self.view.filters.iter().filter(|(filter, _)| *filter != Filter::Split).cloned();
        let filters = others.chain([(Filter::Split, split.into())]).collect_vec();
        let choosing = choose_samples(&self.benchmark, &self.index, self.index.all.clone(), &filters)?;

        let seeds = self.gathered(by).into_iter().flat_map(|(_, runs)| self.by_seed(&runs, x)).collect_vec();
        let best = self.each_of(&seeds, |runs| {
            let scored = runs.iter().map(|&run| (run, run.clone().series(self.metric).estimate(&choosing)));
            // A checkpoint that was scored on only part of the split does not compete with one that has more of it.
            let best = scored.min_by_key(|(_, score)| (!score.n, score.merit().map(|merit| -as_key(merit))));
            best.and_then(|(run, score)| Some((run, score.mean?)))
        });
        let lacking = seeds.iter().zip(&best).filter(|(_, best)| best.is_none()).map(|(runs, _)| runs).collect_vec();
        let best: Vec<(&ScoredRun, f64)> = best.into_iter().flatten().collect();

        let mut scope = self.of_runs(best.iter().map(|(run, _)| *run));
        if !self.view.filters.iter().any(|(filter, _)| *filter == Filter::Split) && splits.keys.len() > 1 {
            let others = splits
                .keys
                .iter()
                .filter(|key| *key != split)
                .map(|key| (Filter::Split, key.to_string()))
                .collect_vec();
            scope.selection = scope.samples_within(&others)?;
            scope.view.filters.extend(others);
        }
        let split = quoted(split);
        let is_same = scope.selection.samples().iter().any(|&sample| splits.codes[sample as usize] == code);
        let same = is_same.then(|| {
            format!("The best checkpoints are chosen and reported on the same split, {split}, which flatters them. Report them on another.")
        });
        let unscored = lacking.first().map(|runs| {
            let (some, all, run) = (lacking.len(), count(seeds.len(), "seed"), quoted(&runs[0].run.name));
            format!("Left out for having no score on {split}: {some} of the {all}, such as that of {run}.")
        });
        let no_choice = seeds.iter().all(|runs| runs.len() == 1).then(|| {
            "No seed has several runs here, so there was nothing to choose among. Tags such as seed=1 and epoch=7 mark a seed's checkpoints.".into()
        });
        Ok(Picked {
            scores: best.iter().map(|(run, score)| (run.run.id.clone(), *score)).collect(),
            scope,
            left_out: lacking.into_iter().flatten().map(|run| run.run.id.clone()).collect(),
            warnings: same.into_iter().chain(unscored).chain(no_choice).collect(),
        })
    }
}
