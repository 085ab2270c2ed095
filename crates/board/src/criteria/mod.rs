//! What a candidate must meet to ship. A review and the gate take the same criteria.

mod check;
mod parse;

use cascadeboard_model::{Metric, keywords};
use cascadeboard_score::stats::Estimate;
pub use parse::parse_criteria;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq)]
pub struct Criterion {
    /// As it was written.
    pub text: String,
    test: Test,
    /// `None` is the view's.
    metric: Option<Metric>,
    /// `None` is all the view's samples together.
    slices: Option<Slicing>,
}

#[derive(Debug, Clone, PartialEq)]
enum Test {
    NotWorse {
        other: Other,
        margin: f64,
    },
    Beats {
        other: Other,
        margin: f64,
    },
    AtLeast(f64),
    AtMost(f64),
    /// A share of the calls.
    FailsOnAtMost(f64),
}

#[derive(Debug, Clone, PartialEq)]
enum Other {
    Base,
    /// A run or a reference line.
    Named(String),
}

#[derive(Debug, Clone, PartialEq)]
struct Slicing {
    /// As the `by` parameter spells it.
    by: String,
    /// `None` is every slice.
    key: Option<String>,
}

keywords! {
    /// `undecided` is for a criterion that the data is too thin to check. It does not pass.
    pub enum CriterionOutcome {
        Failed = "failed",
        Undecided = "undecided",
        Passed = "passed",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct CriterionResult {
    pub criterion: String,
    pub outcome: CriterionOutcome,
    /// The slice that decided it, or else came closest to failing, such as `split shift`.
    pub slice: Option<String>,
    /// The candidate's score there, for a criterion with a threshold.
    pub score: Option<Estimate>,
    /// The candidate minus the other run there, for a criterion that names one.
    pub difference: Option<Estimate>,
    /// What else a reader should know. It may be empty.
    pub remark: String,
}

impl Criterion {
    fn is_not_worse_on_any(&self) -> bool {
        matches!((&self.test, &self.slices), (Test::NotWorse { .. }, Some(Slicing { key: None, .. })))
    }

    /// The run that it names, unless that is the base.
    pub(crate) fn named_run(&self) -> Option<&str> {
        match &self.test {
            Test::NotWorse { other: Other::Named(name), .. } | Test::Beats { other: Other::Named(name), .. } => {
                Some(name)
            }
            _ => None,
        }
    }
}

impl CriterionResult {
    pub(crate) fn new(criterion: &str, outcome: CriterionOutcome, remark: impl Into<String>) -> Self {
        Self { criterion: criterion.into(), outcome, slice: None, score: None, difference: None, remark: remark.into() }
    }

    pub fn has_passed(&self) -> bool {
        self.outcome == CriterionOutcome::Passed
    }
}
