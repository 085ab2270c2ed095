//! A pivot as a table, and its finding.

use cascadeboard_board::{
    findings::Certainty,
    questions::{Pivot, PivotBy, PivotCell, PivotRow},
};
use cascadeboard_model::{Filter, GroupBy, count};
use cascadeboard_present::{
    sentence,
    table::{Cell, Look, Table},
    words,
};
use cascadeboard_score::stats::Contrast;

use crate::{
    context::PageContext,
    pages::{figures::highest, grouping},
};

pub struct Sheet<'a> {
    pub cx: &'a PageContext<'a>,
    pub pivot: &'a Pivot,
    /// Of the rows, and of the columns.
    pub axes: [&'a PivotBy; 2],
    pub is_inferred: bool,
}

impl Sheet<'_> {
    /// A bare value would not say what it is of.
    fn name(&self, axis: usize, key: Option<&str>) -> String {
        match (self.axes[axis], key) {
            (PivotBy::Tier, Some(key)) => format!("tier {key}{}", if self.is_inferred { " (inferred)" } else { "" }),
            (PivotBy::Runs(GroupBy::Tag(name)), Some(key)) => format!("{name} {key}"),
            (_, Some(key)) => key.into(),
            (by, None) => format!("no {}", by.noun()),
        }
    }

    fn column_name(&self, place: usize) -> String {
        self.name(1, self.pivot.columns[place].as_deref())
    }

    fn difference<'r>(&self, row: &'r PivotRow) -> Option<&'r Contrast> {
        Some(&row.difference.as_ref()?[&self.cx.metric()]).filter(|difference| difference.estimate.n > 0)
    }

    fn differences(&self) -> Vec<(&PivotRow, &Contrast)> {
        self.pivot.rows.iter().filter_map(|row| Some((row, self.difference(row)?))).collect()
    }

    pub fn finding(&self) -> String {
        let (differences, metric) = (self.differences(), self.cx.metric());
        let Some((from, to)) = self.pivot.from.zip(self.pivot.to) else {
            return "The table has fewer than two columns, and so no difference.".into();
        };
        let [from, to] = [from, to].map(|place| sentence::group_name(&self.column_name(place)));
        let clear: Vec<_> =
            differences.iter().filter(|(_, gap)| Certainty::of(gap, differences.len()) == Certainty::Clear).collect();
        let (rows, metric) = (count(differences.len(), "row"), metric.label());
        let corrected = if differences.len() > 1 { ", after correcting for their number" } else { "" };
        let Some(((row, gap), _)) = highest(clear.iter().copied(), |(_, gap)| gap.estimate.mean.map(f64::abs)) else {
            return match differences.len() {
                0 => format!("No row has scores in both {from} and {to}."),
                1 => format!("The one row with both {from} and {to} shows no clear difference in {metric}."),
                _ => format!(
                    "None of the {rows} with both {from} and {to} shows a clear difference in {metric}{corrected}."
                ),
            };
        };
        let better = clear.iter().filter(|(_, gap)| gap.estimate.merit() > Some(0.0)).count();
        let change = match [better, clear.len() - better] {
            [better, 0] => format!("better in {better} of {rows}"),
            [0, worse] => format!("worse in {worse} of {rows}"),
            [better, worse] => format!("better in {better} of {rows} and clearly worse in {worse}"),
        };
        format!(
            "From {from} to {to}, {metric} gets clearly {change}{corrected}. The largest clear difference is that of {}: {} ({}).",
            sentence::group_name(&self.name(0, row.key.as_deref())),
            words::signed(gap.estimate.mean),
            words::signed_interval(&gap.estimate)
        )
    }

    pub fn table(&self) -> Table {
        let [rows, columns] = self.axes.map(PivotBy::noun);
        let pair = self.pivot.from.zip(self.pivot.to);
        let on = if self.axes[1].of_runs().is_some() { ", on the samples that both have" } else { "" };
        let about_difference = pair.map(|(from, to)| {
            format!(" The difference is {} minus {}{on}.", self.column_name(to), self.column_name(from))
        });
        let comparisons = self.differences().len();
        let row = |row: &PivotRow| {
            let cells = row.cells.iter().zip(&self.pivot.columns).map(|(cell, column)| {
                cell.as_ref()
                    .map_or_else(Cell::missing, |cell| self.cell(cell, [row.key.as_deref(), column.as_deref()]))
            });
            let difference = pair.map(|_| match self.difference(row) {
                Some(gap) if Certainty::of(gap, comparisons) == Certainty::Clear => Cell::difference(gap.estimate),
                Some(gap) => Cell::difference(gap.estimate).look(Look::Plain),
                None => Cell::missing(),
            });
            let name = if *self.axes[0] == PivotBy::Tier {
                Cell::text(self.name(0, row.key.as_deref()))
            } else {
                grouping::key_cell(row.key.as_deref())
            };
            [name].into_iter().chain(cells).chain(difference).collect::<Vec<_>>()
        };
        Table::new("table", format!("{} by {rows} and {columns}", self.cx.metric_label(self.cx.metric())))
            .captioned(format!(
                "Each cell is the mean of its seeds. {}{}",
                grouping::ABOUT_INTERVALS,
                about_difference.unwrap_or_default()
            ))
            .columns([words::capitalised(rows)])
            .columns((0..self.pivot.columns.len()).map(|place| self.column_name(place)))
            .columns(pair.map(|_| "Difference"))
            .rows(self.pivot.rows.iter().map(row))
    }

    fn cell(&self, cell: &PivotCell, keys: [Option<&str>; 2]) -> Cell {
        let (mut view, mut of_runs) = (self.pivot.view.clone(), Vec::new());
        for (by, key) in self.axes.into_iter().zip(keys) {
            match by {
                PivotBy::Runs(by) => of_runs.push((by, key)),
                PivotBy::Split => {
                    view.filters.retain(|(filter, _)| *filter != Filter::Split);
                    view.filters.extend(key.map(|key| (Filter::Split, key.into())));
                }
                PivotBy::Tier => {}
            }
        }
        // A leaderboard is of all tiers, and so would show other figures.
        let href =
            grouping::runs_url(self.cx, &view, &cell.runs, &of_runs).filter(|_| !self.axes.contains(&&PivotBy::Tier));
        grouping::score_cell(&cell.metrics[&self.cx.metric()]).link(href)
    }
}
