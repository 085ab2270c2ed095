//! Scores a run again, with some of its wrong fields replaced by the truth.

use std::sync::Arc;

use cascadeboard_model::{OnFailure, Trials};
use cascadeboard_score::{Agreement, TOLERANCE, Tally};

use crate::questions::mean;
use crate::{
    Result, Scope,
    data::{FieldErrors, TrialErrors, WrongField},
    scope::ScoredRun,
};

pub struct Rescoring<'a> {
    scope: &'a Scope,
    pub errors: Arc<FieldErrors>,
}

/// Whether each fix is tried by itself, or on top of those with lower numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Applied {
    Alone,
    Together,
}

impl<'a> Rescoring<'a> {
    pub fn new(scope: &'a Scope, run: &ScoredRun) -> Result<Self> {
        let errors = scope.profile_scores.field_errors(&run.source, &run.scores, scope.metric.compares_values())?;
        Ok(Self { scope, errors })
    }

    /// The trials of each of the view's samples that the run mentions.
    fn samples(&self) -> impl Iterator<Item = &[TrialErrors]> {
        let all = self.errors.trials.chunk_by(|a, b| a.sample == b.sample);
        all.filter(|trials| self.scope.selection.contains(trials[0].sample))
    }

    fn of_trial(&self, failed: bool, tally: Tally) -> Option<f64> {
        match self.scope.view.failed {
            OnFailure::Zero if failed => Some(0.0),
            OnFailure::Skip if failed => None,
            _ => Agreement::of_changes(tally, tally).score(&self.scope.metric),
        }
    }

    fn of_sample(&self, trials: impl Iterator<Item = (bool, Tally)>) -> Option<f64> {
        let scores = trials.filter_map(|(failed, tally)| self.of_trial(failed, tally));
        match self.scope.view.trials {
            Trials::Mean => mean(scores),
            Trials::Any => scores.reduce(f64::max),
            Trials::All => scores.reduce(f64::min),
        }
    }

    /// Gives `visit` a fix's number, a sample whose score it raises, and by how much. `fixes_of` adds to a list the
    /// numbers of the fixes that put a sample's wrong field right.
    pub fn try_fixes(
        &self,
        applied: Applied,
        mut fixes_of: impl FnMut(u32, &WrongField, &mut Vec<u32>),
        mut visit: impl FnMut(usize, u32, f64),
    ) {
        let (mut fixes, mut repairs, mut tallies) = (Vec::new(), Vec::new(), Vec::new());
        for trials in self.samples() {
            let sample = trials[0].sample;
            repairs.clear();
            for (trial, errors) in trials.iter().enumerate() {
                for wrong in &self.errors.wrong[errors.wrong.clone()] {
                    fixes_of(sample, wrong, &mut fixes);
                    fixes.sort_unstable();
                    fixes.dedup();
                    repairs.extend(fixes.drain(..).map(|fix| (fix, trial, wrong.tally)));
                }
            }
            repairs.sort_unstable_by_key(|(fix, ..)| *fix);
            let as_predicted = || trials.iter().map(|trial| (trial.failed, trial.tally));
            let Some(mut before) = self.of_sample(as_predicted()) else { continue };
            tallies.clear();
            for of_fix in repairs.chunk_by(|a, b| a.0 == b.0) {
                if applied == Applied::Alone || tallies.is_empty() {
                    tallies.clear();
                    tallies.extend(as_predicted());
                }
                for &(_, trial, wrong) in of_fix {
                    tallies[trial].1 = repaired(tallies[trial].1, wrong);
                }
                let after = self.of_sample(tallies.iter().copied()).unwrap_or(before);
                if after > before + TOLERANCE {
                    visit(of_fix[0].0 as usize, sample, after - before);
                }
                if applied == Applied::Together {
                    before = after;
                }
            }
        }
    }

    /// The run's score if each trial that `is_replaced` had given the truth.
    pub fn score_replacing(&self, is_replaced: impl Fn(&TrialErrors) -> bool) -> Option<f64> {
        let tally = |trial: &TrialErrors| match is_replaced(trial) {
            true => (false, repaired(trial.tally, trial.tally)),
            false => (trial.failed, trial.tally),
        };
        mean(self.samples().filter_map(|trials| self.of_sample(trials.iter().map(tally))))
    }
}

/// `whole`, with its part `wrong` replaced by the truth.
fn repaired(whole: Tally, wrong: Tally) -> Tally {
    Tally {
        truth: whole.truth,
        predicted: whole.predicted + wrong.truth - wrong.predicted,
        common: whole.common + wrong.truth - wrong.common,
    }
}
