//! The audit log and the predicted cascades, with their rows lined up.

use std::collections::{BTreeMap, HashSet};

use cascadeboard_board::{
    Result, Scope, Status,
    questions::{Case, SampleFacts},
};
use cascadeboard_model::{Keyword, Metric, count, with_commas};
use cascadeboard_score::{DiffKind, DiffRow};
use leptos::prelude::*;

use super::{
    tree::{Group, Tree},
    values::transition,
};
use crate::{
    components::run_name,
    context::PageContext,
    environment::Medium,
    words::{self, sanitize, shortened},
};

/// More rows than this wait for a click.
const MOST_ROWS: usize = 1500;
/// A stretch of matches, or of records of one table, folds once it is this long.
const FOLD_FROM: usize = 6;
/// In a sample with more rows than this, stretches of missed rows fold too.
const LARGE_SAMPLE: usize = 80;

/// Some rows for each run that is shown.
type ByRun<'a> = Vec<Vec<&'a DiffRow>>;

pub(super) struct Sheet<'a> {
    pub cx: &'a PageContext<'a>,
    /// The audit log's rows come first, at the same positions in every case.
    pub truth: &'a [DiffRow],
    pub cases: &'a [Case],
    pub tree: Tree<'a>,
    tiers_inferred: bool,
}

pub fn cascade(cx: &PageContext, scope: &Scope, facts: &SampleFacts, cases: &[Case]) -> Result<AnyView> {
    let truth = scope.truth_rows(facts);
    let with_ignored = cx.params.switch("ignored")?;
    let is_shown = |row: &DiffRow| with_ignored || row.kind != DiffKind::Ignored;
    let limit = if cx.params.get("rows") == Some("all") { usize::MAX } else { MOST_ROWS };
    let rows = || truth.iter().enumerate().filter(|(_, row)| is_shown(row));
    let tree = Tree::new(rows().take(limit), &facts.sample.changes);
    let sheet = Sheet { cx, truth: &truth, cases, tree, tiers_inferred: facts.tiers_inferred };

    let extras: Vec<Vec<_>> =
        cases.iter().map(|case| case.rows[truth.len()..].iter().filter(|row| is_shown(row)).collect()).collect();
    let is_cut = rows().count() > limit || extras.iter().any(|extras| extras.len() > limit);
    let cut = is_cut.then(|| {
        let all = cx.link(cx.here(&[("rows", "all")]), "Show all");
        view! { <p class="diff-note">{format!("Only the first {} rows are shown. The scores cover all. ", with_commas(limit))}{all}</p> }
    });
    let nothing = sheet.tree.roots.is_empty().then(|| {
        view! { <p class="diff-note">{if truth.is_empty() { "The audit log has no changes." } else { "The profile drops every change of the audit log." }}</p> }
    });
    Ok(view! {
        {sheet.graph()}
        <section class=format!("card diff runs-{}", cases.len()) tabindex="0" aria-label="Audit log beside predictions">
            <div>{sheet.header()}{nothing}{sheet.groups(&sheet.tree.roots, 0)}{sheet.extras(&extras, limit)}{cut}</div>
        </section>
    }
    .into_any())
}

/// The fraction behind a score.
pub fn fraction(case: &Case, metric: Metric) -> String {
    let (tally, noun) = if metric == Metric::Strict { (case.changes, "change") } else { (case.fields, "field") };
    match tally.union() {
        0 if !case.rows.is_empty() => "the profile leaves no change on either side".into(),
        0 => "nothing changed, and nothing was predicted".into(),
        union => format!("{} of {}", with_commas(tally.common as usize), count(union as usize, noun)),
    }
}

/// A kind's sign, its name and its class.
fn look(kind: DiffKind) -> (&'static str, &'static str, &'static str) {
    match kind {
        DiffKind::Match => ("=", "match", "match"),
        DiffKind::WrongValue => ("≠", "wrong value", "wrong"),
        DiffKind::Missed => ("−", "missed", "missed"),
        DiffKind::Extra => ("+", "extra", "extra"),
        DiffKind::Ignored => ("·", "ignored", "ignored"),
    }
}

fn sign(kind: DiffKind) -> AnyView {
    let (sign, name, _) = look(kind);
    view! { <span class="sign" role="img" aria-label=name>{sign}</span> }.into_any()
}

/// `1 match · 2 missed`, counting each distinct change once, as the scores do.
fn tallies<'a>(rows: impl Iterator<Item = &'a DiffRow>) -> String {
    let mut seen = HashSet::new();
    let mut counts: BTreeMap<DiffKind, usize> = BTreeMap::new();
    for row in rows {
        let values = row.truth.as_ref().or(row.predicted.as_ref()).map(|side| (&side.old, &side.new));
        *counts.entry(row.kind).or_default() += usize::from(seen.insert((row.kind, &row.table, &row.field, values)));
    }
    let write = |(kind, number): (DiffKind, usize)| match kind {
        DiffKind::Match | DiffKind::WrongValue => count(number, look(kind).1),
        _ => format!("{} {}", with_commas(number), look(kind).1),
    };
    counts.into_iter().map(write).collect::<Vec<_>>().join(" · ")
}

fn copies(row: &DiffRow) -> Option<AnyView> {
    (row.count > 1).then(|| view! { <span class="badge" title="Copies of this change on this record">{format!("×{}", row.count)}</span> }.into_any())
}

impl Sheet<'_> {
    fn header(&self) -> AnyView {
        let column = |case: &Case| {
            let score = |metric: &Metric| {
                let score = words::score(case.scores.as_ref().map(|scores| scores[metric]));
                // Kept on one line, so that a narrow column breaks between the metrics.
                format!("{} {score} ({})", metric.label(), fraction(case, *metric)).replace(' ', "\u{a0}")
            };
            let (scores, kinds) = match case.status {
                Status::Answered if case.fields.union() == 0 => {
                    let said = if case.rows.is_empty() {
                        "Predicted no change, rightly"
                    } else {
                        "The profile leaves no change"
                    };
                    (said.into(), tallies(case.rows.iter()))
                }
                Status::Answered => (
                    self.cx.task().metrics().iter().map(score).collect::<Vec<_>>().join(" · "),
                    tallies(case.rows.iter()),
                ),
                Status::Failed => ("The call failed".into(), shortened(case.error.as_deref().unwrap_or_default(), 160)),
                Status::Absent => ("Absent from this run, and not scored".into(), String::new()),
            };
            view! { <div><h2>{self.cx.link(self.cx.run_page(&case.run), run_name(&case.run))}</h2><p>{scores}</p><p>{kinds}</p></div> }
        };
        let kept: Vec<_> = self.truth.iter().filter(|row| row.kind != DiffKind::Ignored).collect();
        let tables: HashSet<_> = kept.iter().map(|row| &row.table).collect();
        let size = format!(
            "{} in {}",
            count(kept.iter().map(|row| row.count as usize).sum(), "row"),
            count(tables.len(), "table")
        );
        let order = format!("In write order{}", if self.tiers_inferred { " · tiers inferred" } else { "" });
        view! { <header class="diff-row"><div><h2>"Audit log"</h2><p>{size}</p><p>{order}</p></div>{self.cases.iter().map(column).collect::<Vec<_>>()}</header> }.into_any()
    }

    /// Siblings in write order. A long stretch of records of one table folds after its first two.
    fn groups(&self, groups: &[usize], depth: usize) -> AnyView {
        let show = |groups: &[usize]| {
            groups.iter().map(|&group| self.group(&self.tree.groups[group], depth)).collect::<Vec<_>>()
        };
        let stretch = |stretch: &[usize]| {
            if stretch.len() < FOLD_FROM {
                return show(stretch).into_any();
            }
            let (first, rest) = stretch.split_at(2);
            let rows = self.tree.rows_under(rest);
            let kinds = self
                .cases
                .first()
                .filter(|case| case.status == Status::Answered)
                .map(|case| tallies(rows.iter().map(|&row| &case.rows[row])));
            let summary = format!(
                "{} more records of {}, with {}",
                rest.len(),
                self.tree.groups[rest[0]].table,
                count(rows.len(), "row")
            );
            view! { {show(first)}{fold(kinds.map_or(summary.clone(), |kinds| format!("{summary}: {kinds}")), depth, show(rest))} }.into_any()
        };
        groups
            .chunk_by(|&a, &b| self.tree.groups[a].table == self.tree.groups[b].table)
            .map(stretch)
            .collect::<Vec<_>>()
            .into_any()
    }

    fn group(&self, group: &Group, depth: usize) -> AnyView {
        let show = |rows: &[usize]| rows.iter().map(|&row| self.row(row, depth)).collect::<Vec<_>>();
        let stretch = |rows: &[usize]| match self.foldable(rows[0]).filter(|_| rows.len() >= FOLD_FROM) {
            Some(kind) => {
                let (first, rest) = rows.split_at(2);
                let summary = format!(
                    "{} more {}",
                    rest.len(),
                    if kind == DiffKind::Match { "matches" } else { "not predicted" }
                );
                view! { {show(first)}{fold(summary, depth, show(rest))} }.into_any()
            }
            None => show(rows).into_any(),
        };
        let record = group
            .record
            .map(|record| view! { <code class="text-muted" title=sanitize(record)>{shortened(record, 14)}</code> });
        let rule = group.rule.map(|rule| view! { <span class="rule">{format!("rule “{}”", sanitize(rule))}</span> });
        view! {
            <h3 class=format!("diff-group depth-{depth}")><code>{sanitize(group.table)}</code>{record}{rule}</h3>
            {group.rows.chunk_by(|a, b| self.foldable(*a) == self.foldable(*b)).map(stretch).collect::<Vec<_>>()}
            {self.groups(&group.children, depth + 1)}
        }
        .into_any()
    }

    /// The kind that a row has in every run, if that is one whose stretches fold.
    fn foldable(&self, row: usize) -> Option<DiffKind> {
        let kind = self.cases.first()?.rows[row].kind;
        let folds = kind == DiffKind::Match || (kind == DiffKind::Missed && self.truth.len() > LARGE_SAMPLE);
        (folds && self.cases.iter().all(|case| case.rows[row].kind == kind)).then_some(kind)
    }

    fn row(&self, position: usize, depth: usize) -> AnyView {
        let row = &self.truth[position];
        let side = |case: &Case| {
            let own = &case.rows[position];
            let content = match (&own.predicted, case.status, own.kind) {
                (_, _, DiffKind::Ignored) => view! { <i>"ignored by the profile"</i> }.into_any(),
                (_, Status::Absent | Status::Failed, _) => return view! { <div class="void"></div> }.into_any(),
                (Some(predicted), ..) => transition(predicted, row.truth.as_ref()),
                (None, ..) => view! { <i>"not predicted"</i>{own.retrieval.map(|found| view! { <span class="badge">{found.label()}</span> })} }.into_any(),
            };
            view! { <div class=look(own.kind).2>{sign(own.kind)}{content}</div> }.into_any()
        };
        // With several predictions there is no one value that the truth differs from.
        let rival = if let [case] = self.cases { case.rows[position].predicted.as_ref() } else { None };
        let tier = row.tier.map(|tier| {
            let tip = format!(
                "Tier {}{}: {}",
                tier.key(),
                if self.tiers_inferred { " (inferred)" } else { "" },
                tier.label()
            );
            view! { <span class="tier" title=tip>{format!("T{}", tier.key())}</span> }
        });
        let anchor = format!("row-{}", row.index);
        view! {
            <div class="diff-row" id=(self.cx.medium == Medium::Site).then(|| anchor.clone())>
                <div class=format!("truth depth-{depth}{}", if row.kind == DiffKind::Ignored { " ignored" } else { "" })>
                    {self.field(sanitize(&row.field), &anchor)}
                    {row.truth.as_ref().map(|truth| transition(truth, rival))}
                    {copies(row)}
                    {tier}
                </div>
                {self.cases.iter().map(side).collect::<Vec<_>>()}
            </div>
        }
        .into_any()
    }

    fn field(&self, name: String, anchor: &str) -> AnyView {
        match self.cx.medium {
            Medium::Site => {
                view! { <a class="field-name" href=format!("#{anchor}") title="Link to this row">{name}</a> }.into_any()
            }
            Medium::Report => view! { <span class="field-name">{name}</span> }.into_any(),
        }
    }

    /// Each run's own rows, lined up by table and field.
    fn extras(&self, extras: &[Vec<&DiffRow>], limit: usize) -> Option<AnyView> {
        let mut lines: BTreeMap<(&str, &str), ByRun> = BTreeMap::new();
        for (column, rows) in extras.iter().enumerate() {
            for row in rows.iter().take(limit) {
                lines.entry((&row.table, &row.field)).or_insert_with(|| vec![Vec::new(); extras.len()])[column]
                    .push(row);
            }
        }
        let side = |rows: &Vec<&DiffRow>| {
            let Some(first) = rows.first() else { return view! { <div class="void"></div> }.into_any() };
            let values = rows.iter().map(
                |row| view! { <div>{row.predicted.as_ref().map(|values| transition(values, None))}{copies(row)}</div> },
            );
            view! { <div class=look(first.kind).2>{sign(first.kind)}<div>{values.collect::<Vec<_>>()}</div></div> }
                .into_any()
        };
        let line = |(index, ((table, field), columns)): (usize, (&(&str, &str), &ByRun))| {
            let anchor = format!("extra-{index}");
            view! {
                <div class="diff-row" id=(self.cx.medium == Medium::Site).then(|| anchor.clone())>
                    <div class="truth depth-0 whole">{self.field(sanitize(&format!("{table} · {field}")), &anchor)}</div>
                    {columns.iter().map(side).collect::<Vec<_>>()}
                </div>
            }
        };
        let lines: Vec<_> = lines.iter().enumerate().map(line).collect();
        (!lines.is_empty())
            .then(|| view! { <h3 class="diff-group depth-0">"Not in the audit log"</h3>{lines} }.into_any())
    }
}

fn fold(summary: String, depth: usize, content: Vec<AnyView>) -> AnyView {
    view! { <details class="diff-fold"><summary class=format!("depth-{depth}")>{sanitize(&summary)}</summary>{content}</details> }.into_any()
}
