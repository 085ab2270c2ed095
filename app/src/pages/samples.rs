//! Which cases should I read?

use cascadeboard_board::{
    Page, Result, Scope, Status,
    questions::{ListedSample, Outcome, SampleList, SampleQuery, Sort},
};
use cascadeboard_model::{Keyword, Metric, Params, Query, Task, count, with_commas};
use leptos::prelude::*;

use super::{Content, diff::MOST_RUNS};
use crate::{
    components::Control,
    context::{PageContext, SHOWN_RUNS},
    legacy::ShowTable,
    table::{Cell, Look, Table},
    words,
};

const PAGE_SIZE: usize = 50;
const ROWS_AT_ONCE: usize = 2000;

/// The runs that order a list: the view's, or those in `focus`, on the samples that the view's runs decide.
pub fn focused(cx: &PageContext, scope: Scope) -> Result<Scope> {
    match &cx.params.all("focus").collect::<Vec<_>>()[..] {
        [] => Ok(scope),
        focus => cx.board.scope_focused(&cx.benchmark, &scope.view, focus),
    }
}

pub fn page(cx: &PageContext) -> Result<Content> {
    let scope = focused(cx, cx.scope()?.best_first())?;
    let query = SampleQuery::parse(&cx.params)?;
    if cx.wanted.is_some() {
        return download(cx, &scope, &query);
    }
    let after = cx.params.get("after");
    let list = scope.samples(&query, after, PAGE_SIZE, SHOWN_RUNS)?;

    let sorts = [
        (Sort::Worst, "worst first"),
        (Sort::Best, "best first"),
        (Sort::Disagreement, "most disagreement"),
        (Sort::Id, "by id"),
    ];
    let statuses = [("any", "any")].into_iter().chain(Status::ALL.iter().map(|status| (status.key(), status.key())));
    let own = [
        Control::Search,
        Control::select(
            cx,
            "sort",
            "Sort",
            "By the mean over the runs, or by the distance between them.",
            sorts.map(|(sort, label)| (sort.key(), label)),
        ),
        Control::select(cx, "status", "Status", "Samples that have this status in any of the runs.", statuses),
    ];
    let start = after.and_then(|after| after.parse().ok()).unwrap_or(0);
    let body = table(cx, &scope, &query, &list, "Samples").show_with(cx, pager(cx, &list, start));
    Ok(Content::new("Samples", finding(&scope, &query, &list), Control::of_runs(cx, own), body))
}

/// It holds the whole list, not a page of it.
fn download(cx: &PageContext, scope: &Scope, query: &SampleQuery) -> Result<Content> {
    // A column that is empty in one part may not be so in the next.
    let part = |list: SampleList| {
        let table = with_every_column(cx, scope, query, &list, "Samples");
        if list.samples.len() == list.total { table.without_empty_columns() } else { table }
    };
    let mut parts = scope.samples_in_parts(query, ROWS_AT_ONCE, SHOWN_RUNS)?.map(part);
    let body = parts.next().map(|first| first.show_before(&mut parts, cx, ().into_any()));
    Ok(Content::new("Samples", String::new(), Vec::new(), body))
}

fn finding(scope: &Scope, query: &SampleQuery, list: &SampleList) -> String {
    let whose = match scope.runs().collect::<Vec<_>>()[..] {
        [] => return format!("{}, with no run to score them.", count(list.total, "sample")),
        [only] => format!("{}'s", only.name),
        ref runs => format!("the {} runs' mean", runs.len()),
    };
    let tier = query
        .tier
        .map(|tier| format!(" in {}tier {}", if scope.tiers_inferred() { "inferred " } else { "" }, tier.key()));
    let figure = format!("{}{}", per_sample(scope.metric).label(), tier.unwrap_or_default());
    match (list.total, query.sort) {
        (0, _) => "No sample matches.".into(),
        (total, Sort::Worst) => format!("{}, from the lowest by {whose} {figure}.", count(total, "sample")),
        (total, Sort::Best) => format!("{}, from the highest by {whose} {figure}.", count(total, "sample")),
        (total, Sort::Disagreement) => {
            format!("{}, from those on which the runs differ most in {figure}.", count(total, "sample"))
        }
        (total, Sort::Id) => format!("{} by id, with each run's {figure}.", count(total, "sample")),
    }
}

/// One sample has no macro-F1: it is right or wrong.
pub fn per_sample(metric: Metric) -> Metric {
    if metric == Metric::MacroF1 { Metric::Accuracy } else { metric }
}

pub fn table(cx: &PageContext, scope: &Scope, query: &SampleQuery, list: &SampleList, title: &str) -> Table {
    with_every_column(cx, scope, query, list, title).without_empty_columns()
}

fn with_every_column(cx: &PageContext, scope: &Scope, query: &SampleQuery, list: &SampleList, title: &str) -> Table {
    let runs: Vec<_> = scope.runs().take(SHOWN_RUNS).collect();
    // The diff page steps through this very list, so its links say how to make it again.
    let mut to_diff = cx.view.params();
    to_diff.extend(cx.params.only(&SampleQuery::keys().into_iter().chain(["focus"]).collect::<Vec<_>>()).iter());
    let among = match (cx.below.strip_prefix("runs/"), &cx.view.runs[..]) {
        (Some(run), _) if !cx.view.common => vec![run.to_owned()],
        (_, []) => vec!["all".to_owned()],
        (_, runs) => runs.to_vec(),
    };
    let to_diff = if among.len() == 1 && among[0] != "all" { to_diff } else { to_diff.with_all("among", among) };
    let diff = |sample: &str, runs: &[&str]| {
        cx.at(Page::Diff.key(), &Params::with_all(to_diff.clone(), "run", runs.iter().copied()).with("sample", sample))
    };
    let side_by_side: Vec<_> = runs
        .iter()
        .take(if query.sort == Sort::Disagreement { MOST_RUNS } else { 1 })
        .map(|run| run.id.as_str())
        .collect();

    let row = |sample: &ListedSample| {
        let link = |runs: &[&str]| cx.wanted.is_none().then(|| diff(&sample.id, runs));
        let score = |Outcome { run, status, scores }: &Outcome| {
            let score = scores.as_ref().map(|scores| scores[&scope.metric]);
            let cell = match status {
                Status::Answered => Cell::number(score, words::score).look(Look::Heat(score.unwrap_or_default())),
                Status::Failed => Cell::number(score, |_| "failed".into()).look(Look::Warning),
                Status::Absent => Cell::number(None, |_| "absent".into()).look(Look::Faint),
            };
            cell.link(link(&[&run.id]).filter(|_| *status != Status::Absent))
        };
        let has_changes = matches!(scope.task(), Task::Cascade | Task::Action);
        let keys = [
            Cell::code(&sample.id).link(link(&side_by_side)),
            Cell::text(sample.labels.join(", ")),
            Cell::optional(sample.split.as_ref()),
            Cell::code(sample.tool.clone().unwrap_or_default()),
            Cell::optional(sample.truth.as_ref().filter(|_| scope.task() == Task::Label)),
            if has_changes { Cell::count(sample.changes as usize) } else { Cell::text("") },
            Cell::number(sample.mean.filter(|_| runs.len() > 1), words::score),
        ];
        keys.into_iter().chain(sample.runs.iter().map(score)).collect::<Vec<_>>()
    };
    let all = scope.runs().len();
    let caption = (all > runs.len())
        .then(|| format!("The mean is over all {all} runs, and the top {} have a column.", runs.len()));
    Table::new("samples", title)
        .captioned(caption.unwrap_or_default())
        .in_fixed_order()
        .columns(["Sample", "Labels", "Split", "Tool", "Truth", "Changes", "Mean"])
        .run_columns(runs.iter().copied())
        .rows(list.samples.iter().map(row))
}

fn pager(cx: &PageContext, list: &SampleList, start: usize) -> Option<AnyView> {
    let button = |after: String, label: &'static str, key: &'static str| {
        view! { <a class="button" href=cx.here(&[("after", &after)]) data-key=key>{label}</a> }
    };
    let previous = (start > 0).then(|| {
        button(
            start.checked_sub(PAGE_SIZE).filter(|&at| at > 0).map(|at| at.to_string()).unwrap_or_default(),
            "Previous",
            "[",
        )
    });
    let next = list.next.clone().map(|after| button(after, "Next", "]"));
    let place = format!(
        "{} to {} of {}",
        with_commas(start.saturating_add(1)),
        with_commas(start.saturating_add(list.samples.len())),
        with_commas(list.total)
    );
    (previous.is_some() || next.is_some())
        .then(|| view! { <footer><span class="mr-auto text-muted">{place}</span>{previous}{next}</footer> }.into_any())
}
