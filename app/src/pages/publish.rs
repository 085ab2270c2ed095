//! A static site: pages that lead to each other by file name, and so work from any folder or host.

use std::{collections::BTreeMap, sync::Arc};

use cascadeboard_board::{Benchmark, Board, Error, Result};
use cascadeboard_model::{Disclosure, Keyword, Page, Params, Query, RunId, ViewQuery, query};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use super::{
    compare_query::CompareQuery,
    health,
    list::{Tab, entry},
    report::{self, Warnings},
    section::StaticSection,
    subject::load_section,
};
use crate::{
    context::PageContext,
    environment::{Medium, PublishedFiles},
    prerender::Prerender,
};

const MOST_RUNS: usize = 500;
const MOST_DIFFS: usize = 200;
const STYLESHEET: &str = "style.css";

query! {
    pub struct SiteQuery {
        /// The default is `no_notes`.
        shows: Option<Disclosure>,
        /// Of the comparison: a run or a reference line. The default is the candidate's own base.
        base: Option<String>,
        /// The default is the best run.
        candidate: Option<String>,
        /// A sample whose diff is a page. The default is the candidate's five worst.
        "diff" => diffs: Vec<String>,
        view: ViewQuery,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Main,
    Run,
    Diff,
}

/// A page, as the other pages link to it.
struct SitePage {
    kind: Kind,
    file: String,
    label: String,
}

/// Each file's content, by its name.
pub fn site(
    board: &Board,
    benchmark: &Benchmark,
    query: &SiteQuery,
    stylesheet: &str,
) -> Result<BTreeMap<String, String>> {
    // The pages are made from what a share link would see, so they cannot hold more.
    let (board, view) = board.as_shared(benchmark, &query.view, query.shows.unwrap_or(Disclosure::NoNotes))?;
    let cx = PageContext::new(&board, board.benchmark(&benchmark.row.slug)?, "", view.params(), Medium::Report)?;
    if cx.benchmark.runs.len() > MOST_RUNS || query.diffs.len() > MOST_DIFFS {
        let message = format!("a site can have at most {MOST_RUNS} runs and {MOST_DIFFS} diffs");
        return Err(Error::invalid(message, "choose runs with --run or --run-tag"));
    }
    if cx.benchmark.is_scores_only() && !query.diffs.is_empty() {
        return Err(Error::invalid("a site of scores only cannot have a diff", "leave out one of the two"));
    }
    let scope = cx.scope()?.best_first();
    let mut pages = Vec::new();
    let pair = CompareQuery { base: query.base.clone(), candidate: query.candidate.clone(), ..cx.query()? };
    for (page, section) in report::findings(&cx, &scope, &pair)? {
        pages.push((main_page(page), section));
    }
    if cx.benchmark.offers(Page::Notes) {
        pages.push((main_page(Page::Notes), load_section(&cx, Page::Notes.key(), Params::default())?));
    }
    let mut run_files = Vec::new();
    for run in scope.runs() {
        let (below, file) = (format!("runs/{}", run.id), run_file(&run.id));
        run_files.push((cx.at(&below, &Params::default()), file.clone()));
        pages.push((SitePage { kind: Kind::Run, file, label: run.label() }, load_section(&cx, &below, view.params())?));
    }
    let in_diffs = report::runs_in_diffs(&cx, &scope, &pair)?;
    let samples = if query.diffs.is_empty() { report::worst_samples(&in_diffs)? } else { query.diffs.clone() };
    for (number, sample) in (1..).zip(samples) {
        let section = report::diff(&cx, &in_diffs, &sample)?;
        pages.push((SitePage { kind: Kind::Diff, file: format!("diff-{number}.html"), label: sample }, section));
    }

    let (published, subtitle) =
        (PublishedFiles(Arc::new(run_files.into_iter().collect())), report::subtitle(&view, &scope));
    let (pages, sections): (Vec<_>, Vec<_>) = pages.into_iter().unzip();
    let mut files = BTreeMap::from([(STYLESHEET.to_owned(), stylesheet.to_owned())]);
    let warnings = health::warnings(&cx)?;
    for (page, section) in pages.iter().zip(sections) {
        let html = report::document(&cx, &format!("{} · {}", page.label, benchmark.row.name), &subtitle, || {
            provide_context(published.clone());
            let body = view! {
                {navigation(&pages, page)}
                <Warnings warnings=warnings.clone() />
                <StaticSection section />
            };
            (view! { <link rel="stylesheet" href=STYLESHEET /> }.prerender(), body.prerender())
        });
        files.insert(page.file.clone(), html);
    }
    Ok(files)
}

/// The name of the file that has a run's page.
pub fn run_file(run: &RunId) -> String {
    format!("run-{run}.html")
}

fn main_page(page: Page) -> SitePage {
    let label = if let Tab::Own { label, .. } = entry(page).tab { label } else { page.key() };
    let name = if page == Page::Leaderboard { "index" } else { page.key() };
    SitePage { kind: Kind::Main, file: format!("{name}.html"), label: label.into() }
}

/// The leaderboard leads to the runs' pages.
fn navigation(pages: &[SitePage], current: &SitePage) -> AnyView {
    let row = |kind, heading: Option<&'static str>| {
        let links = pages.iter().filter(|page| page.kind == kind).map(|page| {
            let is_current = (page.file == current.file).then_some("page");
            view! {
                <a class="pill px-2.5" href=page.file.clone() aria-current=is_current>
                    {sanitize(&page.label)}
                </a>
            }
        });
        let links = links.collect_view();
        (!links.is_empty()).then(
            || view! { <div class="pills">{heading.map(|heading| view! { <span>{heading}</span> })}{links}</div> },
        )
    };
    view! {
        <nav class="mt-4 grid gap-2 wrap-anywhere" aria-label="Pages">
            {row(Kind::Main, None)}
            {row(Kind::Diff, Some("Samples"))}
        </nav>
    }
    .prerender()
}
