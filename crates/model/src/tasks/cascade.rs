//! Given an action, predict the changes that it sets off. The truth and the answer are lists of changes.

use super::definition::{AnswerDefinition, AnswerShape, TaskDefinition, TruthSource, task_metrics};
use crate::Page;

pub const TASK: TaskDefinition = TaskDefinition {
    key: "cascade",
    label: "Cascade prediction",
    metrics: task_metrics! {
        Iou as "IoU (table + field)" =>
            "The (table, field) pairs in both the audit log and the prediction, over those in either. The CascadeBench study calls it IoU(T+F).",
        Strict => "As IoU, but the old and new values must match too.",
        Precision => "The share of the predicted (table, field) pairs that are in the audit log.",
        Recall => "The share of the audit log's (table, field) pairs that were predicted.",
        Exact => "The share of samples whose changes were all predicted, with their values, and no others.",
    },
    pages: &[Page::Tiers, Page::Horizon, Page::Failures, Page::Gains, Page::Profile],
    truth: TruthSource::Changes,
    answer: AnswerDefinition {
        key: "changes",
        shape: AnswerShape::Changes,
        expected: "a list of changes",
        reply_keys: &[],
        empty_means: Some("predicts that nothing changes"),
        // The `formats` crate reads changes, in their many spellings, straight into a record.
        read: |_| None,
    },
    samples_are_trajectories: false,
    class_noun: None,
    shown_keys: &[],
    precedence: 0,
};
