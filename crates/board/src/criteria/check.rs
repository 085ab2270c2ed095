//! Checks criteria against a candidate.

use std::{collections::BTreeMap, sync::Arc};

use cascadeboard_model::{Keyword, RunId, Tier, UnknownValue, ViewQuery, count, quoted, share, with_commas};
use cascadeboard_score::{
    Measure, TOLERANCE,
    stats::{Difference, Selection, Series, widening},
};

use super::{
    Criterion,
    CriterionOutcome::{self, Failed, Passed, Undecided},
    CriterionResult, Slicing, Test,
};
use crate::{Benchmark, Board, Error, Result, Scope, findings::FEWEST_CLUSTERS, questions::as_key, scope::ScoredRun};

/// What one criterion is checked on: some samples, or one tier of their changes.
struct Part {
    name: Option<String>,
    samples: Selection,
    tier: Option<Tier>,
}

impl Board {
    /// A result for each of `criteria`, and one more if the candidate lacks samples that the base has. `named_runs`
    /// says which run a name in a criterion stands for, where that need not be the run that has the name today.
    pub(crate) fn try_criteria(
        &self,
        benchmark: &Arc<Benchmark>,
        view: &ViewQuery,
        [base, candidate]: [&str; 2],
        criteria: &[Criterion],
        named_runs: &BTreeMap<String, RunId>,
    ) -> Result<Vec<Result<CriterionResult>>> {
        let scope = self.scope_about(benchmark, view, &[base, candidate])?.in_its_metric();
        let lacking = scope.lacking(&scope.compare(base, candidate)?)?;
        let check = |criterion: &Criterion| {
            let other = criterion.named_run().map_or(base, |name| named_runs.get(name).map_or(name, |id| id.as_str()));
            let view = ViewQuery { metric: criterion.metric.or(view.metric), ..view.clone() };
            self.scope_about(benchmark, &view, &[other, candidate])?.check(criterion, other, candidate)
        };
        let lacking = (lacking.samples > 0 && !criteria.is_empty()).then(|| {
            let remark = format!("The candidate lacks {}.", count(lacking.samples, "sample"));
            Ok(CriterionResult::new(&format!("has every sample that {} has", lacking.holder), Failed, remark))
        });
        Ok(criteria.iter().map(check).chain(lacking).collect())
    }

    /// Fails if a criterion names something that the benchmark lacks.
    pub fn check_criteria(
        &self,
        benchmark: &Arc<Benchmark>,
        view: &ViewQuery,
        pair: [&str; 2],
        criteria: &[Criterion],
    ) -> Result<Vec<CriterionResult>> {
        let results = self.try_criteria(benchmark, view, pair, criteria, &BTreeMap::new())?;
        let located = |(place, result): (usize, Result<_>)| {
            result.map_err(|error| match (error, criteria.get(place)) {
                (Error::Message { kind, message, help }, Some(criterion)) => {
                    Error::Message { kind, message: format!("in {}: {message}", quoted(&criterion.text)), help }
                }
                (error, _) => error,
            })
        };
        results.into_iter().enumerate().map(located).collect()
    }
}

impl Scope {
    fn check(&self, criterion: &Criterion, other: &str, candidate: &str) -> Result<CriterionResult> {
        let (other, candidate) = (self.scored_run(other)?, self.scored_run(candidate)?);
        let (Test::NotWorse { margin, .. } | Test::Beats { margin, .. }) = criterion.test else {
            self.require_fair_gate(0.0)?;
            if let Test::AtLeast(limit) | Test::AtMost(limit) = criterion.test
                && self.range().is_share()
                && !(0.0..=1.0).contains(&limit)
            {
                let message = format!("{} goes from 0 to 1, and cannot be {limit}", self.metric.label());
                return Err(Error::invalid(message, "write it like 0.6, or 60%"));
            }
            return self.check_parts(criterion, other, candidate);
        };
        self.require_fair_gate(margin)?;
        if other.run == candidate.run {
            return Err(Error::invalid("the candidate would be compared with itself", "name another run"));
        }
        self.check_parts(criterion, other, candidate)
    }

    fn check_parts(&self, criterion: &Criterion, other: &ScoredRun, candidate: &ScoredRun) -> Result<CriterionResult> {
        let parts = self.criterion_parts(criterion.slices.as_ref(), candidate)?;
        if matches!(criterion.test, Test::FailsOnAtMost(_)) && parts.iter().any(|part| part.tier.is_some()) {
            return Err(Error::invalid("a call fails as a whole, and not in a tier", "slice by something else"));
        }
        let judge_all = |tests| self.each_of(&parts, |part| self.judge(criterion, part, [other, candidate], tests));
        let mut judged = judge_all(parts.len());
        let thin = judged.iter().filter(|(result, _)| result.outcome == Undecided).count();
        // A thin slice cannot show a loss, and must not block a candidate for good.
        let forgives_thin = matches!(criterion.test, Test::NotWorse { .. }) && thin < parts.len();
        if forgives_thin && thin > 0 {
            judged = judge_all(parts.len() - thin);
        }
        let deciding = judged.into_iter().filter(|(result, _)| !forgives_thin || result.outcome != Undecided);
        let Some((mut result, _)) = deciding.min_by_key(|(result, slack)| (result.outcome, as_key(*slack))) else {
            return Ok(CriterionResult::new(&criterion.text, Undecided, "The view has no such slice."));
        };
        // A loss that is spread over many slices may be clear in none of them.
        if result.outcome != Failed && criterion.is_not_worse_on_any() {
            let whole = self.check_parts(&Criterion { slices: None, ..criterion.clone() }, other, candidate)?;
            if whole.outcome == Failed {
                return Ok(CriterionResult {
                    remark: "It is clearly worse on all the slices together.".into(),
                    ..whole
                });
            }
        }
        if forgives_thin && thin > 0 {
            let unchecked = format!("Too thin to check: {} of {}.", with_commas(thin), count(parts.len(), "slice"));
            result.remark = format!("{} {unchecked}", result.remark).trim_start().into();
        }
        Ok(result)
    }

    fn criterion_parts(&self, slicing: Option<&Slicing>, candidate: &ScoredRun) -> Result<Vec<Part>> {
        let all = || self.selection.with_samples(self.selection.samples().into());
        let Some(Slicing { by, key }) = slicing else {
            return Ok(vec![Part { name: None, samples: all(), tier: None }]);
        };
        let by = self.slicing(by)?;
        let mut parts: Vec<(&str, _, _)> = match self.slices_by(&by) {
            Some(parts) => parts.into_iter().map(|(key, samples)| (key.as_str(), samples, None)).collect(),
            None => {
                let occurs = |tier: &Tier| {
                    Series::from(candidate.values(Measure::Tier(*tier, self.metric))).estimate(&self.selection).n > 0
                };
                Tier::ALL.into_iter().filter(occurs).map(|tier| (tier.key(), all(), Some(tier))).collect()
            }
        };
        if let Some(key) = key {
            let place = parts.iter().position(|(own, ..)| own == key);
            let place =
                place.ok_or_else(|| UnknownValue::new(&by.to_string(), key, parts.iter().map(|part| part.0)))?;
            parts = vec![parts.swap_remove(place)];
        }
        Ok(parts
            .into_iter()
            .map(|(key, samples, tier)| Part { name: Some(by.slice_name(key)), samples, tier })
            .collect())
    }

    /// With how far the part is from failing, by its mean. `parts` is how many the criterion tests.
    fn judge(&self, criterion: &Criterion, part: &Part, runs: [&ScoredRun; 2], parts: usize) -> (CriterionResult, f64) {
        let [other, candidate] = runs.map(|run| match part.tier {
            Some(tier) => Series::from(run.values(Measure::Tier(tier, self.metric))),
            None => run.series(self.metric),
        });
        let result = |outcome, remark: &str| CriterionResult {
            slice: part.name.clone(),
            ..CriterionResult::new(&criterion.text, outcome, remark)
        };
        let passes_if = |holds: bool| if holds { Passed } else { Failed };
        match criterion.test {
            Test::NotWorse { margin, .. } | Test::Beats { margin, .. } => {
                let difference = candidate.minus(other, &part.samples);
                let (outcome, remark) = match criterion.test {
                    Test::NotWorse { .. } => not_worse(&difference, margin, parts),
                    _ => beats(&difference, margin),
                };
                let slack = difference.estimate.merit().unwrap_or_default();
                (CriterionResult { difference: Some(difference.estimate), ..result(outcome, &remark) }, slack)
            }
            Test::AtLeast(limit) | Test::AtMost(limit) => {
                let score = candidate.estimate(&part.samples);
                let Some(mean) = score.mean else {
                    return (result(Undecided, "The candidate has no score there."), 0.0);
                };
                let slack = if matches!(criterion.test, Test::AtLeast(_)) { mean - limit } else { limit - mean };
                let is_close = score.interval().is_none_or(|(low, high)| low < limit && limit < high);
                let remark =
                    if is_close { "The mean decides, and other samples could put it on the other side." } else { "" };
                (CriterionResult { score: Some(score), ..result(passes_if(slack >= -TOLERANCE), remark) }, slack)
            }
            Test::FailsOnAtMost(limit) => {
                let coverage = runs[1].coverage(&part.samples);
                let Some(share) = share(coverage.failed_trials, coverage.trials) else {
                    return (result(Undecided, "The candidate made no call there."), 0.0);
                };
                let remark =
                    format!("{} of {} failed.", with_commas(coverage.failed_trials), count(coverage.trials, "call"));
                (result(passes_if(share <= limit + TOLERANCE), &remark), limit - share)
            }
        }
    }
}

/// The interval's worse end and its better one, signed so that more is better. `None` if it rests on too few clusters.
fn ends(Difference { estimate, .. }: &Difference) -> Option<(f64, f64)> {
    let (low, high) = estimate.interval().filter(|_| estimate.clusters >= FEWEST_CLUSTERS)?;
    Some(if estimate.range.lower_is_better { (-high, -low) } else { (low, high) })
}

fn too_thin(Difference { estimate, .. }: &Difference) -> (CriterionOutcome, String) {
    let clusters = count(estimate.clusters, estimate.cluster.key());
    (Undecided, format!("The runs share {clusters}, and a test takes {FEWEST_CLUSTERS}."))
}

/// Any one of `parts` can fail the criterion, so the interval has Bonferroni's correction. Correcting p would let any
/// loss pass on slices of few clusters, where p has a floor.
fn not_worse(difference: &Difference, margin: f64, parts: usize) -> (CriterionOutcome, String) {
    let Some((_, best)) = ends(difference) else { return too_thin(difference) };
    let mean = difference.estimate.merit().unwrap_or_default();
    let (outcome, remark) = match best < -margin {
        true if mean + (best - mean) * widening(difference.estimate.clusters, parts) < -margin => {
            (Failed, "It is clearly worse.")
        }
        true => (Passed, "It is worse, but not clearly so after correcting for the number of slices."),
        false if mean < -margin - TOLERANCE => (Passed, "It is worse, but not clearly so."),
        false => (Passed, ""),
    };
    (outcome, remark.into())
}

/// Every part must pass, so none needs a correction.
fn beats(difference: &Difference, margin: f64) -> (CriterionOutcome, String) {
    let Some((worst, _)) = ends(difference) else { return too_thin(difference) };
    match difference.estimate.merit() > Some(margin) {
        _ if worst > margin => (Passed, String::new()),
        true => (Failed, "It is ahead, but not clearly so.".into()),
        false if margin > 0.0 => (Failed, "It is not ahead by that much.".into()),
        false => (Failed, "It is not ahead.".into()),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use cascadeboard_model::{OnFailure, Trials};
    use cascadeboard_score::stats::{ColumnBuilder, NO_UNIT, Units};

    use super::*;

    /// Two equal predictors on eight slices, whose trajectories are few and of very unequal length.
    #[test]
    fn equal_predictors_rarely_fail_on_any_slice_and_rarely_beat_each_other() {
        const ROUNDS: usize = 1000;
        let mut random = fastrand::Rng::with_seed(18);
        for trajectories in [6, 12, 40] {
            let (mut failed, mut beaten) = (0, 0);
            for _ in 0..ROUNDS {
                let slices = [(); 8].map(|()| pair(&mut random, trajectories, 0.0));
                failed += usize::from(slices.iter().any(|slice| not_worse(slice, 0.0, slices.len()).0 == Failed));
                beaten += slices.iter().filter(|slice| beats(slice, 0.0).0 == Passed).count();
            }
            let rates = [failed as f64 / ROUNDS as f64, beaten as f64 / (8 * ROUNDS) as f64];
            println!("{trajectories} trajectories: failed and beaten at {rates:?}");
            assert!(rates.iter().all(|rate| *rate <= 0.05));
        }
    }

    #[test]
    fn a_large_loss_can_fail_on_one_of_many_slices_of_few_clusters() {
        let mut random = fastrand::Rng::with_seed(19);
        for (trajectories, least) in [(6, 50), (12, 190)] {
            let losses = (0..200).map(|_| pair(&mut random, trajectories, 0.9));
            let failed = losses.filter(|loss| not_worse(loss, 0.0, 8).0 == Failed).count();
            println!("{trajectories} trajectories: {failed} of 200 failed");
            assert!(failed >= least);
        }
    }

    /// The candidate loses the share `loss` of each score.
    fn pair(random: &mut fastrand::Rng, trajectories: u32, loss: f64) -> Difference {
        let of_sample: Vec<u32> =
            (0..trajectories).flat_map(|one| std::iter::repeat_n(one, 1 + one as usize % 4 * 3)).collect();
        let [base, candidate] = [1.0, 1.0 - loss].map(|kept| {
            let levels: Vec<_> = (0..trajectories).map(|_| random.f64() / 2.0).collect();
            let mut column = ColumnBuilder::combining(of_sample.len(), Trials::Mean, false);
            for (sample, &trajectory) in (0..).zip(&of_sample) {
                column.set(sample, [(kept * (levels[trajectory as usize] + random.f64() / 2.0), false)].into_iter());
            }
            column.finish()
        });
        let samples = of_sample.len();
        let all =
            Selection::new(Arc::new(Units::new(vec![NO_UNIT; samples], of_sample, [])), (0..samples as u32).collect());
        Series::from(candidate.values(OnFailure::Zero)).minus(base.values(OnFailure::Zero).into(), &all)
    }
}
