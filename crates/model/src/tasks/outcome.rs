//! Any task that was judged elsewhere. A prediction reports its score, and a sample has no truth.

use super::Answer;
use super::definition::{AnswerDefinition, AnswerShape, TaskDefinition, TruthSource, task_metrics};
use crate::{Json, Page};

pub const TASK: TaskDefinition = TaskDefinition {
    key: "outcome",
    label: "Reported outcomes",
    metrics: task_metrics! {
        Score => "The score that the run reports, judged elsewhere and not checked here.",
    },
    pages: &[Page::Agents],
    truth: TruthSource::Nowhere,
    answer: AnswerDefinition {
        key: "score",
        shape: AnswerShape::Number,
        expected: "a number from 0 to 1, or true or false",
        reply_keys: &["score"],
        empty_means: None,
        read,
    },
    samples_are_trajectories: false,
    class_noun: None,
    shown_keys: &[],
    // A record of any task may have a `score`.
    precedence: 4,
};

fn read(value: &Json) -> Option<Answer> {
    let score = match value.text().trim().to_ascii_lowercase().as_str() {
        "true" => 1.0,
        "false" => 0.0,
        number => number.parse().ok()?,
    };
    (0.0..=1.0).contains(&score).then_some(Answer::Score(score))
}
