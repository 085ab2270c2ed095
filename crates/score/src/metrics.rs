//! Computes every metric. An answer is first compared with its truth, and each metric then reads the [`Agreement`].

use std::collections::BTreeSet;

use cascadeboard_model::{Answer, Call, Json, Metric, Violation};

use crate::Tally;

/// How one answer agrees with its truth. A part is `None` where the task has nothing of that kind to compare.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Agreement {
    /// Of what a list names: (table, field) pairs, or violations.
    items: Option<Tally>,
    /// Of changes with their old and new values.
    changes: Option<Tally>,
    same_class: Option<bool>,
    exact: Option<bool>,
    reported: Option<f64>,
}

impl Agreement {
    /// `None` if the metric cannot be computed from what was compared.
    #[inline(always)]
    pub fn score(&self, metric: &Metric) -> Option<f64> {
        match metric {
            Metric::Iou => self.items.map(Tally::iou),
            Metric::Strict => self.changes.map(Tally::iou),
            // Macro-F1 is pooled from the classes. Its column holds what a list of samples shows for each.
            Metric::Tool | Metric::Accuracy | Metric::MacroF1 => self.same_class.map(f64::from),
            Metric::Exact => self.exact.map(f64::from),
            Metric::Precision => self.items.map(|items| items.share_of(items.predicted)),
            Metric::Recall => self.items.map(|items| items.share_of(items.truth)),
            Metric::Score => self.reported,
            Metric::Custom(_) => None,
        }
    }

    #[inline(always)]
    pub fn of_changes(fields: Tally, changes: Tally) -> Self {
        Self { items: Some(fields), changes: Some(changes), exact: Some(changes.is_exact()), ..Self::default() }
    }

    /// `truth` is `None` for a task that has none. `answer` is `None` for a failed prediction, which counts as empty.
    pub fn of_answer(truth: Option<&Answer>, answer: Option<&Answer>) -> Self {
        match truth {
            Some(Answer::Action(truth)) => {
                Self::of_calls(truth, if let Some(Answer::Action(call)) = answer { Some(call) } else { None })
            }
            Some(Answer::Violations(truth)) => Self::of_violations(
                truth,
                if let Some(Answer::Violations(named)) = answer { named } else { &NO_VIOLATIONS },
            ),
            Some(Answer::Label(_)) => Self { same_class: Some(truth == answer), ..Self::default() },
            Some(Answer::Score(_)) | None => {
                let score = if let Some(Answer::Score(score)) = answer { *score } else { 0.0 };
                Self { reported: Some(score), ..Self::default() }
            }
        }
    }

    fn of_calls(truth: &Call, answer: Option<&Call>) -> Self {
        let same_tool = answer.filter(|answer| truth.tool.trim() == answer.tool.trim());
        let exact =
            same_tool.is_some_and(|answer| truth.parameters.keys().all(|name| same_parameter(truth, answer, name)));
        Self { same_class: Some(same_tool.is_some()), exact: Some(exact), ..Self::default() }
    }

    fn of_violations(truth: &BTreeSet<Violation>, named: &BTreeSet<Violation>) -> Self {
        let common = truth.intersection(named).count() as u32;
        let items = Tally { truth: truth.len() as u32, predicted: named.len() as u32, common };
        Self { items: Some(items), exact: Some(items.is_exact()), ..Self::default() }
    }
}

static NO_VIOLATIONS: BTreeSet<Violation> = BTreeSet::new();

/// Equal after trimming, where a missing parameter equals `null`.
pub fn same_parameter(truth: &Call, answer: &Call, name: &str) -> bool {
    let [truth, answer] =
        [truth, answer].map(|call| call.parameters.get(name).filter(|value| value.as_str() != "null"));
    match (truth, answer) {
        (Some(truth), Some(answer)) => same_value(truth, answer),
        (truth, answer) => truth.is_none() && answer.is_none(),
    }
}

fn same_value(a: &Json, b: &Json) -> bool {
    if let (Some(a), Some(b)) = (a.members(), b.members()) {
        return a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same_value(a, b));
    }
    if let (Some(a), Some(b)) = (a.items(), b.items()) {
        return a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| same_value(a, b));
    }
    a.text().trim() == b.text().trim()
}
