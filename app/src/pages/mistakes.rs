//! One class of one run's mistakes, by table, field and rule.

use cascadeboard_board::{
    Result, Scope,
    questions::{Breakdown, Focus, Mistakes, NamedCount},
};
use cascadeboard_model::{Keyword, Page, ViewQuery, count, query};
use cascadeboard_present::{
    table::{Cell, Table},
    words,
};
use cascadeboard_score::{FailureClass, Retrieval};
use leptos::prelude::*;

use super::{
    PageBody, PageData,
    figures::focused,
    samples::{WorstSamples, WorstSamplesCard},
};
use crate::{
    components::{Control, DataTable, Link},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

query! {
    /// The failures page's query. That page shows this one once the query picks any mistakes.
    pub struct MistakesQuery {
        view: ViewQuery,
        focus: Focus,
        mistakes: Mistakes,
    }
}

/// The name of each list, and its heading.
const LISTS: [(&str, &str); 3] = [("tables", "Table"), ("fields", "Field"), ("rules", "Rule")];

struct MistakesData {
    failures_url: String,
    tables: Vec<Table>,
    worst: WorstSamples,
}

/// `all` has the view's runs, with the best first.
pub fn load(cx: &PageContext, all: &Scope, query: MistakesQuery) -> Result<PageData> {
    let MistakesQuery { focus, mistakes, .. } = query;
    let scope = focused(cx, all.clone(), &focus)?;
    let run = scope.runs().next().map_or("", |run| &run.id);
    let listed = LISTS.map(|(name, _)| cx.limit(name, Breakdown::LISTED)).into_iter().max().unwrap_or_default();
    let breakdown = scope.breakdown(run, &mistakes, listed)?;
    let (title, finding) = (title(&breakdown, &mistakes), finding(&breakdown, &mistakes));
    let data = MistakesData {
        failures_url: cx.page_url(Page::Failures, &cx.view),
        tables: tables(cx, &breakdown),
        worst: WorstSamples::load(cx, "The worst samples", &breakdown.sample_set)?,
    };
    Ok(PageData::new(title, finding, controls(cx, all, run), data)
        .about([&breakdown.run])
        .settling(&Focus { runs: vec![run.into()] }))
}

impl PageBody for MistakesData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().tables(&self.tables).table(&self.worst.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <MistakesPage data=*self /> }.prerender()
    }
}

#[component]
fn MistakesPage(data: MistakesData) -> impl IntoView {
    let MistakesData { failures_url, tables, worst } = data;
    view! {
        <p>
            <Link href=failures_url>"← All classes"</Link>
        </p>
        <div class="grid items-start gap-4 lg:auto-cols-fr lg:grid-flow-col">
            {tables.into_iter().map(|table| view! { <DataTable table /> }).collect_view()}
        </div>
        <WorstSamplesCard samples=worst />
    }
}

fn title(breakdown: &Breakdown, mistakes: &Mistakes) -> String {
    let kind = mistakes.class.map(FailureClass::label).or(mistakes.retrieval.map(Retrieval::label));
    format!("{}: {}", breakdown.run.label(), kind.unwrap_or("True fields").to_lowercase())
}

fn finding(breakdown: &Breakdown, mistakes: &Mistakes) -> String {
    let most = breakdown.tables.first().map(|table| {
        format!(", most of all in {} ({})", table.name, words::percent(words::share(table.count, breakdown.total)))
    });
    format!(
        "{} in {}{}. {}",
        count(breakdown.total, "field"),
        count(breakdown.samples, "sample"),
        most.unwrap_or_default(),
        mistakes.class.map_or("", FailureClass::explanation)
    )
}

fn controls(cx: &PageContext, all: &Scope, run: &str) -> Vec<Control> {
    let classes =
        [("any", "any")].into_iter().chain(FailureClass::ALL.iter().map(|class| (class.key(), class.label())));
    let own = [Control::run("focus", "Run", all.runs(), run), Control::select(cx, "class", "Class", "", classes)];
    own.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect()
}

fn tables(cx: &PageContext, breakdown: &Breakdown) -> Vec<Table> {
    let Breakdown { tables, fields, rules, totals, .. } = breakdown;
    let lists = [(tables, totals.tables, "table"), (fields, totals.fields, "field"), (rules, totals.rules, "rule")];
    let table = |((name, heading), (counts, total, noun)): ((&'static str, &str), (&Vec<NamedCount>, _, _))| {
        Table::new(name, format!("{heading}s"))
            .in_fixed_order()
            .columns([heading])
            .explained("Count", "Of fields: each (sample, table, field) counts once.")
            .columns(["Share"])
            .appended("Samples")
            .about("Run", breakdown.run.label())
            .rows(counts.iter().take(cx.limit(name, Breakdown::LISTED)).map(|named| row(cx, named, breakdown.total)))
            .out_of(total, noun)
    };
    LISTS.into_iter().zip(lists).filter(|(_, (counts, ..))| !counts.is_empty()).map(table).collect()
}

fn row(cx: &PageContext, named: &NamedCount, total: usize) -> [Cell; 4] {
    let samples_url = cx.samples_url(&named.sample_set);
    // A table or a rule narrows this page. A field cannot be broken down further, so it opens its samples.
    let name = match &named.table {
        Some(table) => Cell::code(format!("{table}.{}", named.name)).link(samples_url.clone()),
        None => Cell::code(&named.name).link(cx.here_with(&named.sample_set.within(&cx.view).samples.mistakes)),
    };
    [
        name,
        Cell::count(named.count),
        Cell::number(words::share(named.count, total), words::percent),
        Cell::count(named.samples).link(samples_url),
    ]
}
