//! One file a page. Each opens with its finding, in one computed sentence.

mod api_reference;
mod classes;
mod compare;
mod cost;
mod diff;
mod failures;
mod frame;
mod health;
mod home;
mod horizon;
mod import;
mod leaderboard;
mod mistakes;
mod plain_text;
mod problem;
mod profile;
mod report;
mod run;
mod runs;
mod samples;
mod shares;
mod shift;
mod sign_in;
mod slices;
mod tiers;
mod verdict;

use std::{sync::Arc, time::Duration};

pub use api_reference::api_reference;
use cascadeboard_board::{Benchmark, Board, Error, Page, Readiness, Result, RunRef, Scope};
use cascadeboard_model::{Keyword, Params, Query, count, quoted};
pub use home::home;
pub use import::{ImportOutcome, import};
use leptos::prelude::*;
pub use plain_text::{comparison_text, leaderboard_text};
pub use problem::problem;
pub use report::report;
pub use shares::shares;
pub use sign_in::sign_in;

use crate::{
    Reply,
    components::{Control, Notice},
    context::{Medium, PageContext, SHOWN_RUNS},
};

/// How long a page waits for scores under a new profile before it shows their progress instead.
const PATIENCE: Duration = Duration::from_millis(1500);

/// A figure on fewer samples is too noisy to name in a finding.
const ENOUGH: usize = 5;

struct Content {
    title: String,
    finding: String,
    controls: Vec<Control>,
    body: AnyView,
}

impl Content {
    fn new(title: impl Into<String>, finding: String, controls: Vec<Control>, body: impl IntoAny) -> Self {
        Self { title: title.into(), finding, controls, body: body.into_any() }
    }

    /// For a view that the data cannot support. `advice` says which key is missing.
    fn unsupported(title: &str, finding: &str, advice: &'static str, controls: Vec<Control>) -> Self {
        Self::new(title, finding.into(), controls, view! { <Notice>{advice}</Notice> })
    }
}

/// `below` is the path after the benchmark's.
pub fn of_benchmark(board: &Board, benchmark: Arc<Benchmark>, below: &str, params: Params) -> Result<Reply> {
    // An import prints its run's link, which may be opened before the server has noticed the run.
    let is_unknown = below.strip_prefix("runs/").is_some_and(|key| benchmark.find_run(key).is_none());
    let benchmark =
        if is_unknown && board.refresh().is_ok() { board.benchmark(&benchmark.row.slug)? } else { benchmark };
    let run = below.strip_prefix("runs/").map(|key| board.run(&benchmark, key)).transpose()?;
    let page = match (&run, Page::parse("page", below)) {
        (Some(_), _) => Page::Runs,
        (None, Ok(page)) if page.suits(benchmark.row.task) => page,
        _ => {
            let offered = Page::ALL.iter().filter(|page| page.suits(benchmark.row.task) && **page != Page::Leaderboard);
            let help = format!("its pages are {}", offered.map(|page| page.key()).collect::<Vec<_>>().join(", "));
            return Err(Error::not_found(
                format!("benchmark {} has no page {}", quoted(&benchmark.row.name), quoted(below)),
                help,
            ));
        }
    };
    let below = run.as_ref().map_or(below.into(), |run| format!("runs/{}", run.id));
    let cx = PageContext::new(board, benchmark, &below, params, Medium::Site)?;

    let trial =
        (page == Page::Profile).then(|| board.trial_profile(&Query::parse(&cx.params)?, &cx.view)).transpose()?;
    if cx.wanted.is_none()
        && let Readiness::Scoring { done, runs } = board.prepare(&cx.benchmark, &cx.view, trial.as_ref(), PATIENCE)?
    {
        return Ok(Reply::Page(Box::new(frame::progress(&cx, page, done, runs)?)));
    }
    let content = match run {
        Some(run) => run::page(&cx, &run)?,
        None => content(&cx, page)?,
    };
    Ok(match cx.download()? {
        Some(file) => Reply::File(file),
        None => Reply::Page(Box::new(frame::document(&cx, page, content)?)),
    })
}

fn content(cx: &PageContext, page: Page) -> Result<Content> {
    let needs_runs = !matches!(page, Page::Samples | Page::Diff | Page::Runs | Page::Profile | Page::Health);
    if needs_runs && cx.board.chosen_runs(&cx.benchmark, &cx.view)?.is_empty() {
        return Ok(runs::none_chosen(cx));
    }
    match page {
        Page::Leaderboard => leaderboard::page(cx),
        Page::Shift => shift::page(cx),
        Page::Tiers => tiers::page(cx),
        Page::Horizon => horizon::page(cx),
        Page::Slices => slices::page(cx),
        Page::Classes => classes::page(cx),
        Page::Samples => samples::page(cx),
        Page::Diff => diff::page(cx),
        Page::Compare => compare::page(cx),
        Page::Failures => failures::page(cx),
        Page::Cost => cost::page(cx),
        Page::Runs => runs::page(cx),
        Page::Profile => profile::page(cx),
        Page::Health => health::page(cx),
    }
}

/// The first runs of `scope`: as many as a chart can show.
fn foremost(scope: &Scope) -> Scope {
    scope.with_runs(scope.runs().take(SHOWN_RUNS).map(|run| run.id.as_str()))
}

/// The runs that a chart shows, and then the reference lines.
fn charted<'a, T>(runs: &'a [T], baselines: &'a [T]) -> Vec<&'a T> {
    runs.iter().take(SHOWN_RUNS).chain(baselines).collect()
}

/// `caption`, and that the chart leaves runs out if it does.
fn chart_caption(cx: &PageContext, caption: &str, runs: usize) -> String {
    if runs <= SHOWN_RUNS {
        return caption.into();
    }
    let hint = cx.hint(" Pick others in the list of runs above.");
    format!("{caption} It shows the top {SHOWN_RUNS} of {}.{hint}", count(runs, "run"))
}

/// Where the `index`th of `all` marks stands beside the others, within `width` around 0.
fn dodge(index: usize, all: usize, width: f64) -> f64 {
    ((index as f64 + 0.5) / all as f64 - 0.5) * width
}

fn run_cell(cx: &PageContext, run: &RunRef) -> crate::table::Cell {
    crate::table::Cell::run(run).link(cx.run_page(run))
}

/// The item with the highest figure, of those that have one. The first wins a tie.
fn highest<T>(items: impl IntoIterator<Item = T>, figure: impl Fn(&T) -> Option<f64>) -> Option<(T, f64)> {
    let figures = items.into_iter().filter_map(|item| figure(&item).map(|figure| (item, figure)));
    figures.reduce(|best, next| if next.1 > best.1 { next } else { best })
}
