//! Whether an effect comes from failed calls, and not from what was predicted.

use cascadeboard_model::RunRef;

use crate::{Scope, scope::ScoredRun};

/// Failed calls that explain an effect: without them less than half of it is left.
#[derive(Debug, Clone)]
pub struct FailedCalls {
    pub run: RunRef,
    /// Of trials, on the side that scores lower.
    pub count: usize,
    /// The effect on answered samples alone. `None` if one side has none.
    pub without: Option<f64>,
}

impl Scope {
    /// `is_behind` tells the samples of the side that scores lower, on which `scored_run` was asked.
    pub(super) fn failed_calls_behind(
        &self,
        effect: f64,
        scored_run: &ScoredRun,
        is_behind: impl Fn(u32) -> bool,
        on_answers: impl FnOnce() -> Option<f64>,
    ) -> Option<FailedCalls> {
        let count = scored_run.scores.calls().errors.iter().filter(|(sample, _)| is_behind(*sample)).count();
        if count == 0 || self.leaves_out_failures() {
            return None;
        }
        let without = on_answers();
        let is_explained = without.is_none_or(|left| left * effect.signum() < effect.abs() / 2.0);
        is_explained.then(|| FailedCalls { run: scored_run.run.clone(), count, without })
    }
}
