//! The one list of a benchmark's pages.

use cascadeboard_board::{Result, questions::Focus};
use cascadeboard_model::{Filter, Page, Query};

use super::{
    PageData, classes, compare, cost, diff, diff_query::DiffQuery, failures, health, horizon, leaderboard,
    mistakes::MistakesQuery, profile, runs, samples, shift, slices, tiers,
};
use crate::context::PageContext;

pub struct PageEntry {
    pub tab: Tab,
    pub in_report: InReport,
    /// If the view has no runs, the page says so and `load` is not called.
    needs_runs: bool,
    /// The parameters that it reads, besides the view's.
    pub keys: fn() -> Vec<&'static str>,
    load: fn(&PageContext) -> Result<PageData>,
}

pub enum Tab {
    /// Tabs are shown by ascending position.
    Own { position: u8, label: &'static str },
    /// The page has no tab, and marks this page's as the current one.
    Under(Page),
}

/// When the report has a section for a page. Sections are in the order of `Page::ALL`.
pub enum InReport {
    Never,
    Always,
    /// If the view has at least this many runs.
    WithRuns(usize),
    /// If the view has a run, and the samples have several values for this filter.
    WithSeveral(Filter),
}

pub fn entry(page: Page) -> PageEntry {
    use InReport::{Always, Never, WithRuns, WithSeveral};
    let tab = |position, label| Tab::Own { position, label };
    let of_runs = |tab, in_report, keys, load| PageEntry { tab, in_report, needs_runs: true, keys, load };
    let of_benchmark = |tab, keys, load| PageEntry { tab, in_report: Never, needs_runs: false, keys, load };
    match page {
        Page::Leaderboard => {
            of_runs(tab(10, "Leaderboard"), Always, leaderboard::LeaderboardQuery::keys, leaderboard::load)
        }
        Page::Shift => of_runs(tab(20, "Shift"), WithSeveral(Filter::Split), Focus::keys, shift::load),
        Page::Tiers => of_runs(tab(30, "Tiers"), WithRuns(1), Focus::keys, tiers::load),
        Page::Horizon => of_runs(tab(40, "Horizon"), WithSeveral(Filter::Step), Focus::keys, horizon::load),
        Page::Classes => of_runs(tab(50, "Classes"), WithRuns(1), Focus::keys, classes::load),
        Page::Slices => of_runs(tab(60, "Slices"), Never, slices::SlicesQuery::keys, slices::load),
        Page::Samples => of_benchmark(tab(70, "Samples"), samples::SamplesQuery::keys, samples::load),
        Page::Diff => of_benchmark(Tab::Under(Page::Samples), DiffQuery::keys, diff::load),
        Page::Compare => of_runs(tab(80, "Compare"), WithRuns(2), compare::CompareQuery::keys, compare::load),
        Page::Failures => of_runs(tab(90, "Failures"), WithRuns(1), MistakesQuery::keys, failures::load),
        Page::Cost => of_runs(tab(100, "Cost"), Never, cost::CostQuery::keys, cost::load),
        Page::Profile => of_benchmark(tab(110, "Profile"), profile::ProfileQuery::keys, profile::load),
        Page::Runs => of_benchmark(tab(120, "Runs"), Vec::new, runs::load),
        Page::Health => of_benchmark(tab(130, "Health"), Vec::new, health::load),
    }
}

pub fn load(cx: &PageContext, page: Page) -> Result<PageData> {
    let entry = entry(page);
    if entry.needs_runs && cx.board.chosen_runs(&cx.benchmark, &cx.view)?.is_empty() {
        return Ok(runs::none_chosen(cx));
    }
    (entry.load)(cx)
}
