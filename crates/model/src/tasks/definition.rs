//! What each task must say of itself.

use super::Answer;
use crate::{Json, Metric, Page};

pub struct TaskDefinition {
    /// The spelling in files, flags and JSON.
    pub key: &'static str,
    pub label: &'static str,
    pub metrics: TaskMetrics,
    /// Besides the pages that [every task has](Page::is_for_every_task).
    pub pages: &'static [Page],
    pub truth: TruthSource,
    pub answer: AnswerDefinition,
    /// Whether a sample is a whole trajectory, and not one step.
    pub samples_are_trajectories: bool,
    /// What one of the task's classes is called, if it has classes.
    pub class_noun: Option<&'static str>,
    /// Keys of a sample that the task's view of a sample shows in a form of its own.
    pub shown_keys: &'static [&'static str],
    /// A file with no stated task, and with the answer keys of several, has the task with the lowest number.
    pub precedence: u8,
}

/// Where a sample holds its truth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TruthSource {
    Changes,
    /// The sample's `action`. Its changes are then the question.
    Action,
    /// The same key that holds a prediction's answer.
    AnswerKey,
    /// Runs report their own scores.
    Nowhere,
}

pub struct AnswerDefinition {
    /// The key of a prediction that holds it.
    pub key: &'static str,
    pub shape: AnswerShape,
    /// Completes "it must be ...".
    pub expected: &'static str,
    /// The keys that mark a piece of JSON in a model's reply as the answer.
    pub reply_keys: &'static [&'static str],
    /// What an empty list says, if the answer is a list.
    pub empty_means: Option<&'static str>,
    pub read: fn(&Json) -> Option<Answer>,
}

/// The form of an answer, which is all that a file reader needs to know of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AnswerShape {
    Changes,
    /// A tool with its parameters.
    Call,
    /// A list of objects, each with this key.
    List {
        item_key: &'static str,
    },
    /// The name of one of the benchmark's classes.
    Class,
    Number,
}

/// Write it with [`task_metrics!`].
pub struct TaskMetrics {
    /// The default comes first.
    pub list: &'static [Metric],
    /// One for each of `list`.
    pub texts: &'static [MetricText],
}

pub struct MetricText {
    /// For a column or an axis, where it says more than [`Metric::label`].
    pub full_label: Option<&'static str>,
    pub explanation: &'static str,
}

/// Lists a task's metrics as `Variant => "explanation"`, or `Variant as "full label" => "explanation"`.
macro_rules! task_metrics {
    (@label) => { None };
    (@label $label:literal) => { Some($label) };
    ($($metric:ident $(as $label:literal)? => $explanation:literal,)+) => {
        $crate::tasks::definition::TaskMetrics {
            list: &[$($crate::Metric::$metric),+],
            texts: &[$($crate::tasks::definition::MetricText {
                full_label: task_metrics!(@label $($label)?),
                explanation: $explanation,
            }),+],
        }
    };
}
pub(super) use task_metrics;
