//! One HTML file with a benchmark's findings, charts and worst diffs. It needs no server, and runs no script.

use std::sync::Arc;

use cascadeboard_board::{Benchmark, Board, Page, Result, questions::SampleQuery};
use cascadeboard_model::{Filter, Keyword, Params, Query, count};
use leptos::prelude::*;

use super::{Content, content, frame::simulated_badge};
use crate::{
    context::{Medium, PageContext},
    words::{escaped, moment, sanitize},
};

const WORST_DIFFS: usize = 5;
const RUNS_IN_A_DIFF: usize = 2;

pub fn report(board: &Board, benchmark: &Arc<Benchmark>, params: &Params, stylesheet: &str) -> Result<String> {
    let cx =
        |page: Page, params: Params| PageContext::new(board, benchmark.clone(), page.key(), params, Medium::Report);
    let overall = cx(Page::Leaderboard, params.clone())?;
    let (scope, settings) = (overall.scope()?.best_first(), overall.view.params());
    let choices = benchmark.choices(2)?;
    let is_worth_it = |page: &Page| match page {
        Page::Leaderboard => true,
        _ if scope.runs().len() == 0 || !page.suits(benchmark.row.task) => false,
        Page::Shift => choices[&Filter::Split].len() > 1,
        Page::Horizon => choices[&Filter::Step].len() > 1,
        Page::Compare => scope.runs().len() > 1,
        _ => true,
    };
    let mut sections = Vec::new();
    let pages =
        [Page::Leaderboard, Page::Shift, Page::Tiers, Page::Horizon, Page::Classes, Page::Compare, Page::Failures];
    for page in pages.into_iter().filter(is_worth_it) {
        let mut params_of_page = settings.clone();
        params_of_page.extend(params.only(&["base", "candidate"]).iter());
        sections.push(section(content(&cx(page, params_of_page)?, page)?));
    }

    // A failed call has no diff to learn from.
    let answered = SampleQuery { status: Some(cascadeboard_board::Status::Answered), ..SampleQuery::default() };
    let leaders: Vec<_> = scope.runs().take(RUNS_IN_A_DIFF).map(|run| run.id.as_str()).collect();
    for sample in scope.with_runs(leaders.first().copied()).samples(&answered, None, WORST_DIFFS, 0)?.samples {
        let params = settings.clone().with_all("run", leaders.iter().copied()).with("sample", sample.id);
        let diff = content(&cx(Page::Diff, params)?, Page::Diff)?;
        sections.push(section(Content { title: format!("Among the worst: {}", diff.title), ..diff }));
    }

    let (row, view) = (&benchmark.row, &overall.view);
    let filters = view.filters.iter().map(|(filter, value)| format!(" · {} {value}", filter.key())).collect::<String>();
    let filters = filters + if view.common { " · only the samples that all runs scored" } else { "" };
    let (size, made) = (count(scope.sample_count(), "sample"), moment(&cascadeboard_board::now()));
    let subtitle = format!(
        "{size} · profile {} · failed calls: {}{filters} · written by cascadeboard on {made}",
        view.profile_name(),
        view.failed.key()
    );
    let body = view! {
        <main class="column py-8">
            <h1 class="flex items-center gap-3 text-2xl">{sanitize(&row.name)}{row.about.simulated.then(simulated_badge)}</h1>
            <p class="text-muted">{sanitize(&subtitle)}</p>
            {sections}
        </main>
    };
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <title>{} · cascadeboard report</title><style>{stylesheet}</style></head><body>{}</body></html>\n",
        escaped(&sanitize(&row.name)),
        body.to_html(),
    ))
}

fn section(Content { title, finding, body, .. }: Content) -> AnyView {
    view! {
        <section class="mt-10">
            <h2 class="text-lg font-semibold wrap-anywhere">{sanitize(&title)}</h2>
            <p class="finding mb-4">{sanitize(&finding)}</p>
            <div class="stack">{body}</div>
        </section>
    }
    .into_any()
}
