//! The one list of a benchmark's pages.

use cascadeboard_board::{
    Result,
    questions::{CurvesQuery, Focus, PivotQuery},
};
use cascadeboard_model::{Filter, Page, Query};

use super::{
    PageData, agents, classes, compare, compare_query::CompareQuery, cost, curves, diff, diff_query::DiffQuery,
    failures, gains, groups, health, horizon, labels, leaderboard, mistakes::MistakesQuery, notes, pivot, profile,
    reviews, runs, samples, shift, slices, tiers, versions,
};
use crate::{components::Cursor, context::PageContext};

pub struct PageEntry {
    pub tab: Tab,
    pub in_report: InReport,
    /// If the view has no runs, the page says so and `load` is not called.
    pub needs_runs: bool,
    /// The parameters that it reads, besides the view's.
    pub keys: fn() -> Vec<&'static str>,
    load: fn(&PageContext) -> Result<PageData>,
}

pub enum Tab {
    /// A section's tabs are shown by ascending position.
    Own { section: Section, position: u8, label: &'static str },
    /// The page has no tab, and marks this page's as the current one.
    Under(Page),
}

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Rank,
    BreakDown,
    Inspect,
    Track,
    Decide,
    Benchmark,
}

impl Section {
    pub fn label(self) -> &'static str {
        match self {
            Self::Rank => "Rank",
            Self::BreakDown => "Break down",
            Self::Inspect => "Inspect",
            Self::Track => "Track",
            Self::Decide => "Decide",
            Self::Benchmark => "Benchmark",
        }
    }
}

/// When the report has a section for a page. Sections are in the order of `Page::ALL`.
pub enum InReport {
    Never,
    Always,
    /// If the view has at least this many runs.
    WithRuns(usize),
    /// If the view has a run, and the samples have several values for this filter.
    WithSeveral(Filter),
    /// If a run of the view reports its world model's IoU.
    WithWorldModels,
}

pub fn entry(page: Page) -> PageEntry {
    use InReport::{Always, Never, WithRuns, WithSeveral, WithWorldModels};
    use Section::{Benchmark, BreakDown, Decide, Inspect, Rank, Track};
    let tab = |section, position, label| Tab::Own { section, position, label };
    let of_runs = |tab, in_report, keys, load| PageEntry { tab, in_report, needs_runs: true, keys, load };
    let of_benchmark = |tab, keys, load| PageEntry { tab, in_report: Never, needs_runs: false, keys, load };
    match page {
        Page::Leaderboard => {
            of_runs(tab(Rank, 1, "Leaderboard"), Always, leaderboard::LeaderboardQuery::keys, leaderboard::load)
        }
        Page::Shift => {
            of_runs(tab(BreakDown, 1, "Shift"), WithSeveral(Filter::Split), shift::ShiftQuery::keys, shift::load)
        }
        Page::Tiers => of_runs(tab(BreakDown, 2, "Tiers"), WithRuns(1), Focus::keys, tiers::load),
        Page::Horizon => of_runs(tab(BreakDown, 3, "Horizon"), WithSeveral(Filter::Step), Focus::keys, horizon::load),
        Page::Classes => of_runs(tab(BreakDown, 4, "Classes"), WithRuns(1), Focus::keys, classes::load),
        Page::Slices => of_runs(tab(BreakDown, 5, "Slices"), Never, slices::SlicesQuery::keys, slices::load),
        Page::Samples => of_benchmark(tab(Inspect, 1, "Samples"), samples::SamplesQuery::keys, samples::load),
        Page::Diff => of_benchmark(Tab::Under(Page::Samples), DiffQuery::keys, diff::load),
        Page::Compare => of_runs(tab(Rank, 2, "Compare"), WithRuns(2), CompareQuery::keys, compare::load),
        Page::CompareGroups => of_runs(tab(Rank, 3, "Groups"), Never, groups::GroupsQuery::keys, groups::load),
        Page::Curves => of_runs(tab(Track, 1, "Curves"), Never, CurvesQuery::keys, curves::load),
        Page::Table => of_runs(tab(BreakDown, 6, "Table"), Never, PivotQuery::keys, pivot::load),
        Page::Failures => of_runs(tab(Inspect, 2, "Failures"), WithRuns(1), MistakesQuery::keys, failures::load),
        Page::Gains => of_runs(tab(Inspect, 3, "What to fix"), Never, gains::GainsQuery::keys, gains::load),
        Page::Labels => of_benchmark(tab(Decide, 1, "Labels"), labels::LabelsQuery::keys, labels::load),
        Page::Notes => of_benchmark(tab(Decide, 2, "Notes"), Cursor::keys, notes::latest::load),
        Page::Reviews => of_benchmark(tab(Decide, 3, "Reviews"), reviews::ReviewsQuery::keys, reviews::load),
        Page::Versions => of_benchmark(Tab::Under(Page::Health), Vec::new, versions::load),
        Page::Cost => of_runs(tab(Rank, 4, "Cost"), Never, cost::CostQuery::keys, cost::load),
        Page::Agents => of_runs(tab(Rank, 5, "Agents"), WithWorldModels, agents::AgentsQuery::keys, agents::load),
        Page::Profile => of_benchmark(tab(Benchmark, 2, "Ignore fields"), profile::ProfileQuery::keys, profile::load),
        Page::Runs => of_benchmark(tab(Track, 2, "Runs"), runs::RunsQuery::keys, runs::load),
        Page::Health => of_benchmark(tab(Benchmark, 1, "Data checks"), Vec::new, health::load),
    }
}

pub fn load(cx: &PageContext, page: Page) -> Result<PageData> {
    let entry = entry(page);
    if entry.needs_runs && cx.board.chosen_runs(&cx.benchmark, &cx.view)?.is_empty() {
        return Ok(runs::none_chosen(cx));
    }
    (entry.load)(cx)
}
