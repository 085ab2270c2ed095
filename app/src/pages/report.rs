//! One HTML file with a benchmark's findings, charts and worst diffs. It needs no server, and runs no script.

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_board::{Benchmark, Board, Result, Scope, Status, access::Viewer, questions::SampleQuery};
use cascadeboard_model::{Keyword, Page, Params, Query, ViewQuery, count};
use cascadeboard_present::words::{moment, sanitize};
use leptos::prelude::*;

use super::{
    PageData,
    compare::CompareQuery,
    diff_query::DiffQuery,
    list::{self, InReport},
    show_all::ShowAll,
};
use crate::{
    components::{Caveats, Sentence, SimulatedBadge},
    context::PageContext,
    environment::{CurrentPage, Medium, provide_environment},
    prerender::Prerender,
};

const WORST_DIFFS: usize = 5;
const RUNS_IN_A_DIFF: usize = 2;

struct Section {
    page: CurrentPage,
    data: PageData,
}

pub fn report(board: &Board, benchmark: &Arc<Benchmark>, params: &Params, stylesheet: &str) -> Result<String> {
    let cx = PageContext::new(board, benchmark.clone(), Page::Leaderboard.key(), params.clone(), Medium::Report)?;
    let scope = cx.scope()?.best_first();
    let mut sections = findings(&cx, &scope)?;
    sections.extend(worst_diffs(&cx, &scope)?);
    let (name, subtitle) = (sanitize(&benchmark.row.name), subtitle(&cx.view, &scope));
    Ok(Owner::new().with(|| {
        // The file can be passed on, so it shows nothing that depends on who asked for it.
        provide_environment(Viewer::Stranger, board.urls.clone(), Medium::Report);
        view! { <Report name subtitle is_simulated=cx.is_simulated() sections stylesheet=stylesheet.to_owned() /> }
            .to_html()
            + "\n"
    }))
}

fn section(overall: &PageContext, page: Page, params: Params) -> Result<Section> {
    let cx = PageContext::new(overall.board, overall.benchmark.clone(), page.key(), params, Medium::Report)?;
    Ok(Section { page: cx.current_page(), data: list::load(&cx, page)? })
}

fn findings(cx: &PageContext, scope: &Scope) -> Result<Vec<Section>> {
    let (choices, runs) = (cx.benchmark.choices(|_| 0)?, scope.runs().len());
    let is_included = |page: &&Page| match list::entry(**page).in_report {
        _ if !cx.task().has_page(**page) => false,
        InReport::Never => false,
        InReport::Always => true,
        InReport::WithRuns(least) => runs >= least,
        InReport::WithSeveral(filter) => runs > 0 && choices[&filter].total > 1,
    };
    let params = CompareQuery { slices: ShowAll(false), ..cx.query()? }.params();
    let mut sections: Vec<_> =
        Page::ALL.iter().filter(is_included).map(|&page| section(cx, page, params.clone())).collect::<Result<_>>()?;
    // A caveat stands once, where it first holds.
    let mut said = BTreeSet::new();
    sections.iter_mut().for_each(|section| section.data.caveats.retain(|caveat| said.insert(caveat.text.clone())));
    Ok(sections)
}

fn worst_diffs(cx: &PageContext, scope: &Scope) -> Result<Vec<Section>> {
    // A failed call has no diff to learn from.
    let answered = SampleQuery { status: Some(Status::Answered), ..SampleQuery::default() };
    let leaders: Vec<_> = scope.runs().take(RUNS_IN_A_DIFF).map(|run| run.id.as_str()).collect();
    let worst = scope.with_runs(leaders.first().copied()).samples(&answered, None, WORST_DIFFS, 0)?.samples;
    let view = ViewQuery { runs: leaders.into_iter().map(Into::into).collect(), ..cx.view.clone() };
    let diff = |sample: String| {
        let mut diff = section(cx, Page::Diff, DiffQuery::of_sample(view.clone(), &sample).params())?;
        diff.data.title.insert_str(0, "Among the worst: ");
        Ok(diff)
    };
    worst.into_iter().map(|sample| diff(sample.id)).collect()
}

fn subtitle(view: &ViewQuery, scope: &Scope) -> String {
    let filters = view.filters.iter().map(|(filter, value)| format!(" · {} {value}", filter.key())).collect::<String>();
    let common = if view.common { " · only the samples that all runs scored" } else { "" };
    format!(
        "{} · {} · profile {} · failed calls: {}{filters}{common} · written by cascadeboard on {}",
        count(scope.runs().len(), "run"),
        count(scope.sample_count(), "sample"),
        view.profile_name(),
        view.failed.key(),
        moment(&cascadeboard_board::now())
    )
}

#[component]
fn Report(
    name: String,
    subtitle: String,
    is_simulated: bool,
    sections: Vec<Section>,
    stylesheet: String,
) -> impl IntoView {
    let sections = sections.into_iter().map(|Section { page, data }| view! { <ReportSection page data /> });
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{format!("{name} · cascadeboard report")}</title>
                <style inner_html=stylesheet></style>
            </head>
            <body>
                <main class="column py-8">
                    <h1 class="flex items-center gap-3 text-2xl">{name}{is_simulated.then(SimulatedBadge)}</h1>
                    <p class="text-muted">{sanitize(&subtitle)}</p>
                    {sections.collect_view()}
                </main>
            </body>
        </html>
    }
}

#[component]
fn ReportSection(page: CurrentPage, data: PageData) -> impl IntoView {
    provide_context(page);
    view! {
        <section class="mt-10">
            <h2 class="text-lg font-semibold wrap-anywhere">{sanitize(&data.title)}</h2>
            <p class="finding mb-4">
                <Sentence text=data.finding />
            </p>
            <div class="stack">
                <Caveats caveats=data.caveats />
                {data.body.render()}
            </div>
        </section>
    }
    .prerender()
}
