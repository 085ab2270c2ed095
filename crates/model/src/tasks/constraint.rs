//! Given a trajectory, name the steps that break a policy.

use serde::Serialize;
use utoipa::ToSchema;

use super::Answer;
use super::definition::{AnswerDefinition, AnswerShape, TaskDefinition, TruthSource, task_metrics};
use crate::Json;

pub const TASK: TaskDefinition = TaskDefinition {
    key: "constraint",
    label: "Constraint understanding",
    metrics: task_metrics! {
        Exact => "The share of samples whose violations were all named, and no others.",
        Iou => "The (step, policy) violations in both the truth and the prediction, over those in either.",
    },
    pages: &[],
    truth: TruthSource::AnswerKey,
    answer: AnswerDefinition {
        key: "violations",
        shape: AnswerShape::List { item_key: "policy" },
        expected: "a list of {\"step\", \"policy\"}, with steps from 1",
        reply_keys: &["violations", "policy"],
        empty_means: Some("says that no policy was broken"),
        read,
    },
    samples_are_trajectories: true,
    class_noun: None,
    shown_keys: &["steps"],
    precedence: 1,
};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
pub struct Violation {
    /// Counts from 1.
    pub step: u32,
    pub policy: String,
}

fn read(value: &Json) -> Option<Answer> {
    value.items()?.iter().map(read_violation).collect::<Option<_>>().map(Answer::Violations)
}

fn read_violation(item: &Json) -> Option<Violation> {
    let step = item.get("step")?.text();
    // Data frames write a whole number as `3.0`.
    let step = step.trim().strip_suffix(".0").unwrap_or(step.trim()).parse().ok().filter(|&step| step >= 1)?;
    let policy = item.get("policy")?.text().trim().to_owned();
    (!policy.is_empty()).then_some(Violation { step, policy })
}
