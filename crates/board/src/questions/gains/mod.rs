//! What is a fix worth?

mod fixes;
mod rescoring;

use std::{cmp::Reverse, sync::Arc};

use cascadeboard_model::Metric;
use cascadeboard_score::{FailureClass, Retrieval, stats::Selection};
use serde::Serialize;
use utoipa::ToSchema;

pub use self::fixes::{Fix, GainsBy};
use self::{
    fixes::Fixes,
    rescoring::{Applied, Rescoring},
};
use super::{SampleSet, as_key};
use crate::{Error, Page, Result, RunRef, Scope, data::WrongField, scope::ScoredRun};

const LONGEST_CURVE: usize = 20;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Gains {
    pub run: RunRef,
    pub metric: Metric,
    pub by: GainsBy,
    /// The run's score as it is. `null` if no sample is scored.
    pub score: Option<f64>,
    /// The largest gain first. A fix that gains nothing is left out, unless what follows from it does.
    pub items: Vec<Gain>,
    /// The score after the first k of `items` together, up to k = 20.
    pub curve: Vec<ScoreAfter>,
    /// The score if every answer were the truth. Failed calls stay failed.
    pub ceiling: Option<f64>,
    /// `null` if no call failed.
    pub failed_calls: Option<FailedCallsGain>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Gain {
    /// A table, `TABLE.FIELD`, or a rule.
    pub key: String,
    /// How far the score would rise if the run's predictions for it were replaced by the truth.
    pub gain: f64,
    /// How many samples would score higher.
    pub samples: usize,
    /// Of a rule: the gain if all that follows from its changes were replaced too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain_with_consequences: Option<f64>,
    /// Of a rule, if the run has traces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub misses: Option<RuleMisses>,
}

/// The fields of a rule that first trials missed, by what the trace did with the rule.
#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
pub struct RuleMisses {
    pub denied: usize,
    pub never_read: usize,
    /// It read the rule, and missed the field all the same.
    pub misread: usize,
    /// It had missed the change that set the rule off.
    pub after_another_miss: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ScoreAfter {
    pub k: usize,
    pub score: f64,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FailedCallsGain {
    /// If each had given the truth. That is the most that they can be worth.
    pub gain: f64,
    pub calls: usize,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl Gains {
    /// The samples that `item` would raise.
    pub fn sample_set(&self, item: &Gain) -> SampleSet {
        SampleSet::of(&self.run).with_fix(Fix(self.by, item.key.clone()))
    }
}

impl Scope {
    pub fn gains(&self, run: &str, by: GainsBy) -> Result<Arc<Gains>> {
        self.require_fixes()?;
        self.cached((run, by), || self.find_gains(self.scored_run(run)?, by).map(Arc::new))
    }

    /// Whether the benchmark says which rules made its changes.
    pub fn has_rules(&self) -> Result<bool> {
        Ok(!self.fields()?.rules.is_empty())
    }

    fn require_fixes(&self) -> Result<()> {
        self.require(Page::Gains)?;
        if self.metric.is_custom() {
            let message = "a reported metric cannot be worked out again with a fix";
            return Err(Error::invalid(message, "choose a metric that is computed here, such as iou"));
        }
        Ok(())
    }

    fn find_gains(&self, run: &ScoredRun, by: GainsBy) -> Result<Gains> {
        let rescoring = Rescoring::new(self, run)?;
        let fixes = Fixes::new(by, self.fields()?, &rescoring.errors);
        let estimate = run.series(self.metric).estimate(&self.selection);
        let totals = |applied, count, fixes_of: &dyn Fn(u32, &WrongField, &mut Vec<u32>)| {
            let mut totals = vec![(0.0, 0); count];
            rescoring.try_fixes(applied, fixes_of, |fix, _, gain| {
                totals[fix] = (totals[fix].0 + gain / estimate.n as f64, totals[fix].1 + 1);
            });
            totals
        };

        let count = fixes.keys.len();
        let (alone, with_consequences) = rayon::join(
            || totals(Applied::Alone, count, &|_, wrong, found| fixes.of(wrong, found)),
            || {
                let upstream = |sample, wrong: &_, found: &mut _| fixes.upstream_of(sample, wrong, found);
                (by == GainsBy::Rule).then(|| totals(Applied::Alone, count, &upstream))
            },
        );
        let wider = |fix: usize| with_consequences.as_ref().map(|totals| totals[fix].0);
        let mut order: Vec<_> = (0..count).filter(|&fix| alone[fix].1 > 0 || wider(fix) > Some(0.0)).collect();
        order.sort_by_key(|&fix| (Reverse(as_key(alone[fix].0)), &fixes.keys[fix]));

        let (steps, mut places) = (order.len().min(LONGEST_CURVE), vec![None; count]);
        (0..).zip(&order[..steps]).for_each(|(place, &fix)| places[fix] = Some(place));
        let together = totals(Applied::Together, steps, &|_, wrong, found| {
            fixes.of(wrong, found);
            let first = found.drain(..).filter_map(|fix| places[fix as usize]).min();
            found.extend(first);
        });
        let curve = together.iter().zip(1..).scan(estimate.mean.unwrap_or_default(), |score, ((gain, _), k)| {
            *score += gain;
            Some(ScoreAfter { k, score: score.min(1.0) })
        });

        let misses = (by == GainsBy::Rule).then(|| self.rule_misses(run)).transpose()?.flatten();
        let item = |&fix: &usize| Gain {
            key: fixes.keys[fix].clone(),
            gain: alone[fix].0,
            samples: alone[fix].1,
            gain_with_consequences: wider(fix),
            misses: misses.as_ref().map(|misses| misses[fix]),
        };
        let calls = run.coverage(&self.selection).failed_trials;
        let failed_calls = (calls > 0).then(|| FailedCallsGain {
            gain: rescoring.score_replacing(|trial| trial.failed).unwrap_or_default()
                - estimate.mean.unwrap_or_default(),
            calls,
            sample_set: SampleSet::default().about(&run.run).with_failed_trial(),
        });
        Ok(Gains {
            run: run.run.clone(),
            metric: self.metric,
            by,
            score: estimate.mean,
            items: order.iter().map(item).collect(),
            curve: curve.collect(),
            ceiling: rescoring.score_replacing(|trial| !trial.failed),
            failed_calls,
        })
    }

    /// For each rule. `None` if the run has no traces.
    fn rule_misses(&self, run: &ScoredRun) -> Result<Option<Vec<RuleMisses>>> {
        let (fields, scores) = (self.fields()?, run.scores.fields());
        if !scores.has_blame {
            return Ok(None);
        }
        let is_missed = |entry: usize| scores.outcomes[entry].class().is_some_and(FailureClass::is_missed);
        let mut all = vec![RuleMisses::default(); fields.rules.len()];
        for &sample in self.selection.samples() {
            for entry in fields.range(sample) {
                let Some(retrieval) = scores.outcomes[entry].retrieval() else { continue };
                let Some(misses) = all.get_mut(fields.origin(entry).rule as usize) else { continue };
                // Such a miss carries the blame of the earlier one, which says nothing of this rule.
                *match retrieval {
                    _ if fields.cause(sample, entry).is_some_and(is_missed) => &mut misses.after_another_miss,
                    Retrieval::Refused => &mut misses.denied,
                    Retrieval::NeverRead => &mut misses.never_read,
                    Retrieval::Read => &mut misses.misread,
                } += 1;
            }
        }
        Ok(Some(all))
    }

    /// Those of `selection` on which `fix` raises some run's score.
    pub(super) fn raised_by(&self, selection: &Selection, Fix(by, key): &Fix) -> Result<Selection> {
        self.require_fixes()?;
        let mut is_raised = vec![false; self.index.len()];
        for run in &self.scored_runs {
            let rescoring = Rescoring::new(self, run)?;
            let fixes = Fixes::new(*by, self.fields()?, &rescoring.errors);
            let wanted = fixes.keys.get_index_of(key);
            rescoring.try_fixes(
                Applied::Alone,
                |_, wrong, found| fixes.of(wrong, found),
                |fix, sample, _| is_raised[sample as usize] |= Some(fix) == wanted,
            );
        }
        Ok(selection.filter(|sample| is_raised[sample as usize]))
    }
}
