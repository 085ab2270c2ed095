//! One HTML file with a benchmark's findings, charts and worst diffs, or with a review. It needs no server, and runs no script.

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_board::{
    Benchmark, Board, REVIEW_PREFIX, Result, Scope, Status, access::Viewer, questions::SampleQuery,
};
use cascadeboard_model::{Keyword, Metric, Page, Params, Query, ViewQuery, count, query};
use cascadeboard_present::words::{moment, sanitize};
use leptos::prelude::*;

use super::{
    compare_query::CompareQuery,
    diff_query::DiffQuery,
    health,
    list::{self, InReport},
    section::{Section, StaticSection},
    subject::load_section,
};
use crate::{
    components::{Caveat, Caveats, ReportOffer, SimulatedBadge},
    context::PageContext,
    environment::{Medium, provide_environment},
    prerender::Prerender,
};

const WORST_DIFFS: usize = 5;
const RUNS_IN_A_DIFF: usize = 2;

query! {
    pub struct ReportQuery {
        /// Of the comparison. The default is the candidate's own base.
        base: Option<String>,
        /// Its worst diffs are shown. The default is the best run.
        candidate: Option<String>,
        /// Include the notes and labels.
        notes: bool,
        /// A review's id. The report is then of that review.
        review: Option<String>,
        view: ViewQuery,
    }
}

/// What the button on `page` asks for. `settled` are the choices that the page made by itself.
pub fn offer(cx: &PageContext, page: Page, settled: &Params) -> Option<ReportOffer> {
    let run = |key| settled.get(key).filter(|_| page == Page::Compare).map(Into::into);
    let review = cx.below.strip_prefix(REVIEW_PREFIX).map(String::from);
    let contents = match review {
        Some(_) => "this review and its pinned views",
        None if cx.benchmark.is_scores_only() => "this view's findings and charts",
        None => "this view's findings, charts and worst diffs",
    };
    let candidate = run("candidate").or_else(|| cx.below.strip_prefix("runs/").map(String::from));
    let query = ReportQuery { base: run("base"), candidate, notes: false, review, view: cx.view.clone() };
    let has_notes = cx.benchmark.offers(Page::Notes)
        && (cx.benchmark.notes().len() > 0 || cx.benchmark.labels().iter().next().is_some());
    // A diff's header has no room for it.
    (page != Page::Diff && !cx.benchmark.runs.is_empty()).then(|| ReportOffer {
        params: query.params(),
        contents,
        has_notes,
    })
}

pub fn report(board: &Board, benchmark: &Arc<Benchmark>, query: &ReportQuery, stylesheet: &str) -> Result<String> {
    let cx = PageContext::new(board, benchmark.clone(), Page::Leaderboard.key(), query.view.params(), Medium::Report)?;
    let cx = PageContext { with_notes: query.notes, ..cx };
    let (mut sections, subtitle) = if let Some(review) = &query.review {
        (vec![load_section(&cx, &format!("{REVIEW_PREFIX}{review}"), Params::default())?], written_on())
    } else {
        let scope = cx.scope()?.best_first();
        let pair = CompareQuery { base: query.base.clone(), candidate: query.candidate.clone(), ..cx.query()? };
        let mut sections: Vec<_> = findings(&cx, &scope, &pair)?.into_iter().map(|(_, section)| section).collect();
        // A caveat stands once, where it first holds.
        let mut said = BTreeSet::new();
        sections.iter_mut().for_each(|section| section.data.caveats.retain(|caveat| said.insert(caveat.text.clone())));
        let in_diffs = runs_in_diffs(&cx, &scope, &pair)?;
        for sample in worst_samples(&in_diffs)? {
            let mut diff = diff(&cx, &in_diffs, &sample)?;
            diff.data.title.insert_str(0, "Among the worst: ");
            diff.data.caveats.retain(|caveat| !said.contains(&caveat.text));
            sections.push(diff);
        }
        (sections, subtitle(&cx.view, &scope))
    };
    if query.notes && benchmark.offers(Page::Notes) {
        let has_labels = benchmark.labels().iter().next().is_some();
        sections.extend(has_labels.then(|| load_section(&cx, Page::Labels.key(), cx.view.params())).transpose()?);
        sections.push(load_section(&cx, Page::Notes.key(), Params::default())?);
    }
    let (title, warnings) = (format!("{} · cascadeboard report", benchmark.row.name), health::warnings(&cx)?);
    Ok(document(&cx, &title, &subtitle, || {
        let sections = sections.into_iter().map(|section| view! { <StaticSection section /> });
        let style = view! { <style inner_html=stylesheet.to_owned()></style> };
        (style.prerender(), (view! { <Warnings warnings /> }, sections.collect_view()).prerender())
    }))
}

/// The pages that sum the view up, each with its section.
pub(super) fn findings(cx: &PageContext, scope: &Scope, pair: &CompareQuery) -> Result<Vec<(Page, Section)>> {
    let (choices, runs) = (cx.benchmark.choices(|_| 0)?, scope.runs().len());
    let is_included = |page: &&Page| match list::entry(**page).in_report {
        _ if !cx.benchmark.offers(**page) => false,
        InReport::Never => false,
        InReport::Always => true,
        InReport::WithRuns(least) => runs >= least || (**page == Page::Compare && pair.base.is_some()),
        InReport::WithSeveral(filter) => runs > 0 && choices[&filter].total > 1,
        InReport::WithWorldModels => scope.metrics().contains(&Metric::world_model_iou()),
    };
    let params = |page| if page == Page::Compare { pair.params() } else { cx.view.params() };
    Page::ALL.iter().filter(is_included).map(|&page| Ok((page, load_section(cx, page.key(), params(page))?))).collect()
}

/// The candidate and its base if they are given, and else the best runs.
pub(super) fn runs_in_diffs(cx: &PageContext, best_first: &Scope, pair: &CompareQuery) -> Result<Scope> {
    let Some(candidate) = &pair.candidate else { return Ok(best_first.clone()) };
    cx.board.scope_focused(&cx.benchmark, &cx.view, &Vec::from_iter([candidate].into_iter().chain(&pair.base)))
}

/// Of the first run. Empty for a reader who may see only scores.
pub(super) fn worst_samples(scope: &Scope) -> Result<Vec<String>> {
    if !scope.benchmark.offers(Page::Diff) {
        return Ok(Vec::new());
    }
    // A failed call has no diff to learn from.
    let answered = SampleQuery { status: Some(Status::Answered), ..SampleQuery::default() };
    let leader = scope.with_runs(scope.runs().take(1).map(|run| run.id.as_str()));
    Ok(leader.samples(&answered, None, WORST_DIFFS, 0)?.samples.into_iter().map(|sample| sample.id).collect())
}

/// With the first runs of `scope`.
pub(super) fn diff(cx: &PageContext, scope: &Scope, sample: &str) -> Result<Section> {
    let leaders = scope.runs().take(RUNS_IN_A_DIFF).map(|run| run.id.to_string()).collect();
    load_section(
        cx,
        Page::Diff.key(),
        DiffQuery::of_sample(ViewQuery { runs: leaders, ..cx.view.clone() }, sample).params(),
    )
}

fn written_on() -> String {
    format!("written by cascadeboard on {}", moment(&cascadeboard_board::now()))
}

pub(super) fn subtitle(view: &ViewQuery, scope: &Scope) -> String {
    let kept = view.filters.iter().map(|(filter, value)| format!(" · {} {value}", filter.key()));
    let left_out = view.exclusions.iter().map(|(not, value)| format!(" · without {} {value}", not.opposite().key()));
    let filters: String = kept.chain(left_out).collect();
    let common = if view.common { " · only the samples that all runs scored" } else { "" };
    format!(
        "{} · {} · profile {} · failed calls: {}{filters}{common} · {}",
        count(scope.runs().len(), "run"),
        count(scope.sample_count(), "sample"),
        view.profile_name(),
        view.failed.key(),
        written_on()
    )
}

/// A whole file. `render` gives what styles it, and what follows its heading.
pub(super) fn document(
    cx: &PageContext,
    title: &str,
    subtitle: &str,
    render: impl FnOnce() -> (AnyView, AnyView),
) -> String {
    Owner::new().with(|| {
        // The file can be passed on, so it shows nothing that depends on who asked for it.
        provide_environment(Viewer::Stranger, cx.board.urls.clone(), Medium::Report);
        let (style, body) = render();
        view! {
            <!DOCTYPE html>
            <html lang="en">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>{sanitize(title)}</title>
                    {style}
                </head>
                <body>
                    <main class="column py-8">
                        <h1 class="flex flex-wrap items-center gap-3 text-2xl wrap-anywhere">
                            {sanitize(&cx.benchmark.row.name)}{cx.is_simulated().then(SimulatedBadge)}
                        </h1>
                        <p class="text-muted">{sanitize(subtitle)}</p>
                        {body}
                    </main>
                </body>
            </html>
        }
        .to_html()
            + "\n"
    })
}

/// Of the benchmark itself.
#[component]
pub(super) fn Warnings(warnings: Vec<Caveat>) -> impl IntoView {
    (!warnings.is_empty())
        .then(|| {
            view! {
                <div class="stack mt-4">
                    <Caveats caveats=warnings />
                </div>
            }
        })
        .prerender()
}
