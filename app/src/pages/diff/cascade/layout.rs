//! Puts a cascade's rows in order under their records, and folds long stretches of them.

use std::collections::BTreeMap;

use cascadeboard_board::{Status, questions::Case};
use cascadeboard_model::count;
use cascadeboard_score::{DiffKind, DiffRow};

use super::{
    chains::Chains,
    graph::consequences_in_words,
    rows::{ExtraCell, ExtraLine, Line, PredictedCell, RecordHeading, TrueLine},
    rules::Rules,
    summary::{size, tallies},
    tree::{Group, Tree},
};
use crate::pages::diff::values::MarkedChange;

/// A stretch of matches, or of records of one table, folds once it is this long.
const FOLD_FROM: usize = 6;
/// How many of a stretch stay in view when it folds.
const UNFOLDED: usize = 2;
/// In a sample with more rows than this, stretches of missed rows fold too.
const LARGE_SAMPLE: usize = 80;

pub struct Layout<'a> {
    /// The audit log's rows come first, at the same positions in every case.
    pub truth: &'a [DiffRow],
    pub cases: &'a [Case],
    pub tree: &'a Tree<'a>,
    /// One for each case.
    pub chains: &'a [Chains],
    pub rules: &'a Rules,
    pub tiers_inferred: bool,
}

impl Layout<'_> {
    pub fn lines(&self) -> Vec<Line> {
        self.siblings(&self.tree.roots, 0, false)
    }

    /// Groups with one parent, in write order. `is_folded` says that they are all within the consequences of a miss.
    fn siblings(&self, groups: &[usize], depth: usize, is_folded: bool) -> Vec<Line> {
        let answers = || self.cases.iter().zip(self.chains).filter(|(case, _)| case.status == Status::Answered);
        let follows = |group: usize| {
            !is_folded && answers().count() > 0 && answers().all(|(_, chains)| chains.only_follow(self.tree, &[group]))
        };
        let mut lines = Vec::new();
        for stretch in groups.chunk_by(|&a, &b| follows(a) == follows(b)) {
            if follows(stretch[0]) {
                let summary = consequences_in_words(self.tree.rows_under(stretch).len());
                lines.push(Line::Fold { summary, depth, lines: self.by_table(stretch, depth, true) });
            } else {
                lines.extend(self.by_table(stretch, depth, is_folded));
            }
        }
        lines
    }

    fn by_table(&self, groups: &[usize], depth: usize, is_folded: bool) -> Vec<Line> {
        let all = &self.tree.groups;
        let lines_of =
            |kinds: &[&[usize]]| kinds.iter().flat_map(|twins| self.twins(twins, depth, is_folded)).collect::<Vec<_>>();
        let kinds: Vec<_> = groups.chunk_by(|&a, &b| self.are_identical(a, b)).collect();
        let mut lines = Vec::new();
        for stretch in kinds.chunk_by(|a, b| all[a[0]].table == all[b[0]].table) {
            let (shown, folded) = stretch.split_at(if stretch.len() < FOLD_FROM { stretch.len() } else { UNFOLDED });
            lines.extend(lines_of(shown));
            if !folded.is_empty() {
                lines.push(Line::Fold {
                    summary: self.records_summary(&folded.concat()),
                    depth,
                    lines: lines_of(folded),
                });
            }
        }
        lines
    }

    /// The first of some identical records, and the others folded.
    fn twins(&self, groups: &[usize], depth: usize, is_folded: bool) -> Vec<Line> {
        let lines_of = |&group: &usize| self.group(&self.tree.groups[group], depth, is_folded);
        let others = (groups.len() > 1).then(|| Line::Fold {
            summary: format!("{} with the same changes", count(groups.len() - 1, "more record")),
            depth,
            lines: groups[1..].iter().flat_map(lines_of).collect(),
        });
        lines_of(&groups[0]).into_iter().chain(others).collect()
    }

    /// Whether two groups differ only in their record, and so do all below them. Equal changes get equal predictions.
    fn are_identical(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|group| &self.tree.groups[group]);
        let change = |&row: &usize| {
            let DiffRow { field, truth, count, tier, .. } = &self.truth[row];
            (field, truth, count, tier)
        };
        (a.table, a.rule, a.children.len()) == (b.table, b.rule, b.children.len())
            && a.rows.iter().map(change).eq(b.rows.iter().map(change))
            && a.children.iter().zip(&b.children).all(|(&a, &b)| self.are_identical(a, b))
    }

    fn records_summary(&self, groups: &[usize]) -> String {
        let (rows, table) = (self.tree.rows_under(groups), self.tree.groups[groups[0]].table);
        let size = size(rows.iter().map(|&row| &self.truth[row]));
        let summary = format!("{} more records of {table}, with {size}", groups.len());
        match self.cases.first().filter(|case| case.status == Status::Answered) {
            Some(case) => format!("{summary}: {}", tallies(rows.iter().map(|&row| &case.rows[row]))),
            None => summary,
        }
    }

    fn group(&self, group: &Group, depth: usize, is_folded: bool) -> Vec<Line> {
        let line = |&position: &usize| Line::True(self.true_line(position, depth));
        let mut lines = vec![Line::Record(RecordHeading {
            table: group.table.into(),
            record: group.record.map(Into::into),
            rule: group.rule.map(Into::into),
            definition: group.rule.and_then(|rule| self.rules.anchor(rule)),
            depth,
        })];
        for stretch in group.rows.chunk_by(|&a, &b| self.folds_as(a) == self.folds_as(b)) {
            match self.folds_as(stretch[0]).filter(|_| stretch.len() >= FOLD_FROM) {
                Some(what) => {
                    let (shown, folded) = stretch.split_at(UNFOLDED);
                    let summary = format!("{} more {what}", folded.len());
                    lines.extend(shown.iter().map(line));
                    lines.push(Line::Fold { summary, depth, lines: folded.iter().map(line).collect() });
                }
                None => lines.extend(stretch.iter().map(line)),
            }
        }
        lines.extend(self.siblings(&group.children, depth + 1, is_folded));
        lines
    }

    /// What a fold calls rows like this one. `None` if they do not fold, or if the runs differ on this one.
    fn folds_as(&self, position: usize) -> Option<&'static str> {
        let kind = self.cases.first()?.rows[position].kind;
        let name = match kind {
            DiffKind::Match => "matches",
            DiffKind::Missed if self.truth.len() > LARGE_SAMPLE => "not predicted",
            DiffKind::Missed | DiffKind::WrongValue | DiffKind::Extra | DiffKind::Ignored => return None,
        };
        self.cases.iter().all(|case| case.rows[position].kind == kind).then_some(name)
    }

    fn true_line(&self, position: usize, depth: usize) -> TrueLine {
        let row = &self.truth[position];
        // With several predictions there is no one value that the truth differs from.
        let predicted = if let [case] = self.cases { case.rows[position].predicted.as_ref() } else { None };
        let cell = |(case, chains): (&Case, &Chains)| {
            (predicted_cell(row, &case.rows[position], case.status), chains.first_misses.contains(&position))
        };
        TrueLine {
            index: row.index,
            depth,
            is_ignored: row.kind == DiffKind::Ignored,
            field: row.field.clone(),
            change: row.truth.as_ref().map(|truth| MarkedChange::new(truth, predicted)),
            copies: row.count,
            tier: row.tier,
            is_tier_inferred: self.tiers_inferred,
            cells: self.cases.iter().zip(self.chains).map(cell).collect(),
        }
    }
}

fn predicted_cell(truth: &DiffRow, own: &DiffRow, status: Status) -> PredictedCell {
    match (status, &own.predicted) {
        _ if own.kind == DiffKind::Ignored => PredictedCell::Ignored,
        (Status::Absent | Status::Failed, _) => PredictedCell::NoAnswer,
        (Status::Answered, Some(change)) => {
            PredictedCell::Change(own.kind, MarkedChange::new(change, truth.truth.as_ref()))
        }
        (Status::Answered, None) => PredictedCell::Missed(own.retrieval),
    }
}

/// The first `limit` of each run's rows that the audit log lacks, lined up by table and field.
pub fn extra_lines(by_run: &[Vec<&DiffRow>], limit: usize) -> Vec<Line> {
    let mut by_field: BTreeMap<(&str, &str), Vec<Option<ExtraCell>>> = BTreeMap::new();
    for (column, rows) in by_run.iter().enumerate() {
        for row in rows.iter().take(limit) {
            let cells = by_field.entry((&row.table, &row.field)).or_default();
            cells.resize_with(by_run.len(), || None);
            let cell = cells[column].get_or_insert_with(|| ExtraCell { kind: row.kind, changes: Vec::new() });
            cell.changes.push((row.predicted.as_ref().map(|change| MarkedChange::new(change, None)), row.count));
        }
    }
    let heading = (!by_field.is_empty()).then_some(Line::ExtrasHeading);
    let lines = by_field.into_iter().enumerate().map(|(index, ((table, field), cells))| {
        Line::Extra(ExtraLine { index, table: table.into(), field: field.into(), cells })
    });
    heading.into_iter().chain(lines).collect()
}
