//! The pages of a benchmark.

use crate::{Task, keywords};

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
        Failures = "failures",
        Cost = "cost",
        Runs = "runs",
        Profile = "profile",
        Health = "health",
    }
}

impl Page {
    pub fn suits(self, task: Task) -> bool {
        match self {
            Self::Tiers | Self::Failures | Self::Profile => task == Task::Cascade,
            Self::Horizon => matches!(task, Task::Cascade | Task::Action),
            Self::Classes => matches!(task, Task::Action | Task::Label),
            _ => true,
        }
    }
}
