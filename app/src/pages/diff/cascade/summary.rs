//! A cascade's size and scores, in words.

use std::collections::{BTreeMap, HashSet};

use cascadeboard_board::{Status, questions::Case};
use cascadeboard_model::{Metric, Task, count, with_commas};
use cascadeboard_present::words;
use cascadeboard_score::{DiffKind, DiffRow};

use super::rows::sign_of;
use crate::pages::diff::grid::{ABSENT, short_error};

/// The lines below the heading of the audit log's column.
pub fn of_truth(truth: &[DiffRow], tiers_inferred: bool) -> Vec<String> {
    let kept = || truth.iter().filter(|row| row.kind != DiffKind::Ignored);
    let tables: HashSet<_> = kept().map(|row| &row.table).collect();
    let rows = kept().map(|row| row.count as usize).sum();
    vec![
        format!("{} in {}", count(rows, "row"), count(tables.len(), "table")),
        format!("In write order{}", if tiers_inferred { " · tiers inferred" } else { "" }),
    ]
}

/// The lines below the heading of a run's column.
pub fn of_case(task: Task, case: &Case) -> Vec<String> {
    match case.status {
        Status::Answered => vec![scores(task, case), tallies(case.rows.iter())],
        Status::Failed => vec!["The call failed".into(), short_error(case)],
        Status::Absent => vec![ABSENT.into(), String::new()],
    }
}

fn scores(task: Task, case: &Case) -> String {
    let score = |metric: &Metric| {
        let score = words::score(case.scores.as_ref().map(|scores| scores[metric]));
        // Kept on one line, so that a narrow column breaks between the metrics.
        format!("{} {score} ({})", metric.label(), fraction(case, *metric)).replace(' ', "\u{a0}")
    };
    match case.fields.union() {
        0 if case.rows.is_empty() => "Predicted no change, rightly".into(),
        0 => "The profile leaves no change".into(),
        _ => task.metrics().iter().map(score).collect::<Vec<_>>().join(" · "),
    }
}

/// The fraction behind a score.
pub fn fraction(case: &Case, metric: Metric) -> String {
    let (tally, noun) = if metric.compares_values() { (case.changes, "change") } else { (case.fields, "field") };
    match tally.union() {
        0 if !case.rows.is_empty() => "the profile leaves no change on either side".into(),
        0 => "nothing changed, and nothing was predicted".into(),
        union => format!("{} of {}", with_commas(tally.common as usize), count(union as usize, noun)),
    }
}

/// `1 match · 2 missed`, counting each distinct change once, as the scores do.
pub fn tallies<'a>(rows: impl Iterator<Item = &'a DiffRow>) -> String {
    let mut seen = HashSet::new();
    let mut counts: BTreeMap<DiffKind, usize> = BTreeMap::new();
    for row in rows {
        let values = row.truth.as_ref().or(row.predicted.as_ref()).map(|side| (&side.old, &side.new));
        *counts.entry(row.kind).or_default() += usize::from(seen.insert((row.kind, &row.table, &row.field, values)));
    }
    let write = |(kind, number): (DiffKind, usize)| match kind {
        DiffKind::Match | DiffKind::WrongValue => count(number, sign_of(kind).name),
        DiffKind::Missed | DiffKind::Extra | DiffKind::Ignored => {
            format!("{} {}", with_commas(number), sign_of(kind).name)
        }
    };
    counts.into_iter().map(write).collect::<Vec<_>>().join(" · ")
}
