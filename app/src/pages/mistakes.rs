//! One class of one run's mistakes, by table, field and rule.

use cascadeboard_board::{
    Result, Scope,
    questions::{Breakdown, Focus, Mistakes, NamedCount, SampleListQuery, SampleQuery},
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

struct MistakesData {
    failures_url: String,
    tables: Vec<Table>,
    worst: WorstSamples,
}

/// `all` has the view's runs, with the best first.
pub fn load(cx: &PageContext, all: &Scope, query: MistakesQuery) -> Result<PageData> {
    let MistakesQuery { view, focus, mistakes } = query;
    let scope = focused(cx, all.clone(), &focus)?;
    let run = scope.runs().next().map_or("", |run| &run.id);
    let breakdown = scope.breakdown(run, &mistakes)?;
    let (title, finding) = (title(&breakdown, &mistakes), finding(&breakdown, &mistakes));
    let list = SampleListQuery { view, focus, samples: SampleQuery { mistakes, ..SampleQuery::default() } };
    let data = MistakesData {
        failures_url: cx.page_url(Page::Failures, &cx.view),
        tables: tables(cx, &breakdown),
        worst: WorstSamples::load(cx, "The worst samples", scope.with_runs([run]), list, &breakdown.sample_set)?,
    };
    Ok(PageData::new(title, finding, controls(cx, all, run), data))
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
    format!("{}: {}", breakdown.run.name, kind.unwrap_or("True fields").to_lowercase())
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
    let table = |(name, noun, counts): (&'static str, &str, &Vec<NamedCount>)| {
        Table::new(name, format!("{noun}s"))
            .in_fixed_order()
            .columns([noun, "Count", "Share"])
            .rows(counts.iter().map(|named| row(cx, named, breakdown.total)))
    };
    let lists = [
        ("tables", "Table", &breakdown.tables),
        ("fields", "Field", &breakdown.fields),
        ("rules", "Rule", &breakdown.rules),
    ];
    lists.into_iter().filter(|(.., counts)| !counts.is_empty()).map(table).collect()
}

fn row(cx: &PageContext, named: &NamedCount, total: usize) -> [Cell; 3] {
    let samples_url = cx.samples_url(&named.sample_set);
    // A table or a rule narrows this page. A field cannot be broken down further, so it opens its samples.
    let name = match &named.table {
        Some(table) => Cell::code(format!("{table}.{}", named.name)).link(samples_url.clone()),
        None => Cell::code(&named.name).link(cx.here_with(&named.sample_set.within(&cx.view).samples.mistakes)),
    };
    [name, Cell::count(named.count).link(samples_url), Cell::number(words::share(named.count, total), words::percent)]
}
