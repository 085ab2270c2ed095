//! Put a sample into one of the benchmark's classes.

use super::Answer;
use super::definition::{AnswerDefinition, AnswerShape, TaskDefinition, TruthSource, task_metrics};
use crate::{Json, Page};

pub const TASK: TaskDefinition = TaskDefinition {
    key: "label",
    label: "Labels",
    metrics: task_metrics! {
        MacroF1 => "The mean of each true class's F1, so that a rare class weighs as much as any.",
        Accuracy => "The share of samples whose label was right.",
    },
    pages: &[Page::Classes],
    truth: TruthSource::AnswerKey,
    answer: AnswerDefinition {
        key: "label",
        shape: AnswerShape::Class,
        expected: "the name of a class",
        // The Action Judge benchmark calls a label `action_type`.
        reply_keys: &["label", "action_type"],
        empty_means: None,
        read,
    },
    samples_are_trajectories: false,
    class_noun: Some("Class"),
    shown_keys: &["messages"],
    precedence: 2,
};

fn read(value: &Json) -> Option<Answer> {
    let label = value.text().trim().to_owned();
    (!label.is_empty() && !value.as_str().starts_with(['[', '{'])).then_some(Answer::Label(label))
}
