//! The pages of a benchmark.

use crate::{Disclosure, keywords};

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
        Gains = "gains",
        Labels = "labels",
        Notes = "notes",
        Reviews = "reviews",
        Cost = "cost",
        Agents = "agents",
        Runs = "runs",
        Profile = "profile",
        Health = "health",
        Versions = "versions",
    }
}

impl Page {
    /// The least that an outsider must be shown to get the page. `None` if it is for the team alone.
    pub fn needs(self) -> Option<Disclosure> {
        match self {
            Self::Leaderboard
            | Self::Shift
            | Self::Tiers
            | Self::Horizon
            | Self::Slices
            | Self::Compare
            | Self::Agents
            | Self::Cost => Some(Disclosure::Scores),
            Self::Classes
            | Self::Samples
            | Self::Diff
            | Self::CompareGroups
            | Self::Curves
            | Self::Table
            | Self::Failures
            | Self::Gains
            | Self::Runs
            | Self::Profile
            | Self::Health => Some(Disclosure::NoNotes),
            Self::Labels | Self::Notes => Some(Disclosure::All),
            Self::Reviews | Self::Versions => None,
        }
    }

    /// Any other page is listed by the tasks that have it. [`Task::has_page`](crate::Task::has_page) covers both.
    pub(crate) fn is_for_every_task(self) -> bool {
        match self {
            Self::Tiers
            | Self::Horizon
            | Self::Classes
            | Self::Failures
            | Self::Gains
            | Self::Profile
            | Self::Agents => false,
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
            | Self::Labels
            | Self::Notes
            | Self::Reviews
            | Self::Versions
            | Self::Health => true,
        }
    }
}
