//! Each seed's best checkpoint on one split, to be reported on another.

use std::{cmp::Reverse, collections::HashMap};

use cascadeboard_model::{Filter, GroupBy, RunId, UnknownValue, count, quoted};
use cascadeboard_score::stats::Selection;
use itertools::Itertools;

use crate::{
    Result, Scope,
    questions::as_key,
    scope::{ScoredRun, choose_samples, exclude_samples},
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

/// One seed's best checkpoint.
struct Choice<'a> {
    run: &'a ScoredRun,
    score: f64,
    /// One that scores better, on too few samples.
    passed_over: Option<&'a ScoredRun>,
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
        let exclusions = self.view.exclusions.iter().filter(|(exclusion, _)| exclusion.opposite() != Filter::Split);
        let choosing = exclude_samples(&self.benchmark, &self.index, choosing, exclusions)?;

        let seeds = self.gathered(by).into_iter().flat_map(|(_, runs)| self.by_seed(&runs, x)).collect_vec();
        let choices = self.each_of(&seeds, |runs| self.choose_among(runs, &choosing));
        let passed_over = choices.iter().flatten().filter_map(|choice| choice.passed_over).collect_vec();
        let best = choices.iter().map(|choice| choice.as_ref().map(|choice| (choice.run, choice.score))).collect_vec();
        let lacking = seeds.iter().zip(&best).filter(|(_, best)| best.is_none()).map(|(runs, _)| runs).collect_vec();
        let best: Vec<(&ScoredRun, f64)> = best.into_iter().flatten().collect();

        let is_excluded = |key: &str| self.view.exclusions.contains(&(Filter::Split.opposite(), key.into()));
        let mut scope = self.of_runs(best.iter().map(|(run, _)| *run));
        if !self.view.filters.iter().any(|(filter, _)| *filter == Filter::Split) && splits.keys.len() > 1 {
            let others = splits
                .keys
                .iter()
                .filter(|key| *key != split && !is_excluded(key))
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
        let passed_over = passed_over.first().map(|first| {
            let (runs, first) = (count(passed_over.len(), "checkpoint"), quoted(&first.run.name));
            format!("Passed over for having a score on too little of {split}, though it is the best: {runs}, such as {first}.")
        });
        Ok(Picked {
            scores: best.iter().map(|(run, score)| (run.run.id.clone(), *score)).collect(),
            scope,
            left_out: lacking.into_iter().flatten().map(|run| run.run.id.clone()).collect(),
            warnings: same.into_iter().chain(unscored).chain(passed_over).chain(no_choice).collect(),
        })
    }

    /// `None` if none has a score. One that has under nine tenths of another's samples does not compete.
    fn choose_among<'a>(&self, runs: &[&'a ScoredRun], samples: &Selection) -> Option<Choice<'a>> {
        let scored = runs.iter().map(|&run| (run, run.clone().series(self.metric).estimate(samples)));
        let scored = scored.filter_map(|(run, score)| Some((run, score, as_key(score.merit()?))));
        let best_first = scored.sorted_by_key(|(.., merit)| Reverse(*merit)).collect_vec();
        let most = best_first.iter().map(|(_, score, _)| score.n).max()?;
        let place = best_first.iter().position(|(_, score, _)| score.n * 10 >= most * 9)?;
        let (run, score, _) = best_first[place];
        Some(Choice { run, score: score.mean?, passed_over: (place > 0).then_some(best_first[0].0) })
    }
}
