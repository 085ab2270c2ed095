//! The pages of a benchmark.

use crate::keywords;

keywords! {
    /// A page of a benchmark. Its key is its path below the benchmark's.
    pub enum Page {
        Leaderboard = "",
        Shift = "shift",
        Tiers = "tiers",
        Horizon = "horizon",
        Slices = "slices",
        Classes = "classes",
        Samples = "samples",
        Diff = "diff",
        Compare = "compare",
        CompareGroups = "compare/groups",
        Curves = "curves",
        Table = "table",
        Failures = "failures",
        Cost = "cost",
        Runs = "runs",
        Profile = "profile",
        Health = "health",
    }
}

impl Page {
    /// Any other page is listed by the tasks that have it. [`Task::has_page`](crate::Task::has_page) covers both.
    pub(crate) fn is_for_every_task(self) -> bool {
        match self {
            Self::Tiers | Self::Horizon | Self::Classes | Self::Failures | Self::Profile => false,
            Self::Leaderboard
            | Self::Shift
            | Self::Slices
            | Self::Samples
            | Self::Diff
            | Self::Compare
            | Self::CompareGroups
            | Self::Curves
            | Self::Table
            | Self::Cost
            | Self::Runs
            | Self::Health => true,
        }
    }
}
