//! The audit log and the predicted cascades, with their rows lined up.

mod graph;
mod layout;
mod rows;
mod summary;
mod tree;

use cascadeboard_board::questions::{Case, SampleFacts};
use cascadeboard_model::with_commas;
use cascadeboard_score::{DiffKind, DiffRow};
use leptos::prelude::*;

pub use self::summary::fraction;
use self::{
    graph::{CascadeGraph, Graph},
    layout::Layout,
    rows::{Line, Lines},
    tree::Tree,
};
use super::grid::{DiffGrid, GridNote, RunColumn};
use crate::{
    components::Link,
    context::PageContext,
    environment::is_site,
    pages::{diff_query::DiffQuery, show_all::ShowAll},
};

/// More rows than this wait for a click.
const MOST_ROWS: usize = 1500;

pub struct CascadeDiff {
    graph: Option<Graph>,
    truth_remarks: Vec<String>,
    columns: Vec<RunColumn>,
    /// Why none of the audit log is shown.
    empty_note: Option<&'static str>,
    lines: Vec<Line>,
    /// `None` if no row was cut.
    all_rows_url: Option<String>,
}

impl CascadeDiff {
    /// `truth` has the audit log's rows, with which the rows of every case begin. The graph shows `subject`.
    pub fn new(
        cx: &PageContext,
        query: &DiffQuery,
        truth: &[DiffRow],
        facts: &SampleFacts,
        cases: &[Case],
        subject: Option<&Case>,
    ) -> Self {
        let is_shown = |row: &&DiffRow| query.ignored || row.kind != DiffKind::Ignored;
        let limit = if query.rows.0 { usize::MAX } else { MOST_ROWS };
        let true_rows = || truth.iter().enumerate().filter(|(_, row)| is_shown(row));
        let extras: Vec<Vec<_>> =
            cases.iter().map(|case| case.rows[truth.len()..].iter().filter(is_shown).collect()).collect();
        let is_cut = true_rows().count() > limit || extras.iter().any(|extras| extras.len() > limit);

        let tree = Tree::new(true_rows().take(limit), &facts.sample.changes);
        let mut lines = Layout { truth, cases, tree: &tree, tiers_inferred: facts.tiers_inferred }.lines();
        lines.extend(layout::extra_lines(&extras, limit));
        let why_empty = match truth {
            [] => "The audit log has no changes.",
            _ => "The profile drops every change of the audit log.",
        };
        Self {
            graph: Graph::new(&tree, truth, subject),
            truth_remarks: summary::of_truth(truth, facts.tiers_inferred),
            columns: cases.iter().map(|case| RunColumn::new(cx, case, summary::of_case(cx.task(), case))).collect(),
            empty_note: tree.roots.is_empty().then_some(why_empty),
            lines,
            all_rows_url: is_cut.then(|| cx.here_with(&DiffQuery { rows: ShowAll(true), ..query.clone() })),
        }
    }
}

#[component]
pub fn CascadeDiffCard(diff: CascadeDiff) -> impl IntoView {
    let CascadeDiff { graph, truth_remarks, columns, empty_note, lines, all_rows_url } = diff;
    let cut_note = all_rows_url.map(|href| {
        let text = format!("Only the first {} rows are shown. The scores cover all. ", with_commas(MOST_ROWS));
        view! { <GridNote>{text}<Link href>"Show all"</Link></GridNote> }
    });
    view! {
        {graph.map(|graph| view! { <CascadeGraph graph /> })}
        <DiffGrid label="Audit log beside predictions" truth_heading="Audit log" truth_remarks columns>
            {empty_note.map(|note| view! { <GridNote>{note}</GridNote> })}
            <Lines lines has_links=is_site() />
            {cut_note}
        </DiffGrid>
    }
}
