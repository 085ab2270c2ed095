//! One class of one run's mistakes, by table, field and rule.

use cascadeboard_board::{
    Page, Result, Scope,
    questions::{Mistakes, NamedCount, SampleQuery},
};
use cascadeboard_model::{Keyword, Query, count};
use cascadeboard_score::FailureClass;
use leptos::prelude::*;

use super::{Content, samples};
use crate::{
    components::Control,
    context::PageContext,
    legacy::ShowTable,
    table::{Cell, Table},
    words,
};

pub fn page(cx: &PageContext, all: &Scope, wanted: &Mistakes) -> Result<Content> {
    let scope = samples::focused(cx, all.clone())?;
    let run = scope.runs().next().map_or(cx.params.get("focus").unwrap_or_default(), |run| &run.id);
    let breakdown = scope.breakdown(run, wanted)?;
    let scope = scope.with_runs([run]);
    let narrowing = cx.params.only(&Mistakes::keys());
    let narrowing: Vec<_> = narrowing.iter().collect();

    let shares = |name: &'static str, title: &str, key: &'static str, shares: &[NamedCount]| {
        let row = |share: &NamedCount| {
            let table = share.table.as_deref().map(|table| ("table", table));
            let own: Vec<_> = table.into_iter().chain([(key, share.name.as_str())]).collect();
            let kept = narrowing.iter().copied().filter(|(key, _)| !own.iter().any(|(own, _)| own == key));
            let to_samples = cx.samples_of(&breakdown.run, &kept.chain(own.iter().copied()).collect::<Vec<_>>());
            [
                Cell::code(share.table.iter().chain([&share.name]).cloned().collect::<Vec<_>>().join("."))
                    .link(if key == "field" { to_samples.clone() } else { cx.here(&own) }),
                Cell::count(share.count).link(to_samples),
                Cell::number(words::share(share.count, breakdown.total), words::percent),
            ]
        };
        let table = Table::new(name, format!("{title}s"))
            .in_fixed_order()
            .columns([title, "Count", "Share"])
            .rows(shares.iter().map(row));
        (!shares.is_empty()).then(|| table.show(cx))
    };
    let query = SampleQuery { mistakes: wanted.clone(), ..SampleQuery::default() };
    let list = scope.samples(&query, None, 10, 1)?;
    let all_samples =
        cx.link(cx.samples_of(&breakdown.run, &narrowing), format!("All {}", count(list.total, "sample")));
    let body = view! {
        <p>{cx.link(cx.to(Page::Failures, &[]), "← All classes")}</p>
        <div class="grid items-start gap-4 lg:auto-cols-fr lg:grid-flow-col">
            {shares("tables", "Table", "table", &breakdown.tables)}
            {shares("fields", "Field", "field", &breakdown.fields)}
            {shares("rules", "Rule", "rule", &breakdown.rules)}
        </div>
        {samples::table(cx, &scope, &query, &list, "The worst samples").show_with(cx, view! { <footer>{all_samples}</footer> })}
    };

    let kind =
        wanted.class.map(FailureClass::label).or(wanted.retrieval.map(|found| found.label())).unwrap_or("True fields");
    let most = breakdown.tables.first().map(|table| {
        format!(", most of all in {} ({})", table.name, words::percent(words::share(table.count, breakdown.total)))
    });
    let explanation = wanted.class.map_or("", FailureClass::explanation);
    let finding = format!(
        "{} in {}{}. {explanation}",
        count(breakdown.total, "field"),
        count(breakdown.samples, "sample"),
        most.unwrap_or_default()
    );
    let classes =
        [("any", "any")].into_iter().chain(FailureClass::ALL.iter().map(|class| (class.key(), class.label())));
    let own = [Control::run("focus", "Run", all.runs(), run), Control::select(cx, "class", "Class", "", classes)];
    let controls = own.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect();
    Ok(Content::new(format!("{}: {}", breakdown.run.name, kind.to_lowercase()), finding, controls, body))
}
