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
    vec![
        format!("{} in {}", size(kept()), count(tables.len(), "table")),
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
        // A narrow column breaks between the parts, and not within one.
        let parts = [format!("{} {score}", metric.label()), format!("({})", fraction(case, *metric))];
        parts.map(|part| part.replace(' ', "\u{a0}")).join(" ")
    };
    match case.fields.union() {
        0 if case.rows.is_empty() => "Predicted no change, rightly".into(),
        0 => "The profile leaves no change".into(),
        _ => task.main_metrics().iter().map(score).collect::<Vec<_>>().join(" · "),
    }
}

/// The fraction behind a score.
pub fn fraction(case: &Case, metric: Metric) -> String {
    let (tally, noun) = if metric.compares_values() { (case.changes, "change") } else { (case.fields, "field") };
    match tally.union() {
        0 if !case.rows.is_empty() => "the profile leaves no change on either side".into(),
        0 => "nothing changed, and nothing was predicted".into(),
        union => {
            let (whole, noun) = match metric {
                Metric::Precision => (tally.predicted, "predicted field"),
                Metric::Recall => (tally.truth, "true field"),
                _ => (union, noun),
            };
            format!("{} of {}", with_commas(tally.common as usize), count(whole as usize, noun))
        }
    }
}

/// The first row of each change. The scores count a change once, however many records have it.
pub fn distinct<'a>(rows: impl Iterator<Item = &'a DiffRow>) -> impl Iterator<Item = &'a DiffRow> {
    let mut seen = HashSet::new();
    rows.filter(move |row| {
        let values = row.truth.as_ref().or(row.predicted.as_ref()).map(|side| (&side.old, &side.new));
        seen.insert((row.kind, &row.table, &row.field, values))
    })
}

/// `20 rows`, or `20 rows (11 distinct)`.
pub fn size<'a>(rows: impl Iterator<Item = &'a DiffRow> + Clone) -> String {
    let (all, changes) = (rows.clone().map(|row| row.count as usize).sum(), distinct(rows).count());
    let remark = if changes < all { format!(" ({} distinct)", with_commas(changes)) } else { String::new() };
    count(all, "row") + &remark
}

/// `1 match · 2 missed`, of the distinct changes.
pub fn tallies<'a>(rows: impl Iterator<Item = &'a DiffRow>) -> String {
    let mut counts: BTreeMap<DiffKind, usize> = BTreeMap::new();
    distinct(rows).for_each(|row| *counts.entry(row.kind).or_default() += 1);
    let write = |(kind, number): (DiffKind, usize)| match kind {
        DiffKind::Match | DiffKind::WrongValue => count(number, sign_of(kind).name),
        DiffKind::Missed | DiffKind::Extra | DiffKind::Ignored => {
            format!("{} {}", with_commas(number), sign_of(kind).name)
        }
    };
    counts.into_iter().map(write).collect::<Vec<_>>().join(" · ")
}
