//! The audit log and the predicted cascades, with their rows lined up.

mod chains;
mod graph;
mod layout;
mod rows;
mod rules;
mod summary;
mod tree;

use cascadeboard_board::questions::{Case, SampleFacts};
use cascadeboard_model::with_commas;
use cascadeboard_present::words::abridged;
use cascadeboard_score::{DiffKind, DiffRow, Transition};
use leptos::prelude::*;

use self::{
    chains::Chains,
    graph::{CascadeGraph, Graph},
    layout::Layout,
    rows::{Line, Lines},
    rules::{Rules, RulesCard},
    tree::Tree,
};
pub use self::{rules::shows_all_rules, summary::fraction};
use super::grid::{DiffGrid, GridNote, RunColumn};
use crate::{
    components::Link,
    context::PageContext,
    environment::is_site,
    pages::{diff_query::DiffQuery, show_all::ShowAll},
};

/// More rows than this wait for a click.
const MOST_ROWS: usize = 1500;
/// So do the rows after this many bytes of values.
const MOST_BYTES: usize = 500_000;

pub struct CascadeDiff {
    graph: Option<Graph>,
    rules: Rules,
    truth_remarks: Vec<String>,
    columns: Vec<RunColumn>,
    /// Why none of the audit log is shown.
    empty_note: Option<&'static str>,
    lines: Vec<Line>,
    /// If rows were cut: how many are shown, and the address that shows all.
    cut: Option<(usize, String)>,
}

impl CascadeDiff {
    /// `truth` has the audit log's rows, with which the rows of every case begin.
    pub fn new(cx: &PageContext, query: &DiffQuery, truth: &[DiffRow], facts: &SampleFacts, cases: &[Case]) -> Self {
        let is_shown = |row: &&DiffRow| query.ignored || row.kind != DiffKind::Ignored;
        let limit = if query.rows.0 { usize::MAX } else { rows_that_fit(truth, cases) };
        let true_rows = || truth.iter().enumerate().filter(|(_, row)| is_shown(row));
        let extras: Vec<Vec<_>> =
            cases.iter().map(|case| case.rows[truth.len()..].iter().filter(is_shown).collect()).collect();
        let is_cut = true_rows().count() > limit || extras.iter().any(|extras| extras.len() > limit);

        let tree = Tree::new(true_rows().take(limit), &facts.sample.changes);
        let (chains, rules) =
            (Vec::from_iter(cases.iter().map(|case| Chains::of(&tree, case))), Rules::of(&facts.sample));
        let layout =
            Layout { truth, cases, tree: &tree, chains: &chains, rules: &rules, tiers_inferred: facts.tiers_inferred };
        let (mut lines, extras) = (layout.lines(), layout::extra_lines(&extras, limit));
        let graph = Graph::new(&tree, truth, cases, &chains, &extras);
        lines.extend(extras);
        let why_empty = match truth {
            [] => "The audit log has no changes.",
            _ => "The profile drops every change of the audit log.",
        };
        Self {
            graph,
            rules,
            truth_remarks: summary::of_truth(truth, facts.tiers_inferred),
            columns: cases.iter().map(|case| RunColumn::new(cx, case, summary::of_case(cx.task(), case))).collect(),
            empty_note: tree.roots.is_empty().then_some(why_empty),
            lines,
            cut: is_cut.then(|| (limit, cx.here_with(&DiffQuery { rows: ShowAll(true), ..query.clone() }))),
        }
    }
}

/// Of the audit log's, and of each run's own.
fn rows_that_fit(truth: &[DiffRow], cases: &[Case]) -> usize {
    let size = |side: Option<&Transition>| side.map_or(0, |side| abridged(&side.old).len() + abridged(&side.new).len());
    let mut bytes = 0;
    let fits = |&row: &usize| {
        let predicted = cases
            .iter()
            .flat_map(|case| [case.rows[..truth.len()].get(row), case.rows.get(truth.len() + row)])
            .flatten();
        bytes += size(truth.get(row).and_then(|row| row.truth.as_ref()))
            + predicted.map(|row| size(row.predicted.as_ref())).sum::<usize>();
        bytes <= MOST_BYTES || row < 2
    };
    (0..MOST_ROWS).take_while(fits).count()
}

#[component]
pub fn CascadeDiffCard(diff: CascadeDiff) -> impl IntoView {
    let CascadeDiff { graph, rules, truth_remarks, columns, empty_note, lines, cut } = diff;
    let cut_note = cut.map(|(shown, href)| {
        let text = format!("Only the first {} rows are shown. The scores cover all. ", with_commas(shown));
        view! { <GridNote>{text}<Link href>"Show all"</Link></GridNote> }
    });
    view! {
        {graph.map(|graph| view! { <CascadeGraph graph /> })}
        <DiffGrid label="Audit log beside predictions" truth_heading="Audit log" truth_remarks columns>
            {empty_note.map(|note| view! { <GridNote>{note}</GridNote> })}
            <Lines lines has_links=is_site() />
            {cut_note}
        </DiffGrid>
        <RulesCard rules />
    }
}
