//! One file a page. Each opens with its finding, in one computed sentence.
//!
//! A page of a benchmark is its entry in `list.rs`, a `load` function that returns [`PageData`], and a component that
//! renders that data. Downloads, the report and the text formats use the same data.

mod address;
mod api_reference;
mod caveats;
mod classes;
mod compare;
mod cost;
mod curves;
mod data;
mod diff;
mod diff_query;
mod failures;
mod figures;
mod find;
mod frame;
mod grouping;
mod groups;
mod guide;
mod health;
mod home;
mod horizon;
mod import;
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
mod report;
mod run;
mod runs;
mod samples;
mod shares;
mod shift;
mod show_all;
mod sign_in;
mod slices;
mod tabs;
mod tiers;
mod wording;

use std::{sync::Arc, time::Duration};

pub use api_reference::api_reference;
use cascadeboard_board::{Benchmark, Board, Error, Page, Readiness, Result, questions::SampleListQuery};
use cascadeboard_model::{Keyword, Params, Query, quoted};
pub(crate) use data::{PageBody, PageData};
pub use find::find;
pub use guide::{DEMO, GuideDismissed};
pub use home::home;
pub use import::{ImportOutcome, Uploaded, import};
pub use manual::manual;
pub use plain_text::{comparison_text, group_comparison_text, leaderboard_text};
pub use problem::{link_ended, problem};
pub use report::report;
pub use shares::shares;
pub use sign_in::sign_in;

use crate::{PageResponse, context::PageContext, downloads::Provenance, environment::Medium};

/// How long a page waits for scores under a new profile before it shows their progress instead.
const PATIENCE: Duration = Duration::from_millis(1500);

/// `below` is the path after the benchmark's.
pub fn of_benchmark(board: &Board, benchmark: Arc<Benchmark>, below: &str, params: Params) -> Result<PageResponse> {
    let run = below.strip_prefix("runs/").map(|key| board.run(&benchmark, key)).transpose()?;
    let page = match (&run, Page::parse("page", below)) {
        (Some(_), _) => Page::Runs,
        (None, Ok(page)) if benchmark.row.task.has_page(page) => page,
        _ => {
            let offered =
                Page::ALL.iter().filter(|page| benchmark.row.task.has_page(**page) && **page != Page::Leaderboard);
            let help = format!("its pages are {}", offered.map(|page| page.key()).collect::<Vec<_>>().join(", "));
            return Err(Error::not_found(
                format!("benchmark {} has no page {}", quoted(&benchmark.row.name), quoted(below)),
                help,
            ));
        }
    };
    let below = run.as_ref().map_or(below.into(), |run| format!("runs/{}", run.id));
    let keys = if run.is_some() { run::RunQuery::keys() } else { (list::entry(page).keys)() };
    let cx = address::read(PageContext::new(board, benchmark, &below, params, Medium::Site)?, page, &keys)?;

    if cx.wanted.is_none()
        && let Some(progress) = progress::load(prepare(&cx, page)?)
    {
        return Ok(PageResponse::Page(Box::new(frame::document(&cx, page, progress)?)));
    }
    let data = match run {
        Some(run) => run::load(&cx, &run)?,
        None => list::load(&cx, page)?,
    };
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
        _ => cx.view_in_words(),
    };
    let caveats = caveats::of_the_address(cx).into_iter().map(|caveat| caveat.text);
    let caveats = caveats.chain(data.caveats.iter().map(|caveat| caveat.text.clone()));
    // The leaderboard's small charts are of other questions than its finding.
    let is_small_chart = page == Page::Leaderboard && cx.wanted.as_ref().is_some_and(|name| name.ends_with(".svg"));
    let remarks = (!is_small_chart).then(|| data.finding.clone()).into_iter().chain(caveats).collect();
    Ok(Provenance { view, runs: data.runs.clone().map_or_else(of_view, Ok)?, remarks })
}
