//! The lines of a cascade's diff, and their markup.
//!
//! A diff can have thousands of lines, so these components take `has_links` as a prop and look nothing up in context.

use cascadeboard_model::{Keyword, Tier};
use cascadeboard_present::words::{sanitize, shortened};
use cascadeboard_score::{DiffKind, Retrieval};
use leptos::prelude::*;

use crate::{
    pages::diff::{
        grid::{NOT_PREDICTED, Sign, SignedCell, VoidCell},
        values::{ChangeText, MarkedChange},
    },
    prerender::Prerender,
};

pub enum Line {
    Record(RecordHeading),
    True(TrueLine),
    Fold { summary: String, depth: usize, lines: Vec<Line> },
    ExtrasHeading,
    Extra(ExtraLine),
}

pub struct RecordHeading {
    pub table: String,
    pub record: Option<String>,
    pub rule: Option<String>,
    /// The element id of the rule's definition.
    pub definition: Option<String>,
    pub depth: usize,
}

/// A change in the audit log, beside what each run predicted for it.
pub struct TrueLine {
    /// The change's position in the sample.
    pub index: usize,
    pub depth: usize,
    pub is_ignored: bool,
    pub field: String,
    pub change: Option<MarkedChange>,
    pub copies: u32,
    pub tier: Option<Tier>,
    pub is_tier_inferred: bool,
    /// Each with whether it is the first miss of a chain.
    pub cells: Vec<(PredictedCell, bool)>,
}

pub enum PredictedCell {
    Change(DiffKind, MarkedChange),
    Missed(Option<Retrieval>),
    Ignored,
    /// The call failed, or the run does not mention the sample.
    NoAnswer,
}

/// The changes that runs predicted for one field, and that the audit log lacks.
pub struct ExtraLine {
    pub index: usize,
    pub table: String,
    pub field: String,
    /// One for each run.
    pub cells: Vec<Option<ExtraCell>>,
}

pub struct ExtraCell {
    pub kind: DiffKind,
    /// Each with its number of copies.
    pub changes: Vec<(Option<MarkedChange>, u32)>,
}

pub fn sign_of(kind: DiffKind) -> Sign {
    match kind {
        DiffKind::Match => Sign::MATCH,
        DiffKind::WrongValue => Sign::WRONG,
        DiffKind::Missed => Sign::MISSED,
        DiffKind::Extra => Sign::EXTRA,
        DiffKind::Ignored => Sign::IGNORED,
    }
}

/// The element id of the line for the sample's `index`th change.
pub fn row_anchor(index: usize) -> String {
    format!("row-{index}")
}

pub fn extra_anchor(index: usize) -> String {
    format!("extra-{index}")
}

#[component]
pub fn Lines(lines: Vec<Line>, has_links: bool) -> impl IntoView {
    let line = |line| match line {
        Line::Record(heading) => view! { <RecordRow heading has_links /> }.prerender(),
        Line::True(line) => view! { <TrueRow line has_links /> }.prerender(),
        Line::Fold { summary, depth, lines } => view! {
            <details class="diff-fold">
                <summary class=format!("depth-{depth}")>{sanitize(&summary)}</summary>
                <Lines lines has_links />
            </details>
        }
        .prerender(),
        Line::ExtrasHeading => view! { <h3 class="diff-group depth-0">"Not in the audit log"</h3> }.prerender(),
        Line::Extra(line) => view! { <ExtraRow line has_links /> }.prerender(),
    };
    lines.into_iter().map(line).collect_view().prerender()
}

#[component]
fn RecordRow(heading: RecordHeading, has_links: bool) -> impl IntoView {
    let RecordHeading { table, record, rule, definition, depth } = heading;
    let record = record.map(|record| {
        view! {
            <code class="text-muted" title=sanitize(&record)>
                {shortened(&record, 14)}
            </code>
        }
    });
    let rule = rule.map(|rule| view! { <span class="rule">{format!("rule “{}”", sanitize(&rule))}</span> });
    view! {
        <h3 class=format!("diff-group depth-{depth}")>
            <code>{sanitize(&table)}</code>
            {record}
            {rule}
            {definition
                .filter(|_| has_links)
                .map(|anchor| {
                    view! {
                        <a class="text-xs font-normal" href=format!("#{anchor}")>
                            "definition"
                        </a>
                    }
                })}
        </h3>
    }
}

#[component]
fn TrueRow(line: TrueLine, has_links: bool) -> impl IntoView {
    let TrueLine { index, depth, is_ignored, field, change, copies, tier, is_tier_inferred, cells } = line;
    let anchor = has_links.then(|| row_anchor(index));
    let class = format!("truth depth-{depth}{}", if is_ignored { " ignored" } else { "" });
    view! {
        <div class="diff-row" id=anchor.clone()>
            <div class=class>
                <FieldName name=field anchor=anchor.clone() />
                <CountedChange change copies />
                {tier.map(|tier| view! { <TierBadge tier is_inferred=is_tier_inferred /> })}
            </div>
            {cells.into_iter().map(|(cell, is_first_miss)| view! { <Prediction cell is_first_miss /> }).collect_view()}
        </div>
    }
}

#[component]
fn Prediction(cell: PredictedCell, is_first_miss: bool) -> impl IntoView {
    let first = is_first_miss.then(|| {
        view! {
            <span class="badge first-miss" title="Other misses follow from this one.">
                "first miss"
            </span>
        }
    });
    match cell {
        PredictedCell::Change(kind, change) => view! {
            <SignedCell sign=sign_of(kind)>
                <ChangeText change />
                {first}
            </SignedCell>
        }
        .prerender(),
        PredictedCell::Missed(retrieval) => {
            let badge = retrieval.map(|retrieval| view! { <span class="badge">{retrieval.label()}</span> });
            view! {
                <SignedCell sign=Sign::MISSED>
                    <i>{NOT_PREDICTED}</i>
                    {first}
                    {badge}
                </SignedCell>
            }
            .prerender()
        }
        PredictedCell::Ignored => view! {
            <SignedCell sign=Sign::IGNORED>
                <i>"ignored by the profile"</i>
            </SignedCell>
        }
        .prerender(),
        PredictedCell::NoAnswer => view! { <VoidCell /> }.prerender(),
    }
}

#[component]
fn ExtraRow(line: ExtraLine, has_links: bool) -> impl IntoView {
    let ExtraLine { index, table, field, cells } = line;
    let name = format!("{table} · {field}");
    let anchor = has_links.then(|| extra_anchor(index));
    view! {
        <div class="diff-row" id=anchor.clone()>
            <div class="truth depth-0 whole">
                <FieldName name anchor=anchor.clone() />
            </div>
            {cells.into_iter().map(|cell| view! { <ExtraPrediction cell /> }).collect_view()}
        </div>
    }
}

#[component]
fn ExtraPrediction(cell: Option<ExtraCell>) -> impl IntoView {
    let Some(ExtraCell { kind, changes }) = cell else { return view! { <VoidCell /> }.prerender() };
    let changes = changes.into_iter().map(|(change, copies)| {
        view! {
            <div>
                <CountedChange change copies />
            </div>
        }
    });
    view! {
        <SignedCell sign=sign_of(kind)>
            <div>{changes.collect_view()}</div>
        </SignedCell>
    }
    .prerender()
}

/// A link to its own row, if the row has an `anchor`.
#[component]
fn FieldName(name: String, anchor: Option<String>) -> impl IntoView {
    let name = sanitize(&name);
    match anchor {
        Some(anchor) => view! {
            <a class="field-name" href=format!("#{anchor}") title="Link to this row">
                {name}
            </a>
        }
        .prerender(),
        None => view! { <span class="field-name">{name}</span> }.prerender(),
    }
}

#[component]
fn CountedChange(change: Option<MarkedChange>, copies: u32) -> impl IntoView {
    let badge = (copies > 1).then(|| {
        view! {
            <span class="badge" title="Copies of this change on this record">
                {format!("×{copies}")}
            </span>
        }
    });
    view! {
        {change.map(|change| view! { <ChangeText change /> })}
        {badge}
    }
}

#[component]
fn TierBadge(tier: Tier, is_inferred: bool) -> impl IntoView {
    let tip = format!("Tier {}{}: {}", tier.key(), if is_inferred { " (inferred)" } else { "" }, tier.label());
    view! {
        <span class="tier" title=tip>
            {format!("T{}", tier.key())}
        </span>
    }
}
