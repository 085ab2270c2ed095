//! One file a page. Each opens with its finding, in one computed sentence.
//!
//! A page of a benchmark is its entry in `list.rs`, a `load` function that returns [`PageData`], and a component that
//! renders that data. Downloads, the report and the text formats use the same data.

mod address;
mod agents;
mod api_reference;
mod caveats;
mod classes;
mod compare;
mod compare_query;
mod cost;
mod curves;
mod data;
mod diff;
mod diff_query;
mod failures;
mod figures;
mod find;
mod frame;
mod gains;
mod grouping;
mod groups;
mod guide;
mod health;
mod home;
mod horizon;
mod import;
mod labels;
mod leaderboard;
mod list;
mod manual;
mod mistakes;
mod notes;
mod origin;
mod pivot;
mod plain_text;
mod problem;
mod profile;
mod progress;
mod publish;
mod report;
mod reviews;
mod run;
mod runs;
mod samples;
mod section;
mod shares;
mod shift;
mod show_all;
mod sign_in;
mod slices;
mod subject;
mod tabs;
mod tiers;
mod versions;
mod wording;

use std::{sync::Arc, time::Duration};

pub use api_reference::api_reference;
use cascadeboard_board::{Benchmark, Board, Error, Page, Readiness, Result, questions::SampleListQuery};
use cascadeboard_model::Params;
pub(crate) use data::{PageBody, PageData};
pub use find::find;
pub use guide::{DEMO, DEMO_AGENTS, GuideDismissed};
pub use home::home;
pub use import::{ImportOutcome, Uploaded, import};
pub use manual::manual;
pub use plain_text::{comparison_text, group_comparison_text, leaderboard_text};
pub use problem::{link_ended, problem};
pub use publish::{SiteQuery, run_file, site};
pub use report::{ReportQuery, report};
pub use shares::shares;
pub use sign_in::sign_in;
use subject::Subject;

use crate::{PageResponse, context::PageContext, downloads::Provenance, environment::Medium};

/// How long a page waits for scores under a new profile before it shows their progress instead.
const PATIENCE: Duration = Duration::from_millis(1500);

/// `below` is the path after the benchmark's.
pub fn of_benchmark(board: &Board, benchmark: Arc<Benchmark>, below: &str, params: Params) -> Result<PageResponse> {
    let (cx, subject) = Subject::open(board, benchmark, below, params, Medium::Site)?;
    let page = subject.page();
    if cx.wanted.is_none()
        && let Some(progress) = progress::load(prepare(&cx, page)?)
    {
        return Ok(PageResponse::Page(Box::new(frame::document(&cx, page, progress)?)));
    }
    let data = subject.load(&cx)?;
    Ok(match &cx.wanted {
        Some(wanted) => PageResponse::File(data.body.downloads().write(&cx, wanted, &provenance(&cx, page, &data)?)?),
        None => PageResponse::Page(Box::new(frame::document(&cx, page, data)?)),
    })
}

/// Starts the long work that the page needs, and waits a little for it.
fn prepare(cx: &PageContext, page: Page) -> Result<Readiness> {
    let trial = (page == Page::Profile).then(|| profile::trial(cx)).transpose()?;
    let list = match (cx.board.prepare(&cx.benchmark, &cx.view, trial.as_ref(), PATIENCE)?, page) {
        (Readiness::Ready, Page::Samples) => cx.query::<SampleListQuery>()?,
        (Readiness::Ready, Page::Diff) => cx.query::<diff_query::DiffQuery>()?.listed(),
        (readiness, _) => return Ok(readiness),
    };
    cx.board.scope_of_list(&cx.benchmark, &list)?.prepare_search(&list.samples.mistakes, PATIENCE)
}

fn provenance(cx: &PageContext, page: Page, data: &PageData) -> Result<Provenance> {
    let of_view =
        || Ok::<_, Error>(cx.board.chosen_runs(&cx.benchmark, &cx.view)?.into_iter().map(Into::into).collect());
    let view = match page {
        Page::Health if data.runs.as_ref().is_some_and(Vec::is_empty) => {
            format!("Benchmark: {}, whole, with no filter and no profile.", cx.benchmark.row.name)
        }
        // A review's tables name their own view.
        Page::Reviews => format!("Review: {}.", data.title),
        _ => cx.view_in_words(),
    };
    let caveats = caveats::of_the_address(cx).into_iter().map(|caveat| caveat.text);
    let caveats = caveats.chain(data.caveats.iter().map(|caveat| caveat.text.clone()));
    // The leaderboard's small charts are of other questions than its finding.
    let is_small_chart = page == Page::Leaderboard && cx.wanted.as_ref().is_some_and(|name| name.ends_with(".svg"));
    let remarks = (!is_small_chart).then(|| data.finding.clone()).into_iter().chain(caveats).collect();
    Ok(Provenance { view, runs: data.runs.clone().map_or_else(of_view, Ok)?, remarks })
}
